#include "core/world/rewinder.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace ambit::core {
namespace {

// Enough for the moments that lag compensation asks about.
constexpr size_t kMostCopies = 16;
// A moment between two ticks needs this many. Another is added only once a version's questions have
// replayed a row for every entity; and after that, for one entity in so many.
constexpr size_t kUsualCopies = 2;
constexpr size_t kEntitiesPerReplayedRow = 8;
// After so many versions without a question, a copy may be put to another use, and is freed.
constexpr uint64_t kIdleToReuse = 3;
constexpr uint64_t kIdleToFree = 256;

// How many rows undoing the ticks from one index down to another replays.
size_t RowsBetween(const Rewinder::Run& run, size_t earlier, size_t later) {
  size_t rows = 0;
  for (size_t i = earlier + 1; i <= later; ++i) rows += run.undos[i]->writes.rows() + 1;
  return rows;
}

}  // namespace

size_t Rewinder::Copy::IndexIn(const Run& run) const {
  const size_t index = version - run.datings.front().version;
  return epoch == run.epoch && index < run.datings.size() ? index : kNoIndex;
}

std::shared_ptr<const Snapshot> Rewinder::Make(const Run& run, uint64_t version, uint64_t now,
                                               ThreadPool& pool) {
  const size_t wanted = version - run.datings.front().version;
  std::unique_lock lock(mutex_);
  if (std::exchange(now_, std::max(now_, now)) < now) rows_replayed_ = 0;
  std::shared_ptr<Copy> nearest;
  size_t at = run.datings.size() - 1;
  for (const std::shared_ptr<Copy>& copy : copies_) {
    const size_t index = copy->IndexIn(run);
    if (index == wanted) return Lend(copy);
    if (index < wanted || index >= at) continue;
    nearest = copy;
    at = index;
  }
  const std::shared_ptr<Copy> copy = ChooseCopy(run.last.tree().size());
  const size_t own = copy->IndexIn(run);
  copy->epoch = 0;
  std::shared_ptr<const Snapshot> made = Lend(copy);
  const std::shared_ptr<const Snapshot> source =
      nearest == nullptr || nearest == copy ? nullptr : Pin(nearest);
  std::unique_ptr<WriteWorkspace> workspace = std::move(workspace_);
  lock.unlock();

  if (workspace == nullptr) workspace = std::make_unique<WriteWorkspace>();
  Snapshot& snapshot = copy->snapshot;
  const size_t last = run.datings.size() - 1;
  size_t rows = SIZE_MAX;
  if (own != kNoIndex) {
    rows = own > wanted ? RowsBetween(run, wanted, own)
                        : 2 * RowsBetween(run, own, last) + RowsBetween(run, wanted, last);
  }
  if (rows > run.last.tree().size() / kCopiesPerReplayedRow + RowsBetween(run, wanted, at)) {
    snapshot = source != nullptr ? *source : run.last;
  } else if (own > wanted) {
    at = own;
  } else {
    // An older copy first takes from the last version all that has changed since.
    for (size_t i = own + 1; i <= last; ++i) {
      snapshot.Restore(run.last.Record(run.undos[i]->writes, pool), *workspace, pool);
    }
    at = last;
  }
  for (size_t i = at; i > wanted; --i) snapshot.Restore(*run.undos[i], *workspace, pool);
  snapshot.SetDating(version, run.datings[wanted].clock);

  lock.lock();
  rows_replayed_ += RowsBetween(run, wanted, at);
  workspace_.swap(workspace);
  copy->epoch = run.epoch;
  copy->version = version;
  return made;
}

std::shared_ptr<const Snapshot> Rewinder::Pin(const std::shared_ptr<Copy>& copy) {
  ++copy->readers;
  return {&copy->snapshot, [copy](const Snapshot* /*same*/) { --copy->readers; }};
}

std::shared_ptr<const Snapshot> Rewinder::Lend(const std::shared_ptr<Copy>& copy) {
  copy->used_at = now_;
  copy->turn = ++turns_;
  return Pin(copy);
}

// Moments are asked for from the latest back, so the copy that was used last is the nearest, and
// moving it spares the rest for the next version's questions.
std::shared_ptr<Rewinder::Copy> Rewinder::ChooseCopy(size_t entities) {
  std::shared_ptr<Copy> used_last;
  for (const std::shared_ptr<Copy>& copy : copies_) {
    if (copy->readers > 0) continue;
    if (copy->used_at + kIdleToReuse <= now_) return copy;
    if (used_last == nullptr || copy->turn > used_last->turn) used_last = copy;
  }
  const size_t most_rows = entities / (copies_.size() > kUsualCopies ? kEntitiesPerReplayedRow : 1);
  const bool adds =
      used_last == nullptr ||
      (used_last->used_at == now_ && copies_.size() < most_copies_ && rows_replayed_ > most_rows);
  if (!adds) return used_last;
  rows_replayed_ = 0;
  return copies_.emplace_back(std::make_shared<Copy>(settings_));
}

void Rewinder::Trim(uint64_t now, size_t undos) {
  const std::lock_guard lock(mutex_);
  most_copies_ = std::min(undos, kMostCopies);
  std::ranges::sort(copies_, std::greater(), [](const auto& copy) { return copy->turn; });
  while (!copies_.empty() &&
         (copies_.size() > most_copies_ || copies_.back()->used_at + kIdleToFree < now)) {
    copies_.pop_back();
  }
  if (copies_.empty()) workspace_ = nullptr;
}

}  // namespace ambit::core
