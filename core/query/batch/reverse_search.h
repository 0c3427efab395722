#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/query/answers/answer_writer.h"
#include "core/query/filters/membership.h"
#include "core/query/job.h"
#include "core/query/search/sphere_scan.h"

namespace ambit::core {

// Answers many questions about a few entities, as when every mob looks for players, by searching
// around each of the few for the anchors. Reusing the object reuses its memory.
class ReverseSearch {
 public:
  // Returns whether the job is of that kind. It must outlive the searching.
  bool Start(const Job& job);

  // `questions` are all the job's, in order. Returns false, having written nothing, if an anchor is
  // repeated or the answers are long.
  bool Answer(std::span<const Question> questions, AnswerWriter& writer);

 private:
  struct Hit {
    uint32_t asker;  // An index into the questions.
    Slot target;
  };

  bool FindHits(size_t most);

  const Job* job_ = nullptr;
  const Sphere* sphere_ = nullptr;
  Membership membership_;
  Buffer<Slot> targets_;

  Buffer<uint32_t> askers_;  // By slot; kNone for an entity that is no anchor.
  SphereScan scan_;
  Buffer<SphereScan::Probe> probes_;
  Buffer<BlockLanes> near_;
  Buffer<BlockLanes> touched_;
  Buffer<LaneChanges> unused_;
  Buffer<Slot> slots_;
  Buffer<Hit> hits_;
  Buffer<uint32_t> ends_;  // By asker, in `slots_`.
};

}  // namespace ambit::core
