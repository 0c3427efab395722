// Watches as plain values. proto/ambit/v1/watch.proto states what each member means.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/base/limits.h"
#include "core/region/region.h"

namespace ambit::core {

using WatchKey = uint64_t;

// Watches made from one template.
struct Watches {
  std::vector<WatchKey> keys;
  Region region;
  std::vector<EntityId> anchors;  // One per watch, or empty.
  bool include_anchor = false;
  std::vector<double> leave_margin;
  std::optional<Region> stay;
  std::vector<uint32_t> cap;
  std::vector<double> bands;
  std::vector<double> distance_from;
  IdLists always;
  IdLists members;
  std::vector<uint32_t> member_bands;
};

// Each checks sizes and values. An error starts with the field, such as "cap" or "watches[2].cap".
absl::Status CheckTemplate(const Watches& watches, int dimensions, const Limits& limits);
absl::Status CheckWatches(std::span<const Watches> watches, int dimensions, const Limits& limits);

// Checks the lists of ids in a region that has passed CheckRegion(). An error starts with `field`.
absl::Status CheckListedIds(std::string_view field, const Region& region, const Limits& limits);

}  // namespace ambit::core
