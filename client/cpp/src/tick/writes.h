// A tick's writes as the SDK records them, and the folding that makes the order of calls win.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ambit/fields.h"
#include "core/schema/values.h"

namespace ambit::internal {

// In the order in which the server applies them.
struct Writes {
  // The indexes in `patches` of the changes to tags, which use `clear_tags` and `set_tags`, and of
  // the moves that a later place on a track has replaced, but for their height.
  static constexpr size_t kTags = core::schema::Upserts::kTags.number;
  static constexpr size_t kHeights = core::schema::Upserts::kPositions.number;

  // What the rows of one message of placings share.
  struct PlacingForm {
    enum class Kind : uint8_t { kNearest, kInLap, kDistance, kAlong };

    std::string track;  // Empty to take entities off their tracks.
    Kind kind;
  };
  struct Placings {
    using Schema = Placings;
    static void ForEach(auto&& visit, auto&... tables) {
      visit({}, tables.ids...);
      visit({}, tables.forms...);
      visit({}, tables.forward...);
      visit({}, tables.across...);
    }

    std::vector<EntityId> ids;
    std::vector<uint32_t> forms;  // Indexes into `placing_forms`.
    std::vector<double> forward;  // A lap, a distance or an along.
    std::vector<double> across;   // A cross or an offset.
  };
  // Positions are floats until one arrives that a float cannot hold, and then all are doubles.
  struct Moves {
    using Schema = core::schema::Moves;

    std::vector<EntityId> ids;
    std::vector<double> positions;
    std::vector<float> positions_f32;
  };

  core::Patch& PatchOf(size_t number) {
    if (patches.empty()) patches.resize(kEntityFieldsEnd);
    return patches[number];
  }
  // The index of a form in `placing_forms`, which gains it if need be.
  uint32_t FormOf(std::string_view track, PlacingForm::Kind kind);
  bool empty() const;
  // Keeps the columns' memory.
  void Clear();
  void CopyAllButMoves(const Writes& other);

  std::vector<core::BodyDefinition> bodies;
  std::vector<core::TrackDefinition> tracks;
  std::vector<EntityId> removes;
  core::Upserts upserts;
  // None, or one for each field by its number in Upserts, so that calls in any order make whole
  // columns.
  std::vector<core::Patch> patches;
  std::vector<PlacingForm> placing_forms;
  Placings placings;
  std::vector<core::Trail> trails;  // Only a backlog has these.
  Moves moves;
  std::vector<EntityId> teleports;
  std::vector<std::string> remove_bodies;
  std::vector<std::string> remove_tracks;
  std::vector<core::LevelEdit> level;
};

// Calls `visit(field, columns...)` for each field that a patch simply replaces, with its column in
// each of these Upserts or Patches. `field` is that of Upserts.
void ForEachReplaced(auto&& visit, auto&... tables) {
  visit(core::schema::Upserts::kRadii, tables.radii...);
  core::schema::Extras::ForEach(visit, tables.extras...);
}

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
  using Levels = std::array<size_t, kFirstPatches + kEntityFieldsEnd>;

  // Cancels all of the id's rows so far.
  static Watermark Above(const Writes& writes, EntityId id);

  EntityId id = 0;
  Levels levels = {};
};

// Copies `writes` to `folded` without the cancelled rows. Returns the ids that were upserted and
// then removed, ascending: the server may never have heard of them.
std::vector<EntityId> Fold(const Writes& writes, const std::vector<Watermark>& watermarks,
                           size_t dimensions, Writes& folded);

// Sorts rows into few groups, each of one form, so that every id's rows are still in order.
std::vector<std::vector<size_t>> GroupByForm(const Writes::Placings& placings);
// `rows` are some of one group's.
core::Placings GatherPlacings(const Writes& writes, std::span<const size_t> rows);

}  // namespace ambit::internal
