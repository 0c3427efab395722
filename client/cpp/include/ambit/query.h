#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ambit/point.h"
#include "ambit/region.h"

namespace ambit {

// A region, and what to return of the entities in it:
//
//   Query(Around(30) && AnyTag(kEnemy)).ForEach(players).OrderByDistance().Limit(8)
//
// It asks one question, or one for each anchor or each row of the region's columns.
class Query {
 public:
  Query(Region region) : region_(std::move(region)) {}  // NOLINT(google-explicit-constructor)

  // Asks about one anchor, or once for each. A question whose anchor does not exist fails alone.
  Query& For(EntityId anchor) { return ForEach({&anchor, 1}); }
  Query& ForEach(std::span<const EntityId> anchors) {
    anchors_.emplace(anchors.begin(), anchors.end());
    return *this;
  }
  // Lets a question's anchor appear in its answer.
  Query& IncludeAnchor() { return Set(include_anchor_); }

  // Accepts a superset of the exact answer, whose extras are within the distance kernel's error.
  Query& Conservative() { return Set(conservative_); }

  Query& OrderById() {
    order_ = Order::kId;
    return *this;
  }
  // Nearest first, ties by id. Distance is to an entity's surface, and 0 inside it.
  Query& OrderByDistance() {
    order_ = Order::kDistance;
    return *this;
  }
  // What distances are measured from. The default is the anchor's centre.
  Query& From(PointParameter point) {
    distance_from_ = std::move(point);
    return *this;
  }
  // Keeps the first `count` of each answer: by id, unless the order is by distance.
  Query& Limit(uint32_t count) {
    limit_ = count;
    return *this;
  }
  // Returns how many, and not which.
  Query& CountOnly() { return Set(count_only_); }

  // Columns to return beside ids.
  Query& WithPositions() { return Set(positions_); }
  Query& WithRadii() { return Set(radii_); }
  Query& WithTags() { return Set(tags_); }
  Query& WithDistances() { return Set(distances_); }

 private:
  friend struct internal::Access;

  enum class Order : uint8_t { kAny, kId, kDistance };

  Query& Set(bool& flag) {
    flag = true;
    return *this;
  }

  Region region_;
  std::optional<std::vector<EntityId>> anchors_;
  std::optional<PointParameter> distance_from_;
  std::optional<uint32_t> limit_;
  Order order_ = Order::kAny;
  bool include_anchor_ = false;
  bool conservative_ = false;
  bool count_only_ = false;
  bool positions_ = false;
  bool radii_ = false;
  bool tags_ = false;
  bool distances_ = false;
};

}  // namespace ambit
