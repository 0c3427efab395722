#include "core/query/answers/answer_writer.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <variant>

#include "core/level/obstacle.h"
#include "core/query/answers/entity_fields.h"
#include "core/query/search/nearest_kernels.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

// Work is counted in rows found, and each part of a region costs a question about this many.
constexpr size_t kPartWork = 256;
constexpr size_t kWorkBetweenPolls = 16'384;

size_t CountParts(const Region& region) {
  size_t parts = 1;
  for (const Region& operand : OperandsOf(region)) parts += CountParts(operand);
  return parts;
}

template <typename Id>
void AppendIds(std::span<const Slot> slots, const EntityId* id_at, Buffer<Id>& ids) {
  const size_t count = slots.size();
  Id* const out = ids.Room(count);
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) out[i] = static_cast<Id>(id_at[slots[i]]);
  ids.EndAt(out + count);
}

}  // namespace

void AnswerWriter::Start(const Job& job, int worker, std::atomic<size_t>& rows) {
  const Query& query = job.query;
  job_ = &job;
  worker_ = worker;
  plain_ = query.order == Order::kAny && !query.limit && !AsksOfEntity(query.fields) &&
           !query.count_only && query.max_distance.empty() &&
           job.scene.tree().size() <= job.limits.answer_rows;
  narrow_ = query.narrow_ids && job.scene.snapshot().has_narrow_ids() && !query.collides() &&
            !query.races();
  naming_ = {};
  if (names_in_place()) {
    // Rows are half the size of ids, and a tick that moves entities has just read them.
    const std::optional<EntityId> first = job.scene.snapshot().first_of_counted_ids();
    naming_ = {first ? Naming::Source::kRow : Naming::Source::kId,
               static_cast<uint32_t>(first.value_or(0))};
  }
  rows_ = &rows;
  rows_counted_ = 0;
  question_work_ =
      job.scene.has_bodies() ? kWorkBetweenPolls : kPartWork * CountParts(query.region);
  work_since_poll_ = 0;
}

void AnswerWriter::WriteSelected(Question question, std::span<Slot> found) {
  work_since_poll_ += found.size();
  Write(question, plain_ ? found : Arrange(question, found));
}

void AnswerWriter::WriteNamed(std::span<const Question> questions, std::span<uint32_t> found,
                              std::span<const size_t> ends) {
  if (!plain_) {
    for (size_t i = 0, begin = 0; i < questions.size(); begin = ends[i++]) {
      WriteSelected(questions[i], found.subspan(begin, ends[i] - begin));
    }
    return;
  }
  if (!narrow_) WriteIds(found.first(ends.back()));
  work_since_poll_ += ends.back();
  const size_t first = columns().rows() - ends.back();
  Answers::Entry* const entries = job_->answers.entries_.data();
  const uint16_t shard = worker_;
  for (size_t i = 0, begin = 0; i < questions.size(); begin = ends[i++]) {
    entries[questions[i].index] = {first + begin, static_cast<uint32_t>(ends[i] - begin), shard,
                                   Outcome::kAnswered};
  }
}

size_t AnswerWriter::Write(Question question, std::span<const Slot> slots) {
  slots = slots.first(Open(question, slots.size()));
  if (AsksOfEntity(job_->query.fields)) WriteFields(question, slots);
  WriteIds(slots);
  return slots.size();
}

size_t AnswerWriter::Open(Question question, size_t count) {
  const Query& query = job_->query;
  work_since_poll_ += count;
  const auto kept = static_cast<uint32_t>(std::min<size_t>(count, query.limit.value_or(kNone)));
  if (!query.count_only && kept > job_->limits.answer_rows) {
    Fail(question.index, Outcome::kTooManyRows);
    return 0;
  }
  job_->answers.entries_[question.index] = {columns().rows(), kept, worker_, Outcome::kAnswered};
  return query.count_only ? 0 : kept;
}

size_t AnswerWriter::OpenWithoutIds(Question question, size_t count) {
  const size_t kept = Open(question, count);
  columns().rows_without_ids += kept;
  return kept;
}

void AnswerWriter::Append(const Contact& contact) {
  AnswerColumns& out = columns();
  out.first_spheres.push_back(contact.first_sphere);
  out.second_spheres.push_back(contact.second_sphere);
  out.contact_points.Append(std::span(contact.point).first(job_->scene.dimensions()));
  out.normals.Append(std::span(contact.normal).first(job_->scene.dimensions()));
  out.depths.push_back(contact.depth);
}

void AnswerWriter::Fail(size_t question, Outcome outcome) {
  const Query& query = job_->query;
  const bool blocked = query.asks_if_clear();
  job_->answers.entries_[question] = {columns().rows(), blocked ? 1U : 0U, worker_, outcome};
  if (!blocked || query.count_only) return;
  AppendBlank(kUnknownBlocker, false);
  if (std::holds_alternative<LineOfSight>(query.collision)) columns().fractions.push_back(0);
  if (query.fields.contacts) Append(Contact());
}

void AnswerWriter::AppendEntity(Question question, Slot slot) {
  if (AsksOfEntity(job_->query.fields)) WriteFields(question, {&slot, 1});
  WriteIds({&slot, 1});
  columns().obstacles.push_back(0);
}

void AnswerWriter::AppendObstacle(const Obstacle& obstacle) {
  AppendBlank(obstacle.id, true);
  const Fields fields = job_->query.fields;
  const ObstacleFields& own = obstacle.fields;
  const int dimensions = job_->scene.dimensions();
  AnswerColumns& out = columns();
  if (fields.positions)
    std::copy_n(own.position.begin(), dimensions, out.positions.end() - dimensions);
  if (fields.orientations) std::ranges::copy(own.orientation, out.orientations.end() - 4);
  if (fields.tags) out.tags.back() = own.tags;
  if (fields.phases) out.phases.back() = own.phase;
}

void AnswerWriter::AppendBlank(EntityId id, bool is_obstacle) {
  Fields fields = job_->query.fields;
  AnswerColumns& out = columns();
  out.ids.push_back(id);
  out.obstacles.push_back(is_obstacle ? 1 : 0);
  if (!AsksOfEntity(fields)) return;
  fields.contacts = false;
  ForEachField(
      [&](const Field& field, auto& column) {
        if (!AsksFor(fields, field)) return;
        const int dimensions = job_->scene.dimensions();
        PadRows(field, column.size() / field.Width(dimensions) + 1, dimensions, column);
      },
      out);
}

bool AnswerWriter::ShouldStop() {
  work_since_poll_ += question_work_;
  if (work_since_poll_ >= kWorkBetweenPolls) {
    work_since_poll_ = 0;
    const size_t written = columns().rows();
    *rows_ += written - std::exchange(rows_counted_, written);
    job_->stop.Poll();
  }
  return job_->stop.stopped() || rows_->load(std::memory_order_relaxed) > job_->most_rows;
}

void AnswerWriter::ReadOrigin(Question question, double* origin) const {
  const int dimensions = job_->scene.dimensions();
  const std::vector<double>& given = job_->query.distance_from;
  if (!given.empty()) {
    std::copy_n(RowOf(given, question.index, dimensions), dimensions, origin);
  } else if (question.anchor != kNone) {
    job_->scene.ReadCenter(question.anchor, origin);
  } else {
    std::fill_n(origin, dimensions, 0);
  }
}

std::span<Slot> AnswerWriter::Arrange(Question question, std::span<Slot> found) {
  const Query& query = job_->query;
  const bool bounded = !query.max_distance.empty();
  const bool ordered = (query.order != Order::kAny || query.limit) && !query.count_only;
  if (!ordered && !bounded) return found;

  const bool by_distance = query.order == Order::kDistance;
  const Coordinates from = DistanceOrigin(question);
  if (by_distance && !bounded) {
    const size_t kept = std::min<size_t>(found.size(), query.limit.value_or(kNone));
    sorted_.resize(found.size());
    distances_.resize(found.size());
    SortByDistance(job_->scene, from.data(), found, kept, ranking_, sorted_.data(),
                   distances_.data());
    return {sorted_.data(), kept};
  }
  ranking_.Start(query.limit, std::numeric_limits<double>::infinity());
  for (const Slot slot : found) {
    const double distance =
        by_distance || bounded ? SurfaceDistance(job_->scene.SolidAt(slot), from.data()) : 0;
    if (bounded && distance > *RowOf(query.max_distance, question.index)) continue;
    ranking_.Offer({by_distance ? distance : 0, job_->scene.tree().leaves().ids()[slot], slot});
  }
  const std::span<const Ranking::Entry> kept = ranking_.Finish();
  std::ranges::transform(kept, found.begin(), &Ranking::Entry::slot);
  return found.first(kept.size());
}

void AnswerWriter::WriteIds(std::span<const Slot> slots) {
  const EntityId* const id_at = job_->scene.tree().leaves().ids();
  if (narrow_) return AppendIds(slots, id_at, columns().narrow_ids);
  AppendIds(slots, id_at, columns().ids);
}

void AnswerWriter::WriteFields(Question question, std::span<const Slot> slots) {
  const Scene& scene = job_->scene;
  AnswerColumns& out = columns();
  AppendFieldsOfSlots(scene, job_->query.fields, slots, out);
  if (!job_->query.fields.distances) return;
  const Coordinates from = DistanceOrigin(question);
  for (const Slot slot : slots) {
    out.distances.push_back(SurfaceDistance(scene.SolidAt(slot), from.data()));
  }
}

}  // namespace ambit::core
