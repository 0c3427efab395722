// A tick's writes as the SDK records them, and the folding that makes the order of calls win.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ambit/body.h"
#include "ambit/point.h"
#include "ambit/track.h"

namespace ambit::internal {

// In the order in which the server applies them.
struct Writes {
  struct Upserts {
    std::vector<EntityId> ids;
    std::vector<double> positions;
    std::vector<double> radii;
    std::vector<uint64_t> tags;
    // Each of these is empty until some entity has one.
    std::vector<double> velocities;
    std::vector<double> orientations;
    std::vector<std::string> bodies;
    std::vector<uint64_t> groups;
    std::vector<uint32_t> phases;
    std::vector<double> sights;
    std::vector<double> visible_ranges;
  };
  // Each field has a table of its own, so calls in any order make whole columns.
  template <typename T>
  struct Patches {
    std::vector<EntityId> ids;
    std::vector<T> values;
  };
  struct TagPatches {
    std::vector<EntityId> ids;
    std::vector<uint64_t> clear;
    std::vector<uint64_t> set;
  };
  // What the rows of one message of placings share.
  struct PlacingForm {
    enum class Kind : uint8_t { kNearest, kInLap, kDistance, kAlong };

    std::string track;  // Empty to take entities off their tracks.
    Kind kind;
  };
  struct Placings {
    std::vector<EntityId> ids;
    std::vector<uint32_t> forms;  // Indexes into `placing_forms`.
    std::vector<double> forward;  // A lap, a distance or an along.
    std::vector<double> across;   // A cross or an offset.
  };
  // Only a backlog has these.
  struct Trail {
    EntityId id;
    std::vector<double> points;
  };
  // Positions are floats until one arrives that a float cannot hold, and then all are doubles.
  struct Moves {
    std::vector<EntityId> ids;
    std::vector<float> floats;
    std::vector<double> doubles;
  };

  // Keeps the columns' memory.
  void Clear();

  std::vector<Body> bodies;
  std::vector<Track> tracks;
  std::vector<EntityId> removes;
  Upserts upserts;
  Patches<double> radius_patches;
  Patches<double> velocity_patches;
  Patches<double> orientation_patches;
  Patches<std::string> body_patches;
  Patches<uint64_t> group_patches;
  Patches<uint32_t> phase_patches;
  Patches<double> sight_patches;
  Patches<double> visible_range_patches;
  // Moves that a later place on a track has replaced, but for their height.
  Patches<double> height_patches;
  TagPatches tag_patches;
  std::vector<PlacingForm> placing_forms;
  Placings placings;
  std::vector<Trail> trails;
  Moves moves;
  std::vector<EntityId> teleports;
  std::vector<std::string> remove_bodies;
  std::vector<std::string> remove_tracks;
};

// Cancels an id's rows before these positions. An upsert, a remove or a place on a track leaves
// one, because the server would apply those rows after it. Recording it needs no look-up.
struct Watermark {
  // A level for each table of rows.
  static constexpr size_t kUpserts = 0;
  static constexpr size_t kPlacings = 1;
  static constexpr size_t kMoves = 2;
  // Not a table: moves before this level are cancelled, but for their height.
  static constexpr size_t kGroundOfMoves = 3;
  static constexpr size_t kFirstPatches = 4;
  using Levels = std::array<size_t, kFirstPatches + 10>;

  // Cancels all of the id's rows so far.
  static Watermark Above(const Writes& writes, EntityId id);

  EntityId id = 0;
  Levels levels = {};
};

// Copies `writes` to `folded` without the cancelled rows. Returns the ids that were upserted and
// then removed, ascending: the server may never have heard of them.
std::vector<EntityId> Fold(const Writes& writes, const std::vector<Watermark>& watermarks,
                           Writes& folded);

// Sorts rows into few groups, each of one form, so that every id's rows are still in order.
std::vector<std::vector<size_t>> GroupByForm(const Writes::Placings& placings);

}  // namespace ambit::internal
