#include "core/query/answer_writer.h"

#include <algorithm>
#include <cmath>

#include "core/region/column.h"

namespace ambit::core {

void AnswerWriter::Start(const Tree& tree, const Query& query, const Limits& limits,
                         Answers& answers, int worker) {
  tree_ = &tree;
  query_ = &query;
  most_rows_ = limits.answer_rows;
  plain_ = query.order == Order::kAny && !query.limit && !query.fields.any();
  answers_ = &answers;
  worker_ = worker;
}

size_t AnswerWriter::Write(size_t question, Slot anchor, std::span<Slot> found) {
  const auto count = std::min<uint32_t>(found.size(), query_->limit.value_or(kNone));
  if (!query_->count_only && count > most_rows_) {
    Fail(question, Outcome::kTooManyRows);
    return 0;
  }
  Buffer<EntityId>& ids = answers_->shards_[worker_].ids;
  answers_->entries_[question] = {ids.size(), count, worker_, Outcome::kAnswered};
  if (query_->count_only) return 0;

  if (!plain_) {
    Coordinates from{};
    if (!query_->distance_from.empty()) {
      std::copy_n(RowOf(query_->distance_from, question, tree_->dimensions()), tree_->dimensions(),
                  from.begin());
    } else if (anchor != kNone) {
      tree_->ReadCenter(anchor, from.data());
    }
    if (query_->order != Order::kAny || query_->limit) Arrange(found, count, from);
    WriteFields(found.first(count), from);
  }

  const EntityId* id_at = tree_->leaves().ids();
  EntityId* out = ids.Room(count);
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) out[i] = id_at[found[i]];
  ids.EndAt(out + count);
  return count;
}

void AnswerWriter::Fail(size_t question, Outcome outcome) {
  answers_->entries_[question] = {0, 0, worker_, outcome};
}

void AnswerWriter::Arrange(std::span<Slot> found, size_t count, const Coordinates& from) {
  const bool by_distance = query_->order == Order::kDistance;
  ranked_.resize(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    const Slot slot = found[i];
    ranked_[i] = {by_distance ? Distance(slot, from) : 0, tree_->leaves().ids()[slot], slot};
  }
  const auto before = [](const Ranked& a, const Ranked& b) {
    return a.distance != b.distance ? a.distance < b.distance : a.id < b.id;
  };
  std::nth_element(ranked_.begin(), ranked_.begin() + count, ranked_.end(), before);
  std::sort(ranked_.begin(), ranked_.begin() + count, before);
  for (size_t i = 0; i < count; ++i) found[i] = ranked_[i].slot;
}

void AnswerWriter::WriteFields(std::span<const Slot> slots, const Coordinates& from) {
  const Fields fields = query_->fields;
  Answers::Shard& shard = answers_->shards_[worker_];
  for (const Slot slot : slots) {
    if (fields.positions) {
      double* center = shard.positions.Room(tree_->dimensions());
      tree_->ReadCenter(slot, center);
      shard.positions.EndAt(center + tree_->dimensions());
    }
    if (fields.radii) shard.radii.push_back(tree_->radius(slot));
    if (fields.tags) shard.tags.push_back(tree_->leaves().tags(slot));
    if (fields.distances) shard.distances.push_back(Distance(slot, from));
  }
}

double AnswerWriter::Distance(Slot slot, const Coordinates& from) const {
  const double* values = tree_->leaves().values(slot);
  double sum = 0;
  for (int axis = 0; axis < tree_->dimensions(); ++axis) {
    const double gap = values[axis * kLanes] - from[axis];
    sum += gap * gap;
  }
  return std::max(0.0, std::sqrt(sum) - tree_->radius(slot));
}

}  // namespace ambit::core
