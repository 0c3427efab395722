// What a query has been told so far. Games use query.h, collision.h and race.h, not this.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "ambit/parameter.h"
#include "ambit/region.h"

namespace ambit::internal {

struct Question;

// In the order of the core's values.
enum class Order : uint8_t { kAny, kId, kDistance };
enum class Past : uint8_t { kPresent, kVersion, kFrame, kTime };

struct QuerySpec {
  struct Rewind {
    Past past = Past::kPresent;
    uint64_t number = 0;
    double time = 0;
  };

  std::optional<Region> region;
  std::shared_ptr<Question>
      question;  // Of a collision or a race. Copies share it until one changes.
  std::optional<IdParameter> anchors;
  std::optional<PointParameter> distance_from;
  std::optional<Parameter<double>> max_distance;
  std::optional<Parameter<uint64_t>> obstacle_mask;
  std::optional<uint32_t> limit;
  Rewind rewind;
  double ahead = 0;
  Order order = Order::kAny;
  bool include_anchor = false;
  bool conservative = false;
  bool count_only = false;
  uint64_t fields = 0;  // A bit for each member of the protocol's Fields, by its number.
};

}  // namespace ambit::internal
