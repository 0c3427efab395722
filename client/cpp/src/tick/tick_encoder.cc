#include "client/cpp/src/tick/tick_encoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/random_key.h"
#include "client/cpp/src/tick/encode_track.h"
#include "google/protobuf/io/coded_stream.h"
#include "grpc/slice.h"
#include "proto/narrow_ids.h"
#include "proto/reuse.h"

namespace ambit::internal {
namespace {

constexpr size_t kFixedBytes = 8;
constexpr size_t kVarintBytes = 10;

struct Rows {
  // Appends these rows of a column that has `width` values in each, or is empty.
  template <typename T>
  void Copy(const std::vector<T>& column, google::protobuf::RepeatedField<T>* out,
            size_t width = 1) const {
    if (!column.empty()) out->Add(column.data() + begin * width, column.data() + end * width);
  }

  void Copy(const std::vector<std::string>& column,
            google::protobuf::RepeatedPtrField<std::string>* out) const {
    if (!column.empty()) out->Add(column.data() + begin, column.data() + end);
  }

  size_t begin;
  size_t end;
};

// The most bytes that one of `names` takes on the wire.
size_t NameBytes(const std::vector<std::string>& names) {
  constexpr size_t kTagAndLengthBytes = 3;
  size_t bytes = 0;
  for (const std::string& name : names) bytes = std::max(bytes, kTagAndLengthBytes + name.size());
  return bytes;
}

// The tag and length of a field.
std::string FieldStart(int number, size_t bytes) {
  using google::protobuf::io::CodedOutputStream;
  constexpr uint32_t kLengthDelimited = 2;
  std::array<uint8_t, 2 * kVarintBytes> start{};
  uint8_t* const length =
      CodedOutputStream::WriteTagToArray(number << 3 | kLengthDelimited, start.data());
  return {start.data(), CodedOutputStream::WriteVarint64ToArray(bytes, length)};
}

}  // namespace

TickEncoder::TickEncoder(std::string world, uint64_t epoch, std::optional<double> grace)
    : world_(std::move(world)), epoch_(epoch), grace_(grace), writer_(RandomKey()) {}

TickOutline TickEncoder::Skip(const TickData& tick) {
  TickOutline outline{.sequence = ++sequence_, .dimensions = tick.dimensions};
  outline.queries = tick.queries;
  if (!tick.watermarks.empty()) outline.short_lived = Fold(tick.writes, tick.watermarks, folded_);
  return outline;
}

EncodedTick TickEncoder::Encode(const TickData& tick, WatchRequest watches) {
  TickOutline outline = Skip(tick);
  AddHeading();
  if (tick.frame) part_.set_frame(*tick.frame);
  if (tick.time) part_.set_time(*tick.time);
  AddWrites(LastWrites(tick), tick.dimensions);
  AddWatches(std::move(watches));
  AddQueries(tick);
  return {.parts = std::exchange(parts_, {}),
          .outline = std::move(outline),
          .recovers = recovery_.has_value(),
          .openings = openings_};
}

void TickEncoder::Recover(uint64_t instance, uint64_t epoch, uint64_t attempt) {
  epoch_ = epoch;
  recovery_.emplace().set_instance(instance);
  recovery_->set_attempt(attempt);
}

EncodedTick TickEncoder::EncodeOpening(const Writes& writes, size_t dimensions, bool whole,
                                       std::span<const EntityId> new_ids, WatchRequest watches) {
  ++openings_;
  AddHeading();
  v1::Recovery& recovery = *part_.mutable_recovery();
  recovery.set_kind(whole ? v1::Recovery::KIND_RESTORE : v1::Recovery::KIND_CATCH_UP);
  recovery.mutable_new_ids()->Add(new_ids.begin(), new_ids.end());
  AddWrites(writes, dimensions);
  AddWatches(std::move(watches));
  EndPart(/*more=*/false);
  return {.parts = std::exchange(parts_, {}), .recovers = true, .openings = openings_};
}

void TickEncoder::AddHeading() {
  part_.set_world(world_);
  part_.set_epoch(epoch_);
  part_.set_writer(writer_);
  part_.set_sequence(last_on_wire());
  part_.set_narrow_ids(true);
  if (grace_) part_.set_grace(*grace_);
  if (recovery_) *part_.mutable_recovery() = *recovery_;
}

template <typename Add>
void TickEncoder::AddRows(size_t count, size_t row_bytes, Add add) {
  for (size_t begin = 0; begin < count;) {
    if (part_bytes_ > 0 && part_bytes_ + row_bytes > kRequestPartBytes) EndPart(/*more=*/true);
    const size_t rows =
        std::clamp<size_t>((kRequestPartBytes - part_bytes_) / row_bytes, 1, count - begin);
    add(Rows{begin, begin + rows});
    part_bytes_ += rows * row_bytes;
    begin += rows;
  }
}

void TickEncoder::AddWrites(const Writes& writes, size_t dimensions) {
  AddBodies(writes);
  AddTracks(writes);
  AddRows(writes.removes.size(), kFixedBytes,
          [&](Rows rows) { rows.Copy(writes.removes, part_.mutable_removes()); });
  AddUpserts(writes.upserts, dimensions);
  AddPatches(writes, dimensions);
  AddPlacings(writes);
  for (const Writes::Trail& trail : writes.trails) {
    AddRows(1, trail.points.size() * kFixedBytes + 2 * kVarintBytes, [&](Rows) {
      v1::Trail& out = *part_.add_trails();
      out.set_id(trail.id);
      out.mutable_points()->Add(trail.points.begin(), trail.points.end());
    });
  }
  AddMoves(writes.moves, dimensions);
  AddRows(writes.teleports.size(), kFixedBytes,
          [&](Rows rows) { rows.Copy(writes.teleports, part_.mutable_teleports()); });
}

void TickEncoder::AddBodies(const Writes& writes) {
  for (const Body& body : writes.bodies) {
    const size_t bytes = body.name.size() + (body.centers.size() + body.radii.size()) * kFixedBytes;
    AddRows(1, bytes + 2 * kVarintBytes, [&](Rows) { EncodeBody(body, *part_.add_bodies()); });
  }
  AddRows(writes.remove_bodies.size(), NameBytes(writes.remove_bodies),
          [&](Rows rows) { rows.Copy(writes.remove_bodies, part_.mutable_remove_bodies()); });
}

void TickEncoder::AddTracks(const Writes& writes) {
  for (const Track& track : writes.tracks) {
    v1::Track message;
    EncodeTrack(track, message);
    AddRows(1, message.ByteSizeLong() + kVarintBytes,
            [&](Rows) { *part_.add_tracks() = std::move(message); });
  }
  AddRows(writes.remove_tracks.size(), NameBytes(writes.remove_tracks),
          [&](Rows rows) { rows.Copy(writes.remove_tracks, part_.mutable_remove_tracks()); });
}

void TickEncoder::AddUpserts(const Writes::Upserts& upserts, size_t dimensions) {
  if (upserts.ids.empty()) return;
  const size_t fixed_values = 2 + dimensions + (upserts.velocities.empty() ? 0 : dimensions) +
                              (upserts.orientations.empty() ? 0 : 4);
  const size_t other_values = 1 + (upserts.groups.size() + upserts.phases.size() +
                                   upserts.sights.size() + upserts.visible_ranges.size()) /
                                      upserts.ids.size();
  const size_t row_bytes =
      fixed_values * kFixedBytes + other_values * kVarintBytes + NameBytes(upserts.bodies);
  // A column that is left out costs the server no memory.
  const bool has_radii = !IsZero(upserts.radii);
  const bool has_tags = std::ranges::any_of(upserts.tags, [](uint64_t tags) { return tags != 0; });
  AddRows(upserts.ids.size(), row_bytes, [&](Rows rows) {
    v1::Upserts& out = *part_.mutable_upserts();
    rows.Copy(upserts.ids, out.mutable_ids());
    rows.Copy(upserts.positions, out.mutable_positions(), dimensions);
    if (has_radii) rows.Copy(upserts.radii, out.mutable_radii());
    if (has_tags) rows.Copy(upserts.tags, out.mutable_tags());
    rows.Copy(upserts.velocities, out.mutable_velocities(), dimensions);
    rows.Copy(upserts.orientations, out.mutable_orientations(), 4);
    rows.Copy(upserts.bodies, out.mutable_bodies());
    rows.Copy(upserts.groups, out.mutable_groups());
    rows.Copy(upserts.phases, out.mutable_phases());
    rows.Copy(upserts.sights, out.mutable_sights());
    rows.Copy(upserts.visible_ranges, out.mutable_visible_ranges());
  });
}

void TickEncoder::AddPatches(const Writes& writes, size_t dimensions) {
  const auto add = [this](const auto& patches, size_t width, auto field) {
    AddRows(patches.ids.size(), kFixedBytes + width * kVarintBytes, [&](Rows rows) {
      v1::Patch& out = *part_.add_patches();
      rows.Copy(patches.ids, out.mutable_ids());
      rows.Copy(patches.values, (out.*field)(), width);
    });
  };
  add(writes.radius_patches, 1, &v1::Patch::mutable_radii);
  add(writes.velocity_patches, dimensions, &v1::Patch::mutable_velocities);
  add(writes.orientation_patches, 4, &v1::Patch::mutable_orientations);
  add(writes.group_patches, 1, &v1::Patch::mutable_groups);
  add(writes.phase_patches, 1, &v1::Patch::mutable_phases);
  add(writes.sight_patches, 1, &v1::Patch::mutable_sights);
  add(writes.visible_range_patches, 1, &v1::Patch::mutable_visible_ranges);
  add(writes.height_patches, dimensions, &v1::Patch::mutable_heights);
  const Writes::Patches<std::string>& bodies = writes.body_patches;
  AddRows(bodies.ids.size(), kFixedBytes + NameBytes(bodies.values), [&](Rows rows) {
    v1::Patch& out = *part_.add_patches();
    rows.Copy(bodies.ids, out.mutable_ids());
    rows.Copy(bodies.values, out.mutable_bodies());
  });
  AddRows(writes.tag_patches.ids.size(), kFixedBytes + 2 * kVarintBytes, [&](Rows rows) {
    v1::Patch& out = *part_.add_patches();
    rows.Copy(writes.tag_patches.ids, out.mutable_ids());
    rows.Copy(writes.tag_patches.clear, out.mutable_clear_tags());
    rows.Copy(writes.tag_patches.set, out.mutable_set_tags());
  });
}

void TickEncoder::AddPlacings(const Writes& writes) {
  for (const std::vector<size_t>& group : GroupByForm(writes.placings)) {
    // Room for the track's name.
    AddRows(1, kMaxNameBytes + kVarintBytes, [](Rows) {});
    AddRows(group.size(), 3 * kFixedBytes, [&](Rows rows) {
      EncodePlacings(writes, std::span(group).subspan(rows.begin, rows.end - rows.begin),
                     *part_.add_placings());
    });
  }
}

void TickEncoder::AddMoves(const Writes::Moves& moves, size_t dimensions) {
  const size_t real_bytes = moves.doubles.empty() ? sizeof(float) : sizeof(double);
  AddRows(moves.ids.size(), kFixedBytes + dimensions * real_bytes, [&](Rows rows) {
    v1::Moves& out = *part_.mutable_moves();
    const auto ids = std::span(moves.ids).subspan(rows.begin, rows.end - rows.begin);
    if (!v1::AddNarrowIds(ids, *out.mutable_ids_u32())) {
      rows.Copy(moves.ids, out.mutable_ids());
    }
    const auto bytes_of = [&](const auto& reals) {
      return std::as_bytes(
          std::span(reals).subspan(rows.begin * dimensions, ids.size() * dimensions));
    };
    positions_ = moves.doubles.empty()
                     ? Positions{v1::Moves::kPositionsF32FieldNumber, bytes_of(moves.floats)}
                     : Positions{v1::Moves::kPositionsFieldNumber, bytes_of(moves.doubles)};
  });
}

void TickEncoder::AddWatches(WatchRequest watches) {
  AddRows(watches.drops.size(), kFixedBytes,
          [&](Rows rows) { rows.Copy(watches.drops, part_.mutable_drop_watches()); });
  for (const core::Watches& set : watches.sets) {
    wire::Writer bytes;
    bytes.PutFields(set);
    AddRows(1, bytes.size() + kVarintBytes,
            [&](Rows) { part_.add_watches()->ParseFromArray(bytes.view().data(), bytes.size()); });
  }
}

void TickEncoder::AddQueries(const TickData& tick) {
  std::string_view unsent = tick.query_bytes.view();
  size_t taken = 0;
  for (const auto& query : tick.queries) {
    if (part_bytes_ + taken >= kRequestPartBytes) {
      EndPart(/*more=*/true, unsent.substr(0, taken));
      unsent.remove_prefix(std::exchange(taken, 0));
    }
    taken += query.bytes;
  }
  EndPart(/*more=*/false, unsent);
}

void TickEncoder::EndPart(bool more, std::string_view query_bytes) {
  part_.set_more(more);
  const Positions positions = std::exchange(positions_, {});
  std::string start;
  if (!positions.bytes.empty()) {
    // A message that comes twice is merged, so the positions can follow as moves of their own.
    const std::string inner = FieldStart(positions.field, positions.bytes.size());
    start = FieldStart(v1::TickRequest::kMovesFieldNumber, inner.size() + positions.bytes.size()) +
            inner;
  }
  grpc_slice bytes = grpc_slice_malloc(part_.ByteSizeLong() + start.size() +
                                       positions.bytes.size() + query_bytes.size());
  uint8_t* end = part_.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(bytes));
  end = std::ranges::copy(start, end).out;
  static_assert(std::endian::native == std::endian::little);
  end = std::copy_n(reinterpret_cast<const uint8_t*>(positions.bytes.data()),
                    positions.bytes.size(), end);
  query_bytes.copy(reinterpret_cast<char*>(end), query_bytes.size());
  const grpc::Slice slice(bytes, grpc::Slice::STEAL_REF);
  parts_.emplace_back(&slice, 1);
  v1::ClearForReuse(part_);
  part_bytes_ = 0;
}

}  // namespace ambit::internal
