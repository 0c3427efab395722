// The contenders in the watch cases. Each asker has a watch, whose key is its place in the list,
// and a tick's answer is who entered and who left each. `work` must outlive a contender.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "tests/bench/region/contenders.h"

namespace ambit::bench {

MakeContender MakeAmbitWatcher;
MakeContender MakeAmbitGrpcWatcher;

inline std::vector<uint64_t> KeysOf(const RegionWork& work) {
  std::vector<uint64_t> keys(work.askers.size());
  std::iota(keys.begin(), keys.end(), 0);
  return keys;
}

// Stands for an event in a digest.
constexpr uint32_t EventCode(uint64_t id, bool entered) { return 2 * id + (entered ? 1 : 0); }

// For the events of the core, or of the SDK.
uint64_t SumOfEvents(const auto& events) {
  return SumOf(events.keys) + SumOf(events.counts) + SumOf(events.ids) + SumOf(events.changes);
}

// For the events of the core, or of the SDK.
std::vector<Digest> DigestsOfEvents(const auto& events, size_t watches) {
  std::vector<Digest> digests(watches);
  std::vector<uint32_t> codes;
  for (size_t run = 0, row = 0; run < events.keys.size(); ++run) {
    codes.clear();
    for (const size_t end = row + events.counts[run]; row < end; ++row) {
      const auto change = events.changes[row];
      codes.push_back(EventCode(events.ids[row], change == decltype(change)::kEntered));
    }
    digests.at(events.keys[run]) = Digest::Of(codes);
  }
  return digests;
}

}  // namespace ambit::bench
