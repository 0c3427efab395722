#include "server/codec/tick_joiner.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"
#include "proto/wire/reader.h"

namespace ambit::server {
namespace {

// Checks the size of a column of reals, which may have been sent as doubles or as floats.
absl::Status CheckTwins(const char* message, core::Field field, size_t doubles, const char* twin,
                        size_t floats, const core::ColumnUse& use) {
  if (floats > 0 && doubles > 0) {
    return core::FieldError(field.name, absl::StrCat("is set, and so is ", message, ".", twin));
  }
  if (floats > 0) field.name = twin;
  return core::CheckSize(field, doubles + floats, use);
}

}  // namespace

void TickJoiner::Clear() {
  if (tick_has_lists_) SwapLists();
  wire::Clear(request_);
  tick_.writes.Clear();
  tick_.recovery.reset();
  tick_.failed_watches.clear();
}

wire::TickRequest& TickJoiner::BeginPart() {
  request_.more = false;
  wire::Clear(request_.upserts);
  earlier_ids_ = request_.moves.ids.size();
  earlier_doubles_ = request_.moves.positions.size();
  earlier_floats_ = request_.moves.positions_f32.size();
  return request_;
}

absl::Status TickJoiner::EndPart(size_t narrow_ids, int dimensions) {
  AMBIT_RETURN_IF_ERROR(core::Prefixed("upserts.", AppendUpserts(dimensions)));
  AMBIT_RETURN_IF_ERROR(core::Prefixed("moves.", JoinMoves(narrow_ids, dimensions)));
  if (!request_.more) SwapLists();
  return absl::OkStatus();
}

size_t TickJoiner::BytesToJoin(int dimensions) const {
  size_t largest = request_.moves.positions_f32.size() * sizeof(double);
  const auto measure = [&](const core::Field& /*field*/, const auto& column) {
    if constexpr (requires { column.data(); })
      largest = std::max(largest, column.size() * sizeof(*column.data()));
  };
  core::ForEachField(measure, request_);
  core::ForEachField(measure, request_.moves);
  const core::Upserts& upserts = tick_.writes.upserts;
  size_t padding = 0;
  core::ForEachField(
      [&](const core::Field& field, const auto& column) {
        measure(field, column);
        if (column.empty())
          padding += upserts.ids.size() * field.Width(dimensions) * sizeof(*column.data());
      },
      upserts);
  return largest + padding;
}

// A column that only some parts have is padded. One that none has stays empty.
absl::Status TickJoiner::AppendUpserts(int dimensions) {
  using Schema = wire::schema::Upserts;
  wire::Upserts& part = request_.upserts;
  const core::ColumnUse use{.dimensions = dimensions, .ids = part.ids};
  AMBIT_RETURN_IF_ERROR(CheckTwins("upserts", Schema::kPositions, part.positions.size(),
                                   Schema::kPositionsF32.name, part.positions_f32.size(), use));
  AMBIT_RETURN_IF_ERROR(CheckTwins("upserts", Schema::kRadii, part.radii.size(),
                                   Schema::kRadiiF32.name, part.radii_f32.size(), use));
  part.positions.insert(part.positions.end(), part.positions_f32.begin(), part.positions_f32.end());
  part.radii.insert(part.radii.end(), part.radii_f32.begin(), part.radii_f32.end());

  const size_t earlier = tick_.writes.upserts.ids.size();
  const size_t rows = earlier + part.ids.size();
  absl::Status status;
  core::ForEachField(
      [&](const core::Field& field, auto& whole, auto& column) {
        status.Update(core::CheckSize(field, column.size(), use));
        if (!status.ok() || (whole.empty() && column.empty())) return;
        if (earlier == 0) return whole.swap(column);
        core::PadRows(field, earlier, dimensions, whole);
        whole.insert(whole.end(), std::move_iterator(column.begin()),
                     std::move_iterator(column.end()));
        core::PadRows(field, rows, dimensions, whole);
      },
      tick_.writes.upserts, part);
  return status;
}

absl::Status TickJoiner::JoinMoves(size_t narrow_ids, int dimensions) {
  using Schema = wire::schema::Moves;
  const auto ids = std::span(request_.moves.ids).subspan(earlier_ids_);
  std::vector<double>& doubles = request_.moves.positions;
  std::vector<float>& floats = request_.moves.positions_f32.Own();
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(narrow_ids > 0 && narrow_ids < ids.size(), "ids",
                                       "is set, and so is moves.ids_u32"));
  AMBIT_RETURN_IF_ERROR(CheckTwins("moves", Schema::kPositions, doubles.size() - earlier_doubles_,
                                   Schema::kPositionsF32.name, floats.size() - earlier_floats_,
                                   {.dimensions = dimensions, .ids = ids}));
  if (doubles.empty()) return absl::OkStatus();
  // One part in double makes them all so.
  doubles.insert(earlier_floats_ > 0 ? doubles.begin() : doubles.end(), floats.begin(),
                 floats.end());
  floats.clear();
  return absl::OkStatus();
}

void TickJoiner::SwapLists() {
  tick_has_lists_ = !tick_has_lists_;
  core::Writes& writes = tick_.writes;
  std::swap<core::Moves>(request_.moves, writes.moves);
  request_.bodies.swap(writes.bodies);
  request_.tracks.swap(writes.tracks);
  request_.removes.swap(writes.removes);
  request_.patches.swap(writes.patches);
  request_.placings.swap(writes.placings);
  request_.trails.swap(writes.trails);
  request_.level.swap(writes.level);
  request_.teleports.swap(writes.teleports);
  request_.remove_bodies.swap(writes.remove_bodies);
  request_.remove_tracks.swap(writes.remove_tracks);
  request_.drop_watches.swap(tick_.drop_watches);
  request_.watches.swap(tick_.watches);
  request_.queries.swap(tick_.queries);
  if (tick_.recovery) request_.remembered.swap(tick_.recovery->remembered);
}

}  // namespace ambit::server
