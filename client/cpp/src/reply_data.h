#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "ambit/point.h"
#include "ambit/status.h"

namespace ambit::internal {

struct AnswersData {
  struct Failure {
    uint32_t question;
    Status status;
  };

  Status status;
  size_t dimensions = 0;
  std::vector<size_t> offsets;    // Question q has rows offsets[q] to offsets[q + 1].
  std::vector<Failure> failures;  // By question.
  std::vector<EntityId> ids;
  std::vector<double> positions;
  std::vector<double> radii;
  std::vector<uint64_t> tags;
  std::vector<double> distances;
};

struct ReplyData {
  uint64_t sequence = 0;
  uint64_t epoch = 0;
  uint64_t version = 0;
  std::optional<uint64_t> frame;
  std::optional<double> time;
  std::vector<EntityId> unknown_removes;
  std::vector<EntityId> unknown_patches;
  std::vector<EntityId> unknown_moves;
  std::vector<AnswersData> answers;
};

}  // namespace ambit::internal
