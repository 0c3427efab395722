#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "ambit/point.h"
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
};

// One tick's writes and questions. The writes take effect together, as if in the order of the
// calls, and every question sees them all. Get one from World::NewTick().
//
// A call with a bad value (not finite, above 1e15 in magnitude, a negative radius, the wrong number
// of coordinates) returns an error and adds nothing, so the rest of the tick is still good.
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

  Status SetRadius(EntityId id, double radius);
  // Replace the mask, set bits of it, or clear them.
  void SetTags(EntityId id, uint64_t tags);
  void AddTags(EntityId id, uint64_t tags);
  void RemoveTags(EntityId id, uint64_t tags);

  Result<QueryTicket> Ask(const Query& query);

  // The game's own frame number and time, which the reply echoes.
  void SetFrame(uint64_t frame);
  Status SetTime(double time);

  // Empties the tick, and keeps its memory for the next.
  void Clear();

 private:
  friend struct internal::Access;

  std::unique_ptr<internal::TickData> data_;
};

}  // namespace ambit
