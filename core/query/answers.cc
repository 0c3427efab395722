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
    case Outcome::kTargetMissing:
      return absl::NotFoundError("line_of_sight.targets: the target does not exist");
    case Outcome::kOtherMissing:
      return absl::NotFoundError("touch.others: the entity does not exist");
    case Outcome::kTooManyPairs:
      return absl::ResourceExhaustedError(
          absl::StrCat("pairs: there are more than the limit of ", limits.pairs, " pairs"));
    case Outcome::kAnswered:
      break;
  }
  return absl::OkStatus();
}

void AnswerColumns::Clear() {
  const auto clear = [](auto&... columns) { (columns.clear(), ...); };
  clear(ids, positions, radii, tags, distances, velocities, orientations, bodies, fractions, times,
        other_ids, begun, first_spheres, second_spheres, contact_points, normals, depths);
}

size_t Answers::rows() const {
  size_t rows = 0;
  for (const AnswerColumns& shard : shards_) rows += shard.ids.size();
  return rows;
}

void Answers::Reset(size_t questions, int dimensions, int threads) {
  status_ = absl::OkStatus();
  dimensions_ = dimensions;
  report_ = 0;
  entries_.resize(questions);
  shards_.resize(threads);
  for (AnswerColumns& shard : shards_) {
    // Room left from one large answer is not kept for small ones.
    constexpr size_t kAlwaysKeptRows = 8192;
    if (shard.ids.capacity() > kAlwaysKeptRows + 8 * shard.ids.size()) shard = {};
    shard.Clear();
  }
}

void Answers::Fail(absl::Status error) {
  status_ = std::move(error);
  report_ = 0;
  entries_.clear();
  shards_.clear();
}

}  // namespace ambit::core
