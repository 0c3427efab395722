#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "client/cpp/src/tick/writes.h"
#include "core/schema/level_copy.h"
#include "proto/wire/messages.h"

namespace ambit::internal {

// The net effect of a writer's ticks, in memory that grows with the entities and not the ticks.
//
// Confirm() keeps the writer's own state: only what it defined and upserted. Defer() keeps a
// backlog, which also has its removals, its writes to other entities, and its edits of the level.
// Neither keeps trails.
class RecoveryCopy {
 public:
  // What came before a backlog.
  struct Past {
    const RecoveryCopy* state = nullptr;
    // By ticks whose fate is not yet known.
    absl::flat_hash_set<EntityId> upserted = {};
  };
  // Some of an entity's fields, each empty unless it is known. They last until a copy changes.
  struct Fields {
    bool whole = false;  // The writer upserted it.
    bool removed = false;
    std::span<const double> center = {};
    std::span<const double> heights = {};  // A point whose values on the ground may be outdated.
    std::optional<std::string_view> body = {};
  };

  RecoveryCopy(size_t dimensions, std::array<int, 2> ground_axes)
      : dimensions_(dimensions),
        ground_axes_(ground_axes),
        level_(static_cast<int>(dimensions), core::LevelCopy::Kind::kChanges) {}

  // Each takes folded writes.
  void Confirm(const Writes& writes) { Apply(writes, nullptr); }
  void Defer(const Writes& writes, const Past& past) { Apply(writes, &past); }

  void Forget(EntityId id);
  void KeepOnly(std::span<const EntityId> ids);
  void Locate(const wire::Whereabouts& vehicles);

  // Whether it has ever had one.
  bool has_vehicles() const { return !vehicle_numbers_.empty(); }

  // Adds what it knows of an entity to what the copies of later writes gave.
  void FillIn(EntityId id, Fields& fields) const;
  const std::map<std::string, core::BodyDefinition>& bodies() const { return bodies_; }
  const std::map<std::string, core::TrackDefinition>& tracks() const { return tracks_; }
  std::vector<EntityId> UsersOf(const std::string& body) const;

  // One tick with the same effect.
  Writes ToWrites() const;
  // That tick's tracks and placings, and its moves of vehicles.
  Writes TracksAndVehicles() const;
  // Whether it has writes to an entity that it did not upsert.
  bool writes_to_others() const;
  // Whether it has writes to an entity that neither it nor `state` has whole.
  bool WritesBeyond(const RecoveryCopy& state) const;

 private:
  using Row = uint32_t;
  using Kind = Writes::PlacingForm::Kind;

  static constexpr Row kNoRow = UINT32_MAX;

  // What a row has been given. A patched field is kFirstField, shifted by its number in Upserts.
  // NOLINTNEXTLINE(performance-enum-size)
  enum Given : uint32_t { kWhole = 1, kPosition = 2, kJump = 4, kFirstField = 8 };
  static constexpr uint32_t kTags = kFirstField << Writes::kTags;
  static constexpr uint32_t kHeight = kFirstField << Writes::kHeights;
  static_assert(uint64_t{kFirstField} << (kEntityFieldsEnd - 1) <= UINT32_MAX);

  struct Placing {
    uint32_t track = 0;  // An index into `track_names_`.
    Kind kind = Kind::kNearest;
    double forward = 0;
    double across = 0;
  };
  // In the order in which the server is to apply them.
  struct Vehicle {
    std::optional<Placing> place = {};   // A distance or an along.
    std::optional<Placing> search = {};  // A later placing of another kind.
    bool moved = false;                  // Its centre is the row's, and not that of `place`.

    bool as_given = false;  // `place` is the game's own, which no round trip must round.
    uint64_t last_tick = 0;
  };

  Row Find(EntityId id) const;
  // For the ids of one list in turn. It needs no hashing if they are those of the list before.
  Row FindAgain(EntityId id, Row& hint) const;
  Row Add(EntityId id);
  // For an id with no row. kNoRow if writes to it are not kept.
  Row AddOther(EntityId id, const Past* past);
  Row RowToWrite(EntityId id, const Past* past);
  // Starts loading what it takes to look up the first block of these ids.
  void Prefetch(std::span<const EntityId> ids) const;
  // Calls `write(index, row)` in order, for each of the ids whose writes are kept. `rows` keeps the
  // rows, so that the same ids again need no hashing. A row of `points`, if any, is loaded ahead.
  void ForEachRowToWrite(std::span<const EntityId> ids, const Past* past, std::vector<Row>& rows,
                         const std::vector<double>& points, auto write);

  void Apply(const Writes& writes, const Past* past);
  void Remove(EntityId id, const Past* past);
  void Upsert(const core::Upserts& upserts);
  void Patch(const core::Patch& patch, uint32_t bit, const Past* past);
  // `values` is empty for a blank row.
  template <typename T>
  void SetRow(const core::Field& field, Row row, std::span<const T> values, std::vector<T>& column);
  template <typename Real>
  void Move(std::span<const EntityId> ids, const Real* positions, const Past* past);
  void WritePatches(Row row, Writes& out) const;

  // Vehicles.
  Vehicle* VehicleOf(Row row);
  Vehicle& MakeVehicle(Row row);
  void DropVehicle(Row row);
  uint32_t TrackIndex(const std::string& name);
  void DefineTrack(const core::TrackDefinition& track, const Past* past);
  void Place(const Writes& writes, const Past* past);
  void WriteTracks(Writes& out) const;
  void WriteVehicles(Writes& out) const;

  size_t dimensions_;
  std::array<int, 2> ground_axes_;
  uint64_t ticks_ = 0;
  core::LevelCopy level_;

  std::map<std::string, core::BodyDefinition> bodies_;
  std::map<std::string, core::TrackDefinition> tracks_;
  std::set<std::string> removed_bodies_;
  std::set<std::string> removed_tracks_;
  absl::flat_hash_set<EntityId> removed_;

  absl::flat_hash_map<EntityId, Row> rows_;
  // By row. Any column but the ids, positions and tags may be empty, for all blank.
  core::Upserts table_;
  std::vector<uint32_t> given_;
  std::vector<uint64_t> cleared_tags_;     // Of rows that are not whole.
  std::vector<uint32_t> vehicle_numbers_;  // 0 for none.

  std::vector<Vehicle> vehicles_{1};
  std::vector<uint32_t> free_vehicles_;
  std::vector<std::string> track_names_{""};

  // Those of the last moves, and of the last patch of each field.
  std::vector<Row> moved_rows_;
  std::array<std::vector<Row>, kEntityFieldsEnd> patched_rows_;
};

}  // namespace ambit::internal
