#include "server/codec/decode_writes.h"

#include <array>
#include <string_view>

#include "core/body/rotation.h"
#include "server/codec/columns.h"
#include "server/codec/decode_track.h"
#include "server/codec/headings.h"

namespace ambit::server {
namespace {

template <typename Id>
PartRows AppendIds(const WireColumn<Id>& ids, std::vector<core::EntityId>& out) {
  const PartRows rows{.earlier = out.size(), .count = static_cast<size_t>(ids.size())};
  AppendAll(ids, out);
  return rows;
}

absl::Status AppendUpserts(const v1::Upserts& part, const core::Space& space, core::Upserts& out) {
  const int dimensions = space.dimensions;
  const PartRows rows = AppendIds(part.ids(), out.ids);
  AMBIT_RETURN_IF_ERROR(AppendColumn("upserts.positions", {part.positions(), part.positions_f32()},
                                     rows, dimensions, out.positions));
  AMBIT_RETURN_IF_ERROR(AppendOptionalColumn("upserts.radii",
                                             WireReals{part.radii(), part.radii_f32()}, rows,
                                             std::array{0.0}, out.radii));
  AMBIT_RETURN_IF_ERROR(
      AppendOptionalColumn("upserts.tags", part.tags(), rows, std::array{uint64_t{0}}, out.tags));
  constexpr std::array<double, core::kMaxDimensions> kAtRest = {};
  core::Extras& extras = out.extras;
  AMBIT_RETURN_IF_ERROR(AppendOptionalColumn("upserts.velocities", part.velocities(), rows,
                                             std::span(kAtRest).first(dimensions),
                                             extras.velocities));
  AMBIT_RETURN_IF_ERROR(AppendOptionalColumn("upserts.orientations", part.orientations(), rows,
                                             core::kUnturned, extras.orientations));
  ResolveHeadings(std::span(extras.orientations).last(part.orientations_size()), space);
  AMBIT_RETURN_IF_ERROR(AppendOptionalColumn("upserts.groups", part.groups(), rows,
                                             std::array{uint64_t{0}}, extras.groups));
  AMBIT_RETURN_IF_ERROR(AppendOptionalColumn("upserts.phases", part.phases(), rows,
                                             std::array{uint32_t{0}}, extras.phases));
  AMBIT_RETURN_IF_ERROR(
      AppendOptionalColumn("upserts.sights", part.sights(), rows, std::array{0.0}, extras.sights));
  AMBIT_RETURN_IF_ERROR(AppendOptionalColumn("upserts.visible_ranges", part.visible_ranges(), rows,
                                             std::array{0.0}, extras.visible_ranges));
  return AppendOptionalColumn("upserts.bodies", part.bodies(), rows, std::array{std::string()},
                              extras.bodies);
}

// Moves that are all in the `last` part need no copy.
absl::Status AppendMoves(const v1::Moves& part, bool last, int dimensions, core::Moves& out) {
  const bool narrow = !part.ids_u32().empty();
  if (narrow && !part.ids().empty()) {
    return core::FieldError("moves.ids", "is set, and so is moves.ids_u32");
  }
  const bool lends = last && out.ids.empty();
  PartRows rows{.count = static_cast<size_t>(part.ids_size())};
  if (narrow) {
    rows = AppendIds(part.ids_u32(), out.ids.Own());
  } else if (lends) {
    out.ids.Lend({part.ids().data(), rows.count});
  } else {
    rows = AppendIds(part.ids(), out.ids.Own());
  }

  const WireColumn<float>& floats = part.positions_f32();
  if (part.positions().empty() && !floats.empty() && out.positions.empty()) {
    constexpr std::string_view kField = "moves.positions_f32";
    if (!lends) return AppendColumn(kField, floats, rows, dimensions, out.positions_f32.Own());
    out.positions_f32.Lend({floats.data(), static_cast<size_t>(floats.size())});
    return CheckColumnSize(kField, floats.size(), rows.count, dimensions);
  }
  if (rows.count > 0) {
    // One part in double makes them all so.
    out.positions.insert(out.positions.end(), out.positions_f32.begin(), out.positions_f32.end());
    out.positions_f32.clear();
  }
  return AppendColumn("moves.positions", {part.positions(), floats}, rows, dimensions,
                      out.positions);
}

core::Patch DecodePatch(const v1::Patch& patch) {
  return {.ids = ToVector(patch.ids()),
          .radii = ToVector(patch.radii()),
          .tags = ToVector(patch.tags()),
          .clear_tags = ToVector(patch.clear_tags()),
          .set_tags = ToVector(patch.set_tags()),
          .extras = {.velocities = ToVector(patch.velocities()),
                     .orientations = ToVector(patch.orientations()),
                     .bodies = ToVector(patch.bodies()),
                     .groups = ToVector(patch.groups()),
                     .phases = ToVector(patch.phases()),
                     .sights = ToVector(patch.sights()),
                     .visible_ranges = ToVector(patch.visible_ranges())},
          .heights = ToVector(patch.heights())};
}

}  // namespace

absl::Status AppendWrites(const v1::TickRequest& part, const core::Space& space,
                          core::Writes& writes) {
  for (const v1::Body& body : part.bodies()) {
    writes.bodies.push_back({.name = body.name(),
                             .centers = ToVector(body.centers()),
                             .radii = ToVector(body.radii())});
  }
  for (const v1::Track& track : part.tracks()) writes.tracks.push_back(DecodeTrack(track));
  AppendAll(part.removes(), writes.removes);
  AppendAll(part.teleports(), writes.teleports);
  AppendAll(part.remove_bodies(), writes.remove_bodies);
  AppendAll(part.remove_tracks(), writes.remove_tracks);
  AMBIT_RETURN_IF_ERROR(AppendUpserts(part.upserts(), space, writes.upserts));
  for (const v1::Patch& patch : part.patches()) {
    ResolveHeadings(writes.patches.emplace_back(DecodePatch(patch)).extras.orientations, space);
  }
  for (const v1::Placings& placings : part.placings()) {
    writes.placings.push_back(DecodePlacings(placings));
  }
  for (const v1::Trail& trail : part.trails()) {
    writes.trails.push_back({trail.id(), ToVector(trail.points())});
  }
  return AppendMoves(part.moves(), !part.more(), space.dimensions, writes.moves);
}

}  // namespace ambit::server
