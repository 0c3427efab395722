#include "server/codec/decode_tick.h"

#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "server/codec/columns.h"
#include "server/codec/decode_query.h"
#include "server/codec/decode_region.h"
#include "server/codec/decode_watches.h"
#include "server/codec/decode_writes.h"
#include "server/limits/limit_table.h"

namespace ambit::server {
namespace {

// No SDK can check an expression, and a person may have typed it. So in the next two, a mistake in
// what has one fails that alone, and the rest of the tick applies.

absl::Status AppendQuery(const v1::Query& wire, const core::Space& space, core::Tick& tick) {
  core::Query& query = tick.queries.emplace_back();
  absl::Status status = DecodeQuery(wire, space, query);
  if (!HasExpression(wire.region()) && !HasExpression(wire.fit().shape())) return status;
  if (status.ok()) status = core::CheckQuery(query, space.dimensions);
  if (!status.ok()) query = {.mistake = std::move(status)};
  return absl::OkStatus();
}

absl::Status AppendTemplate(const v1::Watches& wire, const core::Space& space, core::Tick& tick) {
  core::Watches& watches = tick.watches.emplace_back();
  absl::Status status = DecodeWatches(wire, space, watches);
  if (!HasExpression(wire.region()) && !HasExpression(wire.stay())) return status;
  if (status.ok())
    status = core::CheckTemplate(watches, space.dimensions, {.listed_ids = SIZE_MAX});
  if (status.ok()) return status;
  tick.drop_watches.insert(tick.drop_watches.end(), watches.keys.begin(), watches.keys.end());
  tick.failed_watches.push_back({std::move(status), std::move(watches.keys)});
  watches = {};  // It keeps its place, so that later ones keep their indexes.
  return absl::OkStatus();
}

// A key that another of the tick's templates sets has not failed.
void ForgetOverriddenFailures(core::Tick& tick) {
  if (tick.failed_watches.empty()) return;
  absl::flat_hash_set<core::WatchKey> set;
  for (const core::Watches& watches : tick.watches)
    set.insert(watches.keys.begin(), watches.keys.end());
  for (core::WatchFailure& failure : tick.failed_watches) {
    std::erase_if(failure.keys, [&](core::WatchKey key) { return set.contains(key); });
  }
}

}  // namespace

void BeginTick(const v1::TickRequest& first, core::Tick& tick) {
  tick.stamp = {.writer = first.writer(), .sequence = first.sequence()};
  tick.writes.Clear();
  tick.writes.clock = {.frame = first.has_frame() ? std::optional(first.frame()) : std::nullopt,
                       .time = first.has_time() ? std::optional(first.time()) : std::nullopt};
  tick.grace = first.has_grace() ? std::optional(first.grace()) : std::nullopt;
  tick.recovery.reset();
  tick.queries.clear();
  tick.drop_watches.clear();
  tick.watches.clear();
  tick.failed_watches.clear();
}

absl::Status AppendToTick(const v1::TickRequest& part, const core::Space& space,
                          const ServerLimits& limits, core::Tick& tick) {
  for (const auto& [field, count] :
       {std::pair("queries", tick.queries.size() + part.queries_size()),
        std::pair("patches", tick.writes.patches.size() + part.patches_size()),
        std::pair("bodies", tick.writes.bodies.size() + part.bodies_size()),
        std::pair("tracks", tick.writes.tracks.size() + part.tracks_size()),
        std::pair("placings", tick.writes.placings.size() + part.placings_size()),
        std::pair("trails", tick.writes.trails.size() + part.trails_size()),
        std::pair("watches", tick.watches.size() + part.watches_size())}) {
    if (count > limits.messages) {
      return PastLimit(absl::StrCat(field, ": the tick"), limits, &ServerLimits::messages);
    }
  }
  AMBIT_RETURN_IF_ERROR(AppendWrites(part, space, tick.writes));
  AppendAll(part.drop_watches(), tick.drop_watches);
  for (const v1::Watches& watches : part.watches()) {
    const absl::Status status = AppendTemplate(watches, space, tick);
    if (!status.ok())
      return core::Prefixed(absl::StrCat("watches[", tick.watches.size() - 1, "]."), status);
  }
  for (const v1::Query& query : part.queries()) {
    const absl::Status status = AppendQuery(query, space, tick);
    if (!status.ok()) {
      return core::Prefixed(absl::StrCat("queries[", tick.queries.size() - 1, "]."), status);
    }
  }
  if (!part.more()) ForgetOverriddenFailures(tick);
  return absl::OkStatus();
}

}  // namespace ambit::server
