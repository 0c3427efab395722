#include "server/limits/restore_estimate.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/world/snapshot.h"
#include "server/limits/memory_estimate.h"

namespace ambit::server {
namespace {

// A vehicle's place in its world and in the reply, and its placing and its move in the request.
constexpr size_t kStoredVehicleBytes = 128;
constexpr size_t kRequestVehicleBytes = 56;

// What a name takes beside its place in a column.
size_t NameBytes(const std::string& name) {
  constexpr size_t kAllocationBytes = 24;
  return name.size() <= std::string().capacity()
             ? 0
             : std::min(name.size(), core::kMaxNameBytes) + kAllocationBytes;
}

size_t NameBytesOf(const core::Snapshot* world, core::EntityId id) {
  const core::Row row = world == nullptr ? core::kNone : world->FindRow(id);
  const core::Body* body = row == core::kNone ? nullptr : world->extras().body(row);
  return body == nullptr ? 0 : NameBytes(body->name());
}

}  // namespace

void GivenFields::Add(const core::Writes& writes, int dimensions, const core::Snapshot* world) {
  const size_t before = name_bytes_ + vehicles_ * kStoredVehicleBytes;
  const auto widen = [&]<typename T>(const core::Field& field, const std::vector<T>& column) {
    if (!column.empty()) widths_.at(field.number) = field.Width(dimensions) * sizeof(T);
  };
  const auto add = [&](const auto& rows) {
    core::ForEachField(widen, rows.extras);
    for (size_t i = 0; i < std::min(rows.extras.bodies.size(), rows.ids.size()); ++i) {
      const size_t bytes = NameBytes(rows.extras.bodies[i]);
      if (bytes > 0) name_bytes_ += bytes - std::min(bytes, NameBytesOf(world, rows.ids[i]));
    }
  };
  add(writes.upserts);
  for (const core::Patch& patch : writes.patches) add(patch);
  const auto is_vehicle = [world](core::EntityId id) {
    return world->vehicles().track(world->FindRow(id)) != core::kNoTrackId;
  };
  for (const core::Placings& placings : writes.placings) {
    if (placings.track.empty()) continue;
    vehicles_ += placings.ids.size();
    if (world != nullptr) vehicles_ -= std::ranges::count_if(placings.ids, is_vehicle);
  }
  guessed_bytes_ += name_bytes_ + vehicles_ * kStoredVehicleBytes - before;
}

void GivenFields::Merge(const GivenFields& other, bool recounted) {
  for (size_t i = 0; i < widths_.size(); ++i) widths_[i] = std::max(widths_[i], other.widths_[i]);
  for (const auto count :
       {&GivenFields::name_bytes_, &GivenFields::vehicles_, &GivenFields::guessed_bytes_}) {
    this->*count = recounted ? other.*count : std::max(this->*count, other.*count);
  }
}

void GivenFields::Recount(const core::Snapshot& world) {
  guessed_bytes_ = 0;
  vehicles_ = world.vehicles().size();
  if (std::exchange(name_bytes_, 0) == 0) return;
  for (const core::Body* body : world.extras().ListBodies()) {
    name_bytes_ += NameBytes(body->name()) * world.extras().CountUsers(body->name());
  }
}

size_t GivenFields::ColumnBytes(size_t entities) const {
  return entities * std::accumulate(widths_.begin(), widths_.end(), size_t{0});
}

size_t GivenFields::StoredBytes(size_t entities) const {
  return ColumnBytes(entities) + std::min(vehicles_, entities) * kStoredVehicleBytes;
}

size_t GivenFields::RequestBytes(size_t entities) const {
  return ColumnBytes(entities) + name_bytes_ + std::min(vehicles_, entities) * kRequestVehicleBytes;
}

size_t RestoreRequestBytes(const core::WorldSettings& settings, size_t entities,
                           const GivenFields& fields) {
  // An id, a centre, a radius and tags.
  return entities * (settings.dimensions + size_t{3}) * sizeof(double) +
         fields.RequestBytes(entities);
}

size_t RestoredBytes(const core::WorldSettings& settings, size_t entities,
                     const GivenFields& fields) {
  return entities * EntityBytes(settings) + fields.StoredBytes(entities);
}

size_t PromisedBytes(const core::WorldSettings& settings, size_t entities,
                     const GivenFields& fields) {
  const size_t to_restore =
      RestoreRequestBytes(settings, entities, fields) + RestoredBytes(settings, entities, fields);
  return PeakWorldBytes(settings, 0) + std::max(entities * PeakEntityBytes(settings), to_restore);
}

}  // namespace ambit::server
