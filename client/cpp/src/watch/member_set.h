#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ambit/events.h"

namespace ambit::internal {

// One watch's rows of an Events.
struct EventRows {
  std::span<const EntityId> ids;
  std::span<const Change> changes;
  std::span<const uint8_t> bands;
};

// A watch's members, ascending, and their bands.
struct MemberSet {
  uint8_t band(size_t index) const { return bands.empty() ? 0 : bands[index]; }

  bool SameAs(const MemberSet& other) const;

  // `scratch` only lends its memory.
  void Apply(const EventRows& rows, MemberSet& scratch);
  void Apply(EntityId id, Change change, uint8_t band);

  std::vector<EntityId> ids;
  std::vector<uint8_t> bands;  // May be empty if every one is 0.
};

}  // namespace ambit::internal
