#include "core/watch/budget.h"

#include <bit>
#include <cmath>

namespace ambit::core {
namespace {

constexpr uint8_t kMostCrowdedTicks = 16;
constexpr uint64_t kNewBit = std::bit_cast<uint64_t>(MemberList::kNewScore);

}  // namespace

void BudgetScorer::Score(MemberList& members, uint32_t budget, const Snapshot& world,
                         Buffer<EntityId>& due) {
  const std::span<const Row> rows = members.rows();
  const std::span<MemberList::Score> scores = members.scores();
  // As bits, scores keep their order, and those of new members are above all others.
  uint64_t* const keys = keys_.Room(rows.size());
  uint64_t unlisted = 0;
  uint64_t unscored = 0;
#pragma omp simd reduction(+ : unlisted) reduction(| : unscored)
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto before = std::bit_cast<uint64_t>(scores[i].points);
    unscored |= before & ~(before - 1);  // Its lowest bit, which is the sign only for kNewScore.
    scores[i].points += std::copysign(scores[i].gain, scores[i].points);
    keys[i] = std::bit_cast<uint64_t>(scores[i].points);
    unlisted += keys[i] >> 63;
  }

  uint8_t& crowded_ticks = members.crowded_ticks();
  if (unlisted < budget) {
    crowded_ticks = 0;
  } else if (unscored >= kNewBit && ++crowded_ticks == kMostCrowdedTicks) {
    crowded_ticks = 0;
    for (size_t i = 0; i < rows.size(); ++i) keys[i] &= ~kNewBit;
  }

  ids_.resize(std::min<size_t>(rows.size(), budget));
  EntityId* next = ids_.data();
  const auto list = [&](uint32_t i) {
    scores[i].points = 0;
    *next++ = world.id(rows[i]);
  };
  if (rows.size() <= budget) {
    for (uint32_t i = 0; i < rows.size(); ++i) list(i);
  } else {
    const auto id_of = [&](uint32_t i) { return world.id(rows[i]); };
    for (const uint32_t i : top_.Select({keys, rows.size()}, budget, id_of)) list(i);
  }
  SortIds(ids_, due.Room(ids_.size()));
  due.resize(due.size() + ids_.size());
}

}  // namespace ambit::core
