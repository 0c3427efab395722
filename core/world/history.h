#pragma once

#include <cstddef>
#include <span>

#include "absl/status/statusor.h"
#include "core/schema/query.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// A moment, as a fraction of the way from one held version to another. They are the same version if
// the fraction is 0.
struct Interval {
  size_t earlier = 0;
  size_t later = 0;
  double fraction = 0;
};

// Finds a past moment among versions, which are given oldest first. OutOfRange starts with the
// field and gives the range held.
absl::StatusOr<Interval> FindInterval(std::span<const Snapshot* const> held, const Moment& moment);

}  // namespace ambit::core
