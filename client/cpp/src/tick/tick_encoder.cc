#include "client/cpp/src/tick/tick_encoder.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "client/cpp/src/random_key.h"

namespace ambit::internal {
namespace {

using Request = wire::schema::TickRequest;

// The most bytes that one of a column's values takes on the wire.
template <typename T>
size_t ValueBytes(const core::Field& field, const std::vector<T>& column) {
  if constexpr (core::Number<T>) {
    return field.encoding == core::Encoding::kVarint ? 10 : sizeof(T);
  } else {
    constexpr size_t kTagAndLengthBytes = 4;
    size_t longest = 0;
    for (const std::string& name : column) longest = std::max(longest, name.size());
    return kTagAndLengthBytes + longest;
  }
}

// Puts ids as `ids_u32` if they all fit.
void PutMovedIds(std::span<const EntityId> ids, wire::Writer& out) {
  if (ids.front() <= UINT32_MAX) {
    const size_t before = out.size();
    const size_t start = out.Open(wire::schema::Moves::kIdsU32);
    out.Reserve(ids.size() * sizeof(uint32_t));
    char* const narrow = out.spare().data();
    uint64_t bits = 0;
#pragma omp simd reduction(| : bits)
    for (size_t i = 0; i < ids.size(); ++i) {
      const auto low = static_cast<uint32_t>(ids[i]);
      std::memcpy(narrow + i * sizeof(low), &low, sizeof(low));
      bits |= ids[i];
    }
    out.Advance(ids.size() * sizeof(uint32_t));
    if (bits <= UINT32_MAX) return out.Close(start);
    out.Truncate(before);
  }
  out.Put(wire::schema::Moves::kIds, ids);
}

}  // namespace

TickEncoder::TickEncoder(std::string world, uint64_t epoch, std::optional<double> grace)
    : world_(std::move(world)), epoch_(epoch), grace_(grace), writer_(RandomKey()) {}

TickOutline TickEncoder::Skip(const TickData& tick) {
  TickOutline outline{.sequence = ++sequence_, .dimensions = tick.dimensions};
  outline.queries = tick.queries;
  for (const QueryBatches::Batch& batch : tick.batches.all()) {
    const std::span<const uint32_t> tickets = batch.tickets();
    outline.queries[batch.first()].questions = tickets.size();
    outline.queries[batch.first()].joined = true;
    outline.joined_tickets.insert(outline.joined_tickets.end(), tickets.begin(), tickets.end());
  }
  if (!tick.watermarks.empty())
    outline.short_lived = Fold(tick.writes, tick.watermarks, tick.dimensions, folded_);
  return outline;
}

EncodedTick TickEncoder::Encode(const TickData& tick, const WatchRequest& watches,
                                SharedRoute route) {
  TickOutline outline = Skip(tick);
  part_ = wire::Writer(std::move(route.lender));
  send_ahead_ = std::move(route.send_ahead);
  sent_ahead_ = false;
  AddHeading(recovery_, tick.frame, tick.time);
  AddChanges(LastWrites(tick), watches);
  AddQueries(tick);
  return {.parts = TakeParts(),
          .outline = std::move(outline),
          .recovers = recovery_.has_value(),
          .openings = openings_,
          .begun = sent_ahead_};
}

void TickEncoder::Recover(uint64_t instance, uint64_t epoch, uint64_t attempt) {
  epoch_ = epoch;
  const uint64_t heard = recovery_ && recovery_->instance == instance ? recovery_->heard : 0;
  recovery_ = {.instance = instance, .attempt = attempt, .keeps = true, .heard = heard};
}

EncodedTick TickEncoder::EncodeAside(uint64_t instance) {
  wire::Recovery recovery =
      recovery_.value_or(wire::Recovery{.instance = instance, .keeps = true, .heard = UINT64_MAX});
  recovery.aside = true;
  AddHeading(std::move(recovery));
  return {.parts = TakeParts(), .recovers = true};
}

EncodedTick TickEncoder::EncodeOpening(wire::Recovery how, const Writes& writes,
                                       const std::vector<core::Remembered>& remembered,
                                       const WatchRequest& watches) {
  ++openings_;
  how.instance = recovery_->instance;
  how.attempt = recovery_->attempt;
  how.keeps = recovery_->keeps;
  how.heard = recovery_->heard;
  AddHeading(std::move(how));
  // The server reads the parts after the first by the limits of a restore.
  EndPart();
  AddList(Request::kRemembered, remembered);
  AddChanges(writes, watches);
  return {.parts = TakeParts(), .recovers = true, .openings = openings_};
}

void TickEncoder::AddHeading(std::optional<wire::Recovery> recovery, std::optional<uint64_t> frame,
                             std::optional<double> time) {
  part_.PutFields(wire::TickRequest{.world = world_,
                                    .epoch = epoch_,
                                    .writer = writer_,
                                    .sequence = last_on_wire(),
                                    .frame = frame,
                                    .time = time,
                                    .grace = recovery && recovery->aside ? std::nullopt : grace_,
                                    .recovery = std::move(recovery),
                                    .narrow_ids = true});
}

void TickEncoder::AddRows(size_t rows, size_t row_bytes, auto add, size_t part_bytes) {
  constexpr size_t kFramingBytes = 512;
  for (size_t begin = 0; begin < rows;) {
    if (begin > 0 || part_.size() + row_bytes > part_bytes) EndPart();
    const size_t count = std::min((part_bytes - part_.size()) / row_bytes, rows - begin);
    part_.Reserve(count * row_bytes + kFramingBytes);
    add(begin, count);
    begin += count;
  }
}

template <typename T>
void TickEncoder::AddList(const core::Field& field, const std::vector<T>& list) {
  const auto add = [&](size_t begin, size_t count) {
    part_.Put(field, std::span(list).subspan(begin, count));
  };
  if constexpr (core::Message<T>) {
    // A message travels whole, however large.
    for (size_t i = 0; i < list.size(); ++i) AddRows(1, 1, [&](size_t, size_t) { add(i, 1); });
  } else {
    AddRows(list.size(), ValueBytes(field, list), add);
  }
}

void TickEncoder::AddTable(const core::Field& field, const auto& table, size_t part_bytes) {
  const size_t rows = table.ids.size();
  if (rows == 0) return;
  size_t row_bytes = 0;
  const auto measure = [&](const core::Field& each, const auto& column) {
    row_bytes += column.size() / rows * ValueBytes(each, column);
  };
  core::ForEachField(measure, table);
  AddRows(
      rows, row_bytes,
      [&](size_t begin, size_t count) {
        const size_t start = part_.Open(field);
        const auto put = [&](const core::Field& each, const auto& column) {
          if (&each == &core::schema::Moves::kIds)
            return PutMovedIds({&table.ids[begin], count}, part_);
          const size_t width = column.size() / rows;
          part_.Put(each, std::span(column).subspan(begin * width, count * width));
        };
        core::ForEachField(put, table);
        part_.Close(start);
      },
      part_bytes);
}

void TickEncoder::AddChanges(const Writes& writes, const WatchRequest& watches) {
  AddList(Request::kBodies, writes.bodies);
  AddList(Request::kRemoveBodies, writes.remove_bodies);
  AddList(Request::kTracks, writes.tracks);
  AddList(Request::kRemoveTracks, writes.remove_tracks);
  AddList(Request::kLevel, writes.level);
  AddList(Request::kRemoves, writes.removes);
  AddTable(Request::kUpserts, writes.upserts);
  for (const core::Patch& patch : writes.patches) AddTable(Request::kPatches, patch);
  for (const std::vector<size_t>& group : GroupByForm(writes.placings)) {
    AddRows(group.size(), sizeof(EntityId) + 2 * sizeof(double), [&](size_t begin, size_t count) {
      part_.Put(Request::kPlacings, GatherPlacings(writes, std::span(group).subspan(begin, count)));
    });
  }
  AddList(Request::kTrails, writes.trails);
  AddList(Request::kTeleports, writes.teleports);
  AddList(Request::kDropWatches, watches.drops);
  AddList(Request::kWatches, watches.sets);
  // The moves come last, so that growing the part never copies them again.
  AddTable(Request::kMoves, writes.moves, send_ahead_ ? kSharedPartBytes : kRequestPartBytes);
}

void TickEncoder::AddQueries(const TickData& tick) {
  std::string_view unsent = tick.query_bytes.view();
  std::span<const QueryBatches::Batch> batches = tick.batches.all();
  for (size_t i = 0; i < tick.queries.size(); ++i) {
    if (part_.size() >= kRequestPartBytes) EndPart();
    const bool begins_batch = !batches.empty() && batches.front().first() == i;
    if (begins_batch && batches.front().tickets().size() > 1) {
      batches.front().MakeTemplate(joined_);
      part_.Put(Request::kQueries, joined_);
    } else {
      part_.PutRaw(unsent.substr(0, tick.queries[i].bytes));
    }
    unsent.remove_prefix(tick.queries[i].bytes);
    if (begins_batch) batches = batches.subspan(1);
  }
}

void TickEncoder::EndPart() {
  part_.Put(Request::kMore, true);
  if (send_ahead_ && parts_.empty() && send_ahead_(part_)) {
    sent_ahead_ = true;
  } else {
    parts_.push_back(std::move(part_));
  }
}

std::vector<wire::Writer> TickEncoder::TakeParts() {
  send_ahead_ = nullptr;
  parts_.push_back(std::exchange(part_, {}));
  return std::exchange(parts_, {});
}

}  // namespace ambit::internal
