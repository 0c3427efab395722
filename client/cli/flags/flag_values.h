// Parsers for the values of flags. Each stores into its argument, which must outlive it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "core/base/checks.h"

namespace ambit::cli {

ValueParser RealInto(std::optional<double>& value, core::Sign sign);
ValueParser UnsignedInto(std::optional<uint64_t>& value, uint64_t most = UINT64_MAX);

// Reals between commas. How many are right is known only later: see CheckPoint().
ValueParser PointInto(std::vector<double>& point);
absl::Status CheckPoint(const char* flag, const std::vector<double>& point, int dimensions);

// Two axes, by number or by letter: "0,2" or "x,z".
ValueParser AxesInto(std::optional<std::array<int, 2>>& axes);

Flag ObstacleMaskFlag(std::optional<uint64_t>& mask);

// Two tag masks. Each use adds to `pairs`.
ValueParser MaskPairInto(std::vector<std::pair<uint64_t, uint64_t>>& pairs);

}  // namespace ambit::cli
