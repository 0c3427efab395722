#include "core/region/lines.h"

#include <algorithm>
#include <utility>

namespace ambit::core {

bool TestsLines(const Region& region) {
  const auto* seen = std::get_if<SeenBy>(&region.part);
  return Is<Unblocked>(region) || (seen != nullptr && seen->lines) ||
         std::ranges::any_of(OperandsOf(region), TestsLines);
}

Region WithLinesLast(Region region) {
  const std::span<Region> operands = OperandsOf(region);
  for (Region& operand : operands) operand = WithLinesLast(std::move(operand));
  auto* const lines = std::get_if<Unblocked>(&region.part);
  if (lines == nullptr) {
    std::ranges::stable_partition(operands, [](const Region& each) { return !TestsLines(each); });
  }
  if (lines == nullptr || operands.empty()) return region;

  std::vector<Region> sight = std::exchange(lines->operands, {});
  if (auto* seen = std::get_if<SeenBy>(&sight[0].part)) {
    seen->lines = std::move(*lines);
    return std::move(sight[0]);
  }
  sight.push_back(std::move(region));
  return {AllOf{std::move(sight)}};
}

}  // namespace ambit::core
