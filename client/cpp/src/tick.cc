#include "ambit/tick.h"

#include <algorithm>
#include <string>
#include <vector>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/encode_query.h"
#include "client/cpp/src/tick_data.h"

namespace ambit {
namespace {

using internal::TickData;
using internal::Writes;

template <typename From, typename To>
void Append(std::span<const From> values, std::vector<To>& column) {
  column.insert(column.end(), values.begin(), values.end());
}

Status CheckPosition(const EntityId& id, const Point& position, size_t dimensions) {
  if (position.dimensions() != dimensions) [[unlikely]] {
    const Status error = internal::CheckDimensions("position", position.dimensions(), dimensions);
    return {error.code(), error.message() + " (id " + std::to_string(id) + ")"};
  }
  if (std::ranges::all_of(position.coordinates(), internal::IsCoordinate)) return {};
  return internal::CheckCoordinates("position", position.coordinates(), {&id, 1});
}

template <typename Real>
Status CheckPositions(std::span<const EntityId> ids, std::span<const Real> positions,
                      size_t dimensions) {
  if (positions.size() == ids.size() * dimensions) {
    return internal::CheckCoordinates("positions", positions, ids);
  }
  return internal::Invalid(
      "positions", "has " + std::to_string(positions.size()) + " values, but " +
                       std::to_string(ids.size()) + " ids in " + std::to_string(dimensions) +
                       " dimensions need " + std::to_string(ids.size() * dimensions));
}

void AppendDoubles(std::span<const double> positions, Writes::Moves& moves) {
  Append<float>(moves.floats, moves.doubles);
  moves.floats.clear();
  Append(positions, moves.doubles);
}

// Cancels the patches and moves of `id` so far, and its upserts before row `upserts`.
void CancelEarlier(EntityId id, size_t upserts, TickData& tick) {
  const internal::Watermark mark{.id = id,
                                 .upserts = upserts,
                                 .radius_patches = tick.writes.radius_patches.ids.size(),
                                 .tag_patches = tick.writes.tag_patches.ids.size(),
                                 .moves = tick.writes.moves.ids.size()};
  if (mark.upserts + mark.radius_patches + mark.tag_patches + mark.moves > 0) {
    tick.watermarks.push_back(mark);
  }
}

void PatchTags(EntityId id, uint64_t clear, uint64_t set, Writes::TagPatches& patches) {
  patches.ids.push_back(id);
  patches.clear.push_back(clear);
  patches.set.push_back(set);
}

}  // namespace

Tick::Tick(int dimensions) : data_(std::make_unique<TickData>()) {
  data_->dimensions = dimensions;
  if (data_->dimensions < 1 || data_->dimensions > kMaxDimensions) {
    internal::Abort("a Tick has 1 to 16 dimensions, not " + std::to_string(dimensions));
  }
}

Tick::Tick(Tick&&) noexcept = default;
Tick& Tick::operator=(Tick&&) noexcept = default;
Tick::~Tick() = default;

Status Tick::Upsert(const Entity& entity) {
  AMBIT_TRY(CheckPosition(entity.id, entity.position, data_->dimensions));
  AMBIT_TRY(internal::CheckRadii("radius", {&entity.radius, 1}, {&entity.id, 1}));
  CancelEarlier(entity.id, 0, *data_);
  Writes::Upserts& upserts = data_->writes.upserts;
  upserts.ids.push_back(entity.id);
  Append(entity.position.coordinates(), upserts.positions);
  upserts.radii.push_back(entity.radius);
  upserts.tags.push_back(entity.tags);
  return {};
}

void Tick::Remove(EntityId id) {
  CancelEarlier(id, data_->writes.upserts.ids.size(), *data_);
  data_->writes.removes.push_back(id);
}

Status Tick::Move(EntityId id, const Point& position) {
  AMBIT_TRY(CheckPosition(id, position, data_->dimensions));
  Writes::Moves& moves = data_->writes.moves;
  moves.ids.push_back(id);
  const auto fits_float = [](double value) { return static_cast<float>(value) == value; };
  if (moves.doubles.empty() && std::ranges::all_of(position.coordinates(), fits_float)) {
    for (const double value : position.coordinates()) {
      moves.floats.push_back(static_cast<float>(value));
    }
  } else {
    AppendDoubles(position.coordinates(), moves);
  }
  return {};
}

Status Tick::MoveAll(std::span<const EntityId> ids, std::span<const double> positions) {
  AMBIT_TRY(CheckPositions(ids, positions, data_->dimensions));
  Append(ids, data_->writes.moves.ids);
  AppendDoubles(positions, data_->writes.moves);
  return {};
}

Status Tick::MoveAll(std::span<const EntityId> ids, std::span<const float> positions) {
  AMBIT_TRY(CheckPositions(ids, positions, data_->dimensions));
  Writes::Moves& moves = data_->writes.moves;
  Append(ids, moves.ids);
  if (moves.doubles.empty()) {
    Append(positions, moves.floats);
  } else {
    Append(positions, moves.doubles);
  }
  return {};
}

Status Tick::SetRadius(EntityId id, double radius) {
  AMBIT_TRY(internal::CheckRadii("radius", {&radius, 1}, {&id, 1}));
  data_->writes.radius_patches.ids.push_back(id);
  data_->writes.radius_patches.radii.push_back(radius);
  return {};
}

void Tick::SetTags(EntityId id, uint64_t tags) {
  PatchTags(id, ~uint64_t{0}, tags, data_->writes.tag_patches);
}

void Tick::AddTags(EntityId id, uint64_t tags) {
  PatchTags(id, 0, tags, data_->writes.tag_patches);
}

void Tick::RemoveTags(EntityId id, uint64_t tags) {
  PatchTags(id, tags, 0, data_->writes.tag_patches);
}

Result<QueryTicket> Tick::Ask(const Query& query) {
  std::string& bytes = data_->query_bytes;
  const size_t begin = bytes.size();
  const auto questions = internal::Access::QueryEncoder::Append(query, data_->dimensions, bytes);
  if (!questions.ok()) return questions.status();
  data_->queries.push_back({.bytes = bytes.size() - begin, .questions = *questions});
  return QueryTicket{static_cast<uint32_t>(data_->queries.size() - 1)};
}

void Tick::SetFrame(uint64_t frame) { data_->frame = frame; }

Status Tick::SetTime(double time) {
  AMBIT_TRY(internal::CheckCoordinates("time", std::span<const double>(&time, 1)));
  data_->time = time;
  return {};
}

void Tick::Clear() {
  data_->writes.Clear();
  data_->watermarks.clear();
  data_->query_bytes.clear();
  data_->queries.clear();
  data_->frame.reset();
  data_->time.reset();
}

}  // namespace ambit
