#include "server/codec/resolve.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/body/rotation.h"
#include "core/expression/expression.h"
#include "core/schema/checks.h"
#include "proto/wire/reader.h"
#include "server/limits/limit_table.h"

namespace ambit::server {
namespace {

// Replaces each heading among a message's orientations by its turn about the world's up. Only the
// server is sure to know which way that is. proto/ambit/v1/ambit.proto has the form of a heading.
template <typename T>
void ResolveHeadings(T& message, const core::Space& space) {
  constexpr double kMark = 0x1p-100;
  const auto resolve = [&]<typename Member>(const core::Field& field, Member&& column) {
    if constexpr (std::is_same_v<Member, std::vector<double>&>) {
      for (size_t i = 0; field.holds == core::Holds::kOrientation && i + 4 <= column.size();
           i += 4) {
        double* const wxyz = &column[i];
        // A game that normalises the four values changes the mark by a rounding.
        if (wxyz[1] != wxyz[2] || !(std::abs(wxyz[1] / kMark - 1) < core::kFloatRounding)) continue;
        std::ranges::copy(core::TurnAboutUp(wxyz[0], wxyz[3], space), wxyz);
      }
    }
  };
  if constexpr (core::Message<T>) core::ForEachField(resolve, message);
}

void ResolveLevel(std::span<core::LevelEdit> edits, const core::Space& space) {
  for (core::LevelEdit& edit : edits) {
    ResolveHeadings(edit.upserts, space);
    ResolveHeadings(edit.patch, space);
  }
}

struct Extent {
  bool RefusedByCore() const {
    return depth > core::kMaxRegionDepth || parts > core::kMaxRegionParts;
  }

  size_t depth = 1;
  size_t parts = 1;
};

Extent ExtentOf(const core::Region& region) {
  Extent extent;
  for (const core::Region& operand : core::OperandsOf(region)) {
    const Extent inner = ExtentOf(operand);
    extent = {std::max(extent.depth, inner.depth + 1), extent.parts + inner.parts};
  }
  return extent;
}

// The flags' limits on a region may be lower than the core's own.
absl::Status CheckExtent(const char* field, const core::Region& region,
                         const ServerLimits& limits) {
  const Extent extent = ExtentOf(region);
  const bool deep = extent.depth > limits.region_depth;
  if (extent.RefusedByCore() || (!deep && extent.parts <= limits.region_parts)) {
    return absl::OkStatus();
  }
  return PastLimit(absl::StrCat(field, ": the region"), limits,
                   deep ? &ServerLimits::region_depth : &ServerLimits::region_parts);
}

absl::Status CheckExtents(const core::Watches& watches, const ServerLimits& limits) {
  AMBIT_RETURN_IF_ERROR(CheckExtent("region", watches.region, limits));
  return watches.stay ? CheckExtent("stay", *watches.stay, limits) : absl::OkStatus();
}

// An error continues the path of the field that holds `region`: ".all_of[1].expression: ...".
absl::Status ResolveParts(core::Region& region, const core::Space& space) {
  if (const auto* expression = std::get_if<core::Expression>(&region.part)) {
    absl::StatusOr<core::Region> parsed = core::ParseExpression(expression->text, space);
    if (!parsed.ok()) return core::Prefixed(".expression: ", parsed.status());
    region = *std::move(parsed);
    return absl::OkStatus();
  }
  std::visit([&](auto& part) { ResolveHeadings(part, space); }, region.part);
  const std::span<core::Region> operands = core::OperandsOf(region);
  for (size_t i = 0; i < operands.size(); ++i) {
    const absl::Status status = ResolveParts(operands[i], space);
    if (status.ok()) continue;
    return core::Prefixed(absl::StrCat(".", core::KindOf(region), core::PathTo(region, i)), status);
  }
  return absl::OkStatus();
}

// Resolves the regions of one query or template.
struct RegionResolver {
  void Resolve(const char* field, core::Region& region) {
    has_expression = has_expression || core::CountOf<core::Expression>(region) > 0;
    if (!mistake.ok() || ExtentOf(region).RefusedByCore()) return;
    mistake = core::Prefixed(field, ResolveParts(region, space));
  }

  void Resolve(core::Watches& watches) {
    Resolve("region", watches.region);
    if (watches.stay) Resolve("stay", *watches.stay);
  }

  const core::Space& space;
  bool has_expression = false;
  absl::Status mistake;
};

void ResolveQuery(core::Query& query, const core::Space& space) {
  if (query.questions == wire::kQuestionsNotGiven) {
    query.questions = std::max<size_t>(query.anchors.size(), 1);
  }
  const auto* none = std::get_if<core::NoKind>(&query.region.part);
  if (none != nullptr && !none->given && (query.collides() || query.races())) query.region = {};
  query.narrow_ids = true;
  std::visit([&](auto& question) { ResolveHeadings(question, space); }, query.collision);

  RegionResolver regions{space};
  auto* fit = std::get_if<core::Fit>(&query.collision);
  if (fit != nullptr && fit->shape) regions.Resolve("fit.shape", *fit->shape);
  regions.Resolve("region", query.region);
  if (!regions.has_expression) return;
  if (regions.mistake.ok()) regions.mistake = core::CheckQuery(query, space.dimensions);
  if (!regions.mistake.ok()) query = {.mistake = std::move(regions.mistake)};
}

void ResolveTemplate(core::Watches& watches, const core::Space& space, const ServerLimits& limits,
                     core::Tick& tick) {
  RegionResolver regions{space};
  regions.Resolve(watches);
  if (tick.recovery && tick.recovery->kind != core::Recovery::Kind::kOrdinary) {
    regions.mistake.Update(CheckExtents(watches, limits));
    if (regions.mistake.ok()) {
      regions.mistake =
          core::CheckTemplate(watches, space.dimensions, {.listed_ids = limits.listed_ids});
    }
  } else if (regions.has_expression && regions.mistake.ok()) {
    regions.mistake = core::CheckTemplate(watches, space.dimensions, {.listed_ids = SIZE_MAX});
  }
  if (regions.mistake.ok()) return;
  tick.drop_watches.insert(tick.drop_watches.end(), watches.keys.begin(), watches.keys.end());
  tick.failed_watches.push_back({std::move(regions.mistake), std::move(watches.keys)});
  watches = {};  // It keeps its place, so that later ones keep their indexes.
}

// A key that another of the tick's templates sets has not failed.
void ForgetOverriddenFailures(core::Tick& tick) {
  if (tick.failed_watches.empty()) return;
  absl::flat_hash_set<core::WatchKey> set;
  for (const core::Watches& each : tick.watches) set.insert(each.keys.begin(), each.keys.end());
  for (core::WatchFailure& failure : tick.failed_watches) {
    std::erase_if(failure.keys, [&](core::WatchKey key) { return set.contains(key); });
  }
}

}  // namespace

absl::Status ResolveTick(core::Tick& tick, const core::Space& space, const ServerLimits& limits) {
  ResolveHeadings(tick.writes.upserts, space);
  for (core::Patch& patch : tick.writes.patches) ResolveHeadings(patch, space);
  ResolveLevel(tick.writes.level, space);
  for (size_t i = 0; tick.recovery && i < tick.recovery->remembered.size(); ++i) {
    ResolveLevel(tick.recovery->remembered[i].level, space);
  }
  AMBIT_RETURN_IF_ERROR(
      core::CheckEach("queries", std::span(tick.queries), [&](core::Query& query) {
        ResolveQuery(query, space);
        return CheckExtent("region", query.region, limits);
      }));
  for (core::Watches& watches : tick.watches) ResolveTemplate(watches, space, limits, tick);
  ForgetOverriddenFailures(tick);
  return core::CheckEach("watches", tick.watches,
                         [&](const core::Watches& each) { return CheckExtents(each, limits); });
}

absl::Status ResolveWatches(std::span<core::Watches> watches, const core::Space& space,
                            const ServerLimits& limits) {
  return core::CheckEach("watches", watches, [&](core::Watches& each) {
    RegionResolver regions{space};
    regions.Resolve(each);
    return regions.mistake.ok() ? CheckExtents(each, limits) : regions.mistake;
  });
}

}  // namespace ambit::server
