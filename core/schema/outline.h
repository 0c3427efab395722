// The outline of a polygon.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace ambit::core {

using OutlinePoint = std::array<double, 2>;

// Reads pairs of values, leaving out each corner that equals the one before, and a last that equals
// the first.
void ReadOutline(std::span<const double> corners, std::vector<OutlinePoint>& outline);

// Why the outline is not that of a simple polygon; empty if it is.
std::string OutlineProblem(std::span<const OutlinePoint> outline);

}  // namespace ambit::core
