#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ambit/body.h"
#include "ambit/fields.h"
#include "ambit/level.h"
#include "ambit/point.h"
#include "ambit/quaternion.h"
#include "ambit/query.h"
#include "ambit/reply.h"
#include "ambit/status.h"
#include "ambit/track.h"
#include "ambit/watch.h"

namespace ambit {

namespace internal {
struct TickData;
}  // namespace internal

// One tick's writes and questions. The writes take effect together, as if in the order of the
// calls, and every question sees them all. Get one from World::NewTick().
//
// A call with a bad value (not finite, above 1e15 in magnitude, a negative radius, the wrong number
// of coordinates) returns an error and adds nothing, so the rest of the tick is still good. Only
// the server knows which bodies, tracks and geometries exist, so writing an unknown one refuses the
// whole tick.
//
// Threads: one at a time.
class Tick : public FieldSetters<Tick> {
 public:
  // Aborts unless `dimensions` is from 1 to 16.
  explicit Tick(int dimensions);
  Tick(Tick&&) noexcept;
  Tick& operator=(Tick&&) noexcept;
  ~Tick();

  // Adds an entity, or replaces every field of one that exists and takes it off its track.
  Status Upsert(const Entity& entity);
  void Remove(EntityId id);

  Status Move(EntityId id, const Point& position);
  // Moves many, given a point per id: x, y, z, x, y, z... Floats halve the bytes sent.
  Status MoveAll(std::span<const EntityId> ids, std::span<const double> positions);
  Status MoveAll(std::span<const EntityId> ids, std::span<const float> positions);
  // A move that rewinding never shows on its way.
  Status Teleport(EntityId id, const Point& position);

  // FieldSetters has SetRadius(), SetVelocity() and the other calls that set one entity's field.
  // These set many. Velocities are a point per id: x, y, z, x, y, z...
  Status SetVelocities(std::span<const EntityId> ids, std::span<const double> velocities);
  Status SetVelocities(std::span<const EntityId> ids, std::span<const float> velocities);
  Status SetOrientations(std::span<const EntityId> ids, std::span<const Quaternion> orientations);

  // Defines a body, or replaces the one of that name for every entity that has it.
  Status DefineBody(const Body& body);
  // The tick is refused if an entity would still have the body. An unknown name is ignored.
  Status RemoveBody(std::string_view name);

  // Replace the mask, set bits of it, or clear them.
  void SetTags(EntityId id, uint64_t tags);
  void AddTags(EntityId id, uint64_t tags);
  void RemoveTags(EntityId id, uint64_t tags);

  // Defines a geometry, or replaces the one of that name for every obstacle that has it.
  Status DefineGeometry(const Geometry& geometry);
  // Rewrites a rectangle of a height field, from that column of that row on. `heights` are rows of
  // `columns` each.
  Status SetHeights(std::string_view geometry, uint32_t column, uint32_t row, uint32_t columns,
                    std::span<const double> heights);
  // The tick is refused if an obstacle still has the geometry. An unknown name is ignored.
  Status RemoveGeometry(std::string_view name);

  // Adds an obstacle, or replaces every field of one that exists.
  Status UpsertObstacle(const Obstacle& obstacle);
  Status MoveObstacle(EntityId id, const Point& position);
  Status SetObstacleOrientation(EntityId id, const Quaternion& orientation);
  Status SetObstacleTags(EntityId id, uint64_t tags);
  Status SetObstaclePhase(EntityId id, uint32_t phase);
  // An entity with the id stays.
  void RemoveObstacle(EntityId id);

  // Defines a track, or replaces the one of that name for the whole tick. Define a parent before
  // its branches.
  Status DefineTrack(const Track& track);
  // The tick is refused if the track would still have a vehicle or a branch. An unknown name is
  // ignored.
  Status RemoveTrack(std::string_view name);

  // Makes an entity a vehicle, at the stretch nearest to where this tick leaves it. From then on,
  // its place follows its moves and its laps are counted. With no `lap`, it is put within half a
  // lap of where it was on this family, or else of distance 0, as on a starting grid.
  Status PutOnTrack(EntityId id, std::string_view track, std::optional<int32_t> lap = {});
  // The same for many, given one lap for all, or one for each, or none.
  Status PutAllOnTrack(std::span<const EntityId> ids, std::string_view track,
                       std::span<const int32_t> laps = {});
  void TakeOffTrack(EntityId id);

  // Puts an entity's centre at a place, which makes it a vehicle. It keeps its height, which an
  // earlier Move() can set.
  //
  //   tick.MoveOnTrack(rider, "monza", AtDistance(0x1C000, -0.5));
  Status MoveOnTrack(EntityId id, std::string_view track, const TrackPlace& place);
  Status MoveAllOnTrack(std::span<const EntityId> ids, std::string_view track,
                        const TrackPlaces& places);
  // Respawns: to a place, or to a position in a stated lap.
  Status Teleport(EntityId id, std::string_view track, const TrackPlace& place);
  Status Teleport(EntityId id, const Point& position, std::string_view track, int32_t lap);

  // Adds a watch, which starts with this tick and lasts for as long as its handle is kept. Its key
  // is random unless one is given, as a gateway needs in order to follow it. A key that this World
  // already has passes to the new handle, and the old one ends. One that another World has refuses
  // the tick, with kAlreadyExists.
  Result<Watch> AddWatch(const WatchSpec& spec, WatchCallbacks callbacks = {});
  Result<Watch> AddWatch(WatchKey key, const WatchSpec& spec, WatchCallbacks callbacks = {});
  // Adds one for each key, anchor or row of the spec's columns. They share the callbacks.
  Result<std::vector<Watch>> AddWatches(const WatchSpec& spec, WatchCallbacks callbacks = {});
  Result<std::vector<Watch>> AddWatches(std::span<const WatchKey> keys, const WatchSpec& spec,
                                        WatchCallbacks callbacks = {});
  // Replaces every setting but keeps the members, so only the difference is reported. A watch that
  // has ended by then starts again.
  Status ChangeWatch(const Watch& watch, const WatchSpec& spec);
  Status ChangeWatches(std::span<const Watch> watches, const WatchSpec& spec);
  // Its members leave, and it ends. One that has already ended is ignored.
  void DropWatch(const Watch& watch);

  // Takes a region, a Query, or a query of collision.h or race.h.
  Result<QueryTicket> Ask(const Query& query) { return Add(query.spec_); }
  template <typename Kind>
  Result<QueryTicket> Ask(const QueryOptions<Kind>& query) {
    return Add(query.spec_);
  }

  // The game's own frame number and time, which the reply echoes and a world's history records.
  void SetFrame(uint64_t frame);
  Status SetTime(double time);

  // Empties the tick, and keeps its memory for the next. What watches' callbacks have added since
  // it was last sent stays, to go with the next, and their tickets stay good. Inside a callback, it
  // leaves nothing.
  void Clear();

 private:
  friend struct internal::Access;
  friend FieldSetters;

  // `number` is the field's in the protocol's Upserts.
  template <typename T>
  Status SetField(uint32_t number, EntityId id, const T& value);
  Result<QueryTicket> Add(const internal::QuerySpec& query);

  std::unique_ptr<internal::TickData> data_;
};

}  // namespace ambit
