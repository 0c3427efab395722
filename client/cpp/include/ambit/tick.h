#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "ambit/body.h"
#include "ambit/point.h"
#include "ambit/quaternion.h"
#include "ambit/query.h"
#include "ambit/reply.h"
#include "ambit/status.h"

namespace ambit {

namespace internal {
struct TickData;
}  // namespace internal

struct Entity {
  EntityId id = 0;
  Point position;
  double radius = 0;
  uint64_t tags = 0;
  Point velocity = {};  // In units a second. Empty for 0.
  Quaternion orientation = {};
  std::string body = {};  // Empty for none.
};

// One tick's writes and questions. The writes take effect together, as if in the order of the
// calls, and every question sees them all. Get one from World::NewTick().
//
// A call with a bad value (not finite, above 1e15 in magnitude, a negative radius, the wrong number
// of coordinates) returns an error and adds nothing, so the rest of the tick is still good. Only
// the server knows which bodies exist, so writing an unknown one refuses the whole tick.
//
// Threads: one at a time.
class Tick {
 public:
  // Aborts unless `dimensions` is from 1 to 16.
  explicit Tick(int dimensions);
  Tick(Tick&&) noexcept;
  Tick& operator=(Tick&&) noexcept;
  ~Tick();

  // Adds an entity, or replaces every field of one that exists.
  Status Upsert(const Entity& entity);
  void Remove(EntityId id);

  Status Move(EntityId id, const Point& position);
  // Moves many, given a point per id: x, y, z, x, y, z... Floats halve the bytes sent.
  Status MoveAll(std::span<const EntityId> ids, std::span<const double> positions);
  Status MoveAll(std::span<const EntityId> ids, std::span<const float> positions);
  // A move that rewinding never shows on its way.
  Status Teleport(EntityId id, const Point& position);

  Status SetVelocity(EntityId id, const Point& velocity);
  // Given a point per id: x, y, z, x, y, z...
  Status SetVelocities(std::span<const EntityId> ids, std::span<const double> velocities);
  Status SetVelocities(std::span<const EntityId> ids, std::span<const float> velocities);
  Status SetOrientation(EntityId id, const Quaternion& orientation);
  Status SetOrientations(std::span<const EntityId> ids, std::span<const Quaternion> orientations);

  // Defines a body, or replaces the one of that name for every entity that has it.
  Status DefineBody(const Body& body);
  // The tick is refused if an entity would still have the body. An unknown name is ignored.
  Status RemoveBody(std::string_view name);
  // An empty name takes the entity's body away.
  Status SetBody(EntityId id, std::string_view name);

  Status SetRadius(EntityId id, double radius);
  // Replace the mask, set bits of it, or clear them.
  void SetTags(EntityId id, uint64_t tags);
  void AddTags(EntityId id, uint64_t tags);
  void RemoveTags(EntityId id, uint64_t tags);

  // Takes a region, a Query, or a query of collision.h.
  Result<QueryTicket> Ask(const Query& query) { return Add(query.spec_); }
  template <typename Kind>
  Result<QueryTicket> Ask(const QueryOptions<Kind>& query) {
    return Add(query.spec_);
  }

  // The game's own frame number and time, which the reply echoes and a world's history records.
  void SetFrame(uint64_t frame);
  Status SetTime(double time);

  // Empties the tick, and keeps its memory for the next.
  void Clear();

 private:
  friend struct internal::Access;

  Result<QueryTicket> Add(const internal::QuerySpec& query);

  std::unique_ptr<internal::TickData> data_;
};

}  // namespace ambit
