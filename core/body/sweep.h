#pragma once

#include <limits>

#include "core/body/ball.h"

namespace ambit::core {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

// The fraction of `travel`, from 0 to 1, at which `moving` first touches `still`, or kNever. It is
// right to 1e-9, relative, even for a path that grazes or that starts just off a huge sphere.
double Sweep(const Ball& moving, const double* travel, const Ball& still, int dimensions);

}  // namespace ambit::core
