// Finding a past moment among a world's versions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "core/schema/query.h"
#include "core/world/writes.h"

namespace ambit::core {

struct Dating {
  uint64_t version;
  Clock clock;
};

// A moment, as a fraction of the way from one version to another, by their indexes. They are the
// same if the fraction is 0.
struct Interval {
  size_t earlier = 0;
  size_t later = 0;
  double fraction = 0;
};

// `held` is oldest first. OutOfRange starts with the field and gives the range held.
absl::StatusOr<Interval> FindInterval(std::span<const Dating> held, const Moment& moment);

}  // namespace ambit::core
