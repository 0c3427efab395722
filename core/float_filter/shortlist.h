#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/float_filter/candidates.h"
#include "core/float_filter/coefficients.h"
#include "core/float_filter/float_filter.h"
#include "core/float_filter/marks.h"
#include "core/float_filter/narrowing.h"

namespace ambit::core {

// Runs a float filter in float, for neighbouring questions, on a list of candidates that they
// share. Reusing the object reuses its memory.
//
// Everything is held relative to a point among the questions, so precision does not depend on where
// in the world they are. A margin covers every rounding (docs/distance.md), and the caller settles
// the few candidates that fall within it, and those with bodies that may pass.
class Shortlist {
 public:
  // Whether a question of the float filter selects an entity.
  using Settle = absl::FunctionRef<bool(size_t question, Slot slot)>;

  // How a run of questions avoids the candidates that are far off. It affects only speed.
  enum class Narrowing : uint8_t {
    kEach,      // Each visits the leaves that it is near.
    kTogether,  // What is near any is packed, which pays if they are near much the same.
  };

  // Starts afresh with `members` as the candidates. `hull` is that of `questions`, and `axes` are
  // the float filter's WideAxes(). The other arguments must outlive the picking.
  void Fill(const FloatFilter& float_filter, QuestionRun questions, const Hull& hull,
            const AxisList& axes, const Tree& tree, std::span<const BlockLanes> members,
            Naming naming);

  // Appends to `picks` what each of up to 16 of those questions selects.
  void Pick(QuestionRun questions, Narrowing narrowing, Settle settle, Buffer<uint32_t>& picks);

  // Where each question's picks end, counted from the first that was appended.
  std::span<const size_t> ends() const { return {ends_.data(), asked_}; }
  // How many blocks the last Pick() tested.
  size_t visits() const { return marks_.passing.size(); }

 private:
  // Returns what a Filtering takes as its common size.
  std::optional<float> Measure(Candidates& candidates) const;
  // `packed` says whether the marks are of `near_`.
  void SettleDoubts(QuestionRun questions, bool packed, Settle settle);
  void DoubtBodies(const Visits* visits);
  void SkipInLeaves(QuestionRun questions, const Visits* visits);
  void SkipInPacked(QuestionRun questions);

  const FloatFilter* float_filter_ = nullptr;
  std::span<const BlockLanes> members_;
  Buffer<LaneMask> bodies_;  // By block. Empty unless some candidate's body matters.
  FilterCoefficients coefficients_;
  Candidates all_;
  BlockRanges ranges_;
  bool measured_ = false;
  std::optional<float> common_size_;  // Of `all_`, once it is measured.

  Candidates near_;
  Sources sources_;
  Visits visits_;
  Marks marks_;
  size_t asked_ = 0;
  std::array<size_t, kLanes> ends_{};
};

}  // namespace ambit::core
