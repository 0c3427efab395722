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
  plain_ = query.order == Order::kAny && !query.limit && !query.fields.any() && !query.count_only;
  answers_ = &answers;
  worker_ = worker;
}

size_t AnswerWriter::Write(Found& found) {
  const Buffer<EntityId>& ids = answers_->shards_[worker_].ids;
  const size_t first = ids.size();
  if (!plain_ || found.slots.size() > most_rows_) {
    for (size_t i = 0; i < found.questions.size(); ++i) WriteOne(found.questions[i], found.of(i));
    return ids.size() - first;
  }
  size_t begin = 0;
  for (size_t i = 0; i < found.questions.size(); begin = found.ends[i++]) {
    answers_->entries_[found.questions[i].index] = {
        first + begin, static_cast<uint32_t>(found.ends[i] - begin), worker_, Outcome::kAnswered};
  }
  WriteIds(found.slots);
  return found.slots.size();
}

void AnswerWriter::WriteOne(Question question, std::span<Slot> found) {
  const auto count = std::min<uint32_t>(found.size(), query_->limit.value_or(kNone));
  if (!query_->count_only && count > most_rows_) return Fail(question.index, Outcome::kTooManyRows);
  answers_->entries_[question.index] = {answers_->shards_[worker_].ids.size(), count, worker_,
                                        Outcome::kAnswered};
  if (query_->count_only) return;

  Coordinates from{};
  if (!query_->distance_from.empty()) {
    std::copy_n(RowOf(query_->distance_from, question.index, tree_->dimensions()),
                tree_->dimensions(), from.begin());
  } else if (question.anchor != kNone) {
    tree_->ReadCenter(question.anchor, from.data());
  }
  if (query_->order != Order::kAny || query_->limit) Arrange(found, count, from);
  if (query_->fields.any()) WriteFields(found.first(count), from);
  WriteIds(found.first(count));
}

void AnswerWriter::WriteIds(std::span<const Slot> slots) {
  Buffer<EntityId>& ids = answers_->shards_[worker_].ids;
  const EntityId* id_at = tree_->leaves().ids();
  EntityId* out = ids.Room(slots.size());
#pragma GCC unroll 8
  for (size_t i = 0; i < slots.size(); ++i) out[i] = id_at[slots[i]];
  ids.EndAt(out + slots.size());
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
