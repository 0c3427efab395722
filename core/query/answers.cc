#include "core/query/answers.h"

#include "absl/strings/str_cat.h"

namespace ambit::core {

absl::Status OutcomeStatus(Outcome outcome, const Limits& limits) {
  switch (outcome) {
    case Outcome::kAnchorMissing:
      return absl::NotFoundError("anchors: the anchor does not exist");
    case Outcome::kTooManyRows:
      return absl::ResourceExhaustedError(
          absl::StrCat("region: the answer would pass the limit of ", limits.answer_rows, " rows"));
    case Outcome::kAnswered:
      break;
  }
  return absl::OkStatus();
}

size_t Answers::rows() const {
  size_t rows = 0;
  for (const Shard& shard : shards_) rows += shard.ids.size();
  return rows;
}

void Answers::Reset(size_t questions, int dimensions, int threads) {
  status_ = absl::OkStatus();
  dimensions_ = dimensions;
  entries_.resize(questions);
  shards_.resize(threads);
  for (Shard& shard : shards_) {
    shard.ids.clear();
    shard.positions.clear();
    shard.radii.clear();
    shard.tags.clear();
    shard.distances.clear();
  }
}

void Answers::Fail(absl::Status error) {
  status_ = std::move(error);
  entries_.clear();
  shards_.clear();
}

}  // namespace ambit::core
