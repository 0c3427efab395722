#include "core/world/writes.h"

#include <atomic>

#include "core/base/thread_pool.h"
#include "core/schema/checks.h"
#include "core/schema/level.h"

namespace ambit::core {
namespace {

// The moves are most of a tick, so every thread checks a share.
template <typename Real>
bool AllUsable(std::span<const Real> values, ThreadPool& pool) {
  // Checking fewer values is done before a helper has woken.
  constexpr size_t kParallelReals = 1 << 18;
  std::atomic<bool> all = true;
  pool.ParallelFor(values.size(), kParallelReals, [&](size_t begin, size_t end, int /*worker*/) {
    if (!CheckReals("", values.subspan(begin, end - begin), Sign::kAny).ok()) all = false;
  });
  return all;
}

absl::Status CheckMoves(const Moves& moves, int dimensions, ThreadPool* pool) {
  AMBIT_RETURN_IF_ERROR(RefuseIf(!moves.positions.empty() && !moves.positions_f32.empty(),
                                 "positions", "is set, and so is moves.positions_f32"));
  return moves.WithPositions([&](const auto& positions) {
    AMBIT_RETURN_IF_ERROR(CheckSize(schema::Moves::kPositions, positions.size(),
                                    {.dimensions = dimensions, .ids = moves.ids}));
    if (pool != nullptr && AllUsable(positions, *pool)) return absl::OkStatus();
    return CheckReals("positions", positions, Sign::kAny, moves.ids);
  });
}

}  // namespace

size_t Writes::rows() const {
  size_t rows = removes.size() + upserts.ids.size() + moves.ids.size() + teleports.size() +
                remove_bodies.size() + remove_tracks.size() + remove_owners.size() + trails.size();
  for (const BodyDefinition& body : bodies) rows += body.radii.size();
  for (const Patch& patch : patches) rows += patch.ids.size();
  for (const Placings& placing : placings) rows += placing.ids.size();
  for (const LevelEdit& edit : level) {
    rows += 1 + edit.removes.size() + edit.upserts.ids.size() + edit.patch.ids.size() +
            (edit.geometry ? CountTriangles(*edit.geometry) : 0);
  }
  // Even a few points may be resampled into very many segments.
  return rows + tracks.size() * kMaxTrackSegments;
}

void Writes::Clear() {
  bodies.clear();
  removes.clear();
  ForEachField([](const Field& /*field*/, auto& column) { column.clear(); }, upserts);
  patches.clear();
  ForEachField([](const Field& /*field*/, auto& column) { column.clear(); }, moves);
  teleports.clear();
  remove_bodies.clear();
  clock = {};
  tracks.clear();
  placings.clear();
  remove_tracks.clear();
  owner = 0;
  remove_owners.clear();
  trails.clear();
  level.clear();
}

absl::Status CheckWrites(const Writes& writes, int dimensions, ThreadPool* pool) {
  const auto check_rows = [dimensions](const auto& rows) {
    return CheckFields(rows, {.dimensions = dimensions, .ids = rows.ids});
  };
  const double time = writes.clock.time.value_or(0);
  AMBIT_RETURN_IF_ERROR(CheckReals("time", std::span(&time, 1), Sign::kAny));
  AMBIT_RETURN_IF_ERROR(CheckEach("bodies", writes.bodies, [&](const BodyDefinition& body) {
    return CheckBody(body, dimensions);
  }));
  AMBIT_RETURN_IF_ERROR(CheckEach("tracks", writes.tracks, CheckTrack));
  AMBIT_RETURN_IF_ERROR(RefuseIf(!writes.tracks.empty() && dimensions < 2, "tracks",
                                 "need a world of at least 2 dimensions"));
  AMBIT_RETURN_IF_ERROR(CheckEach("placings", writes.placings, CheckPlacings));
  AMBIT_RETURN_IF_ERROR(CheckEach("trails", writes.trails, CheckTrail));
  AMBIT_RETURN_IF_ERROR(CheckEach("level", writes.level, [&](const LevelEdit& edit) {
    return CheckLevelEdit(edit, dimensions);
  }));
  AMBIT_RETURN_IF_ERROR(Prefixed("upserts.", check_rows(writes.upserts)));
  AMBIT_RETURN_IF_ERROR(CheckEach("patches", writes.patches, check_rows));
  return Prefixed("moves.", CheckMoves(writes.moves, dimensions, pool));
}

void UnknownIds::Clear() {
  removes.clear();
  patches.clear();
  moves.clear();
  placings.clear();
  obstacles.clear();
}

}  // namespace ambit::core
