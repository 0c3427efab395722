#include "client/cpp/src/watch/member_positions.h"

#include <algorithm>

namespace ambit::internal {

void MemberPositions::Apply(const Events& events, std::span<const EntityId> moved,
                            std::span<const double> positions) {
  // Enters come first, so that an entity that passes from one watch to another keeps its slot.
  for (size_t row = 0; row < events.ids.size(); ++row) {
    if (events.changes[row] != Change::kEntered) continue;
    Member& member = members_[events.ids[row]];
    if (member.watches++ == 0) member.slot = NewSlot();
  }
  for (size_t row = 0; row < events.ids.size(); ++row) {
    if (!IsLeave(events.changes[row])) continue;
    const auto member = members_.find(events.ids[row]);
    if (member == members_.end() || --member->second.watches > 0) continue;
    free_slots_.push_back(member->second.slot);
    members_.erase(member);
  }
  for (size_t row = 0; row < moved.size(); ++row) {
    const auto member = members_.find(moved[row]);
    if (member == members_.end()) continue;
    std::ranges::copy(positions.subspan(row * dimensions_, dimensions_),
                      &points_[member->second.slot * dimensions_]);
  }
}

std::span<const double> MemberPositions::Find(EntityId id) const {
  const auto member = members_.find(id);
  if (member == members_.end()) return {};
  return std::span(points_).subspan(member->second.slot * dimensions_, dimensions_);
}

uint32_t MemberPositions::NewSlot() {
  if (free_slots_.empty()) {
    points_.resize(points_.size() + dimensions_);
    return points_.size() / dimensions_ - 1;
  }
  const uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

}  // namespace ambit::internal
