#include "core/watch/budget.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ambit::core {
namespace {

constexpr uint8_t kMostCrowdedTicks = 16;
constexpr uint64_t kNewBit = std::bit_cast<uint64_t>(MemberList::kNewScore);
// The least score that is due is seldom below this share of what it was in the tick before.
constexpr double kSteadyShare = 0.8;

}  // namespace

void BudgetScorer::Score(Watch& watch, const Scene& scene, MeasuredMembers& known) {
  const Snapshot& world = scene.snapshot();
  const std::span<const Row> rows = watch.members.rows();
  const std::span<double> scores = watch.members.scores();
  if (known.size() < rows.size()) {
    Coordinates origin;
    watch.ReadOrigin(scene.tree(), origin.data());
    known.Complete(scene, origin.data(), rows);
  }
  double* priorities = nullptr;
  if (world.extras().has_priorities()) {
    priorities = priorities_.Room(rows.size());
    std::ranges::transform(rows, priorities, [&](Row row) { return world.extras().priority(row); });
  }
  uint64_t* const keys = keys_.Room(rows.size());
  const ScoreCounts counts = GrowScores(scores, known.distances.data(), priorities, keys);

  MemberList::Schedule& schedule = watch.members.schedule();
  if (counts.unlisted < watch.budget) {
    schedule.crowded_ticks = 0;
  } else if (counts.any_unscored && ++schedule.crowded_ticks == kMostCrowdedTicks) {
    schedule.crowded_ticks = 0;
    for (size_t i = 0; i < rows.size(); ++i) keys[i] &= ~kNewBit;
  }

  const size_t count = std::min<size_t>(rows.size(), watch.budget);
  ReadIds();
  unread_.resize(count);
  const EntityId** next = unread_.data();
  uint64_t least = UINT64_MAX;
  const EntityId* const ids = scene.tree().leaves().ids();
  const auto id_of = [&](uint32_t i) { return ids[known.slots[i]]; };
  const auto list = [&](uint32_t i) {
    least = std::min(least, keys[i]);
    scores[i] = 0;
    FetchLine(*next++ = &ids[known.slots[i]]);
  };
  if (count == rows.size()) {
    for (uint32_t i = 0; i < count; ++i) list(i);
  } else {
    const auto guess = std::bit_cast<uint64_t>(schedule.least_due * kSteadyShare);
    for (const uint32_t i : top_.Select({keys, rows.size()}, count, id_of, guess)) list(i);
    schedule.least_due = std::bit_cast<double>(least);
  }
  runs_.push_back({&watch, count});
}

void BudgetScorer::ReadIds() {
  unsorted_.resize(unread_.size());
  std::ranges::transform(unread_, unsorted_.begin(), [](const EntityId* id) { return *id; });
  SortIds(unsorted_, ids_.Room(unsorted_.size()));
  ids_.resize(ids_.size() + unsorted_.size());
  unread_.clear();
}

}  // namespace ambit::core
