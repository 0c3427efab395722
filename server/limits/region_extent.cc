#include "server/limits/region_extent.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "server/limits/limit_table.h"

namespace ambit::server {
namespace {

struct Extent {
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

absl::Status CheckExtent(const char* list, size_t index, const char* field,
                         const core::Region& region, const ServerLimits& limits) {
  const auto [depth, parts] = ExtentOf(region);
  if (depth <= limits.region_depth && parts <= limits.region_parts) return absl::OkStatus();
  return PastLimit(
      absl::StrCat(list, "[", index, "].", field, ": the region"), limits,
      depth > limits.region_depth ? &ServerLimits::region_depth : &ServerLimits::region_parts);
}

bool LeftToTheCore(const ServerLimits& limits) {
  return limits.region_depth >= core::kMaxRegionDepth &&
         limits.region_parts >= core::kMaxRegionParts;
}

}  // namespace

absl::Status CheckExtents(std::span<const core::Query> queries, const ServerLimits& limits) {
  if (LeftToTheCore(limits)) return absl::OkStatus();
  for (size_t i = 0; i < queries.size(); ++i) {
    AMBIT_RETURN_IF_ERROR(CheckExtent("queries", i, "region", queries[i].region, limits));
  }
  return absl::OkStatus();
}

absl::Status CheckExtents(std::span<const core::Watches> watches, const ServerLimits& limits) {
  if (LeftToTheCore(limits)) return absl::OkStatus();
  for (size_t i = 0; i < watches.size(); ++i) {
    const auto& stay = watches[i].stay;
    AMBIT_RETURN_IF_ERROR(CheckExtent("watches", i, "region", watches[i].region, limits));
    AMBIT_RETURN_IF_ERROR(stay ? CheckExtent("watches", i, "stay", *stay, limits)
                               : absl::OkStatus());
  }
  return absl::OkStatus();
}

}  // namespace ambit::server
