#include "core/query/answers/answers.h"

#include <algorithm>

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
    case Outcome::kAnchorOnNoTrack:
      return absl::FailedPreconditionError("anchors: the anchor is on no track");
    case Outcome::kAnchorNotOnFamily:
      return absl::FailedPreconditionError(
          "steer.track: the anchor is not on that family of tracks");
    case Outcome::kGapOtherMissing:
      return absl::NotFoundError("gap.others: the entity does not exist");
    case Outcome::kOtherNotOnFamily:
      return absl::FailedPreconditionError(
          "gap.others: the entity is not on the same family of tracks as the anchor");
    case Outcome::kAnswered:
      break;
  }
  return absl::OkStatus();
}

void AnswerColumns::Clear() {
  ForEachField([](const Field& /*field*/, auto& column) { column.clear(); }, *this);
  narrow_ids.clear();
  rows_without_ids = 0;
}

size_t Answers::rows() const {
  size_t rows = 0;
  for (const AnswerColumns& shard : shards_) rows += shard.rows();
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
    const size_t room = std::max({shard.ids.capacity(), shard.narrow_ids.capacity() / 2,
                                  shard.alongs.capacity(), shard.ground_points.capacity() / 2});
    if (room > kAlwaysKeptRows + 8 * shard.rows()) shard = {};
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
