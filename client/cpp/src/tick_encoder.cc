#include "client/cpp/src/tick_encoder.h"

#include <algorithm>
#include <random>
#include <utility>

#include "client/cpp/src/limits.h"
#include "grpc/slice.h"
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

  size_t begin;
  size_t end;
};

uint64_t RandomWriter() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64_t>(1)(entropy);
}

}  // namespace

TickEncoder::TickEncoder(std::string world, uint64_t epoch)
    : world_(std::move(world)), epoch_(epoch), writer_(RandomWriter()) {}

EncodedTick TickEncoder::Encode(const TickData& tick) {
  TickOutline outline{.sequence = ++sequence_, .dimensions = tick.dimensions};
  for (const auto& query : tick.queries) outline.questions.push_back(query.questions);

  part_.set_world(world_);
  part_.set_epoch(epoch_);
  part_.set_writer(writer_);
  part_.set_sequence(sequence_);
  if (tick.frame) part_.set_frame(*tick.frame);
  if (tick.time) part_.set_time(*tick.time);

  if (!tick.watermarks.empty()) outline.short_lived = Fold(tick.writes, tick.watermarks, folded_);
  AddWrites(tick.watermarks.empty() ? tick.writes : folded_, tick.dimensions);
  AddQueries(tick);
  return {std::exchange(parts_, {}), std::move(outline)};
}

template <typename Add>
void TickEncoder::AddRows(size_t count, size_t row_bytes, Add add) {
  for (size_t begin = 0; begin < count;) {
    if (part_bytes_ + row_bytes > kRequestPartBytes) EndPart(/*more=*/true);
    const size_t rows = std::min(count - begin, (kRequestPartBytes - part_bytes_) / row_bytes);
    add(Rows{begin, begin + rows});
    part_bytes_ += rows * row_bytes;
    begin += rows;
  }
}

void TickEncoder::AddWrites(const Writes& writes, size_t dimensions) {
  AddRows(writes.removes.size(), kFixedBytes,
          [&](Rows rows) { rows.Copy(writes.removes, part_.mutable_removes()); });

  const Writes::Upserts& upserts = writes.upserts;
  AddRows(upserts.ids.size(), (2 + dimensions) * kFixedBytes + kVarintBytes, [&](Rows rows) {
    v1::Upserts& out = *part_.mutable_upserts();
    rows.Copy(upserts.ids, out.mutable_ids());
    rows.Copy(upserts.positions, out.mutable_positions(), dimensions);
    rows.Copy(upserts.radii, out.mutable_radii());
    rows.Copy(upserts.tags, out.mutable_tags());
  });

  AddRows(writes.radius_patches.ids.size(), 2 * kFixedBytes, [&](Rows rows) {
    v1::Patch& out = *part_.add_patches();
    rows.Copy(writes.radius_patches.ids, out.mutable_ids());
    rows.Copy(writes.radius_patches.radii, out.mutable_radii());
  });
  AddRows(writes.tag_patches.ids.size(), kFixedBytes + 2 * kVarintBytes, [&](Rows rows) {
    v1::Patch& out = *part_.add_patches();
    rows.Copy(writes.tag_patches.ids, out.mutable_ids());
    rows.Copy(writes.tag_patches.clear, out.mutable_clear_tags());
    rows.Copy(writes.tag_patches.set, out.mutable_set_tags());
  });

  const Writes::Moves& moves = writes.moves;
  const size_t real_bytes = moves.doubles.empty() ? sizeof(float) : sizeof(double);
  AddRows(moves.ids.size(), kFixedBytes + dimensions * real_bytes, [&](Rows rows) {
    v1::Moves& out = *part_.mutable_moves();
    rows.Copy(moves.ids, out.mutable_ids());
    rows.Copy(moves.floats, out.mutable_positions_f32(), dimensions);
    rows.Copy(moves.doubles, out.mutable_positions(), dimensions);
  });
}

void TickEncoder::AddQueries(const TickData& tick) {
  std::string_view unsent = tick.query_bytes;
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
  grpc_slice bytes = grpc_slice_malloc(part_.ByteSizeLong() + query_bytes.size());
  uint8_t* end = part_.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(bytes));
  query_bytes.copy(reinterpret_cast<char*>(end), query_bytes.size());
  const grpc::Slice slice(bytes, grpc::Slice::STEAL_REF);
  parts_.emplace_back(&slice, 1);
  v1::ClearForReuse(part_);
  part_bytes_ = 0;
}

}  // namespace ambit::internal
