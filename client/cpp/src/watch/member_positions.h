#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ambit/events.h"

namespace ambit::internal {

// Where each entity is, for as long as it is a member of some watch.
class MemberPositions {
 public:
  explicit MemberPositions(size_t dimensions) : dimensions_(dimensions) {}

  // `positions` has a point for each of `moved`.
  void Apply(const Events& events, std::span<const EntityId> moved,
             std::span<const double> positions);

  // Empty unless it is a member.
  std::span<const double> Find(EntityId id) const;

 private:
  struct Member {
    uint32_t watches = 0;
    uint32_t slot = 0;
  };

  uint32_t NewSlot();

  const size_t dimensions_;
  absl::flat_hash_map<EntityId, Member> members_;
  std::vector<double> points_;  // By slot.
  std::vector<uint32_t> free_slots_;
};

}  // namespace ambit::internal
