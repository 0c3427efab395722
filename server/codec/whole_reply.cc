#include "server/codec/whole_reply.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/world/snapshot.h"
#include "server/codec/reply_parts.h"
#include "server/limits/limits.h"

namespace ambit::server {
namespace {

using IdColumn = std::span<const core::EntityId>;

// `later` are the columns that apply after the upserts.
size_t CountUnknown(core::World& world, const core::Writes& writes,
                    std::span<const IdColumn> later) {
  const core::World::View view = world.Read();
  const auto existed = [&view](core::EntityId id) { return view->FindRow(id) != core::kNone; };
  size_t unknown = 0;
  absl::flat_hash_set<core::EntityId> removed;
  for (const core::EntityId id : writes.removes) {
    if (!existed(id) || !removed.insert(id).second) ++unknown;
  }
  const absl::flat_hash_set<core::EntityId> upserted(writes.upserts.ids.begin(),
                                                     writes.upserts.ids.end());
  for (const IdColumn ids : later) {
    unknown += std::ranges::count_if(ids, [&](core::EntityId id) {
      return !upserted.contains(id) && (!existed(id) || removed.contains(id));
    });
  }
  return unknown;
}

}  // namespace

absl::Status CheckReplyFits(core::World& world, const core::Tick& tick) {
  constexpr size_t kHeadingBytes = 128;
  const size_t others = kHeadingBytes + tick.queries.size() * kBareErrorBytes;
  if (others > kMaxReplyBytes) {
    return absl::ResourceExhaustedError("queries: they would take the reply to 4 MiB; use Tick");
  }
  const size_t most = (kMaxReplyBytes - others) / kFixedBytes;

  const core::Writes& writes = tick.writes;
  std::vector<IdColumn> later = {writes.moves.ids};
  for (const core::Patch& patch : writes.patches) later.emplace_back(patch.ids);
  for (const core::Placings& placings : writes.placings) later.emplace_back(placings.ids);
  size_t named = writes.removes.size();
  for (const IdColumn ids : later) named += ids.size();
  if (named <= most || CountUnknown(world, writes, later) <= most) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "tick: its unknown ids would take the reply to 4 MiB; use Tick");
}

}  // namespace ambit::server
