#include "core/world/rewinder.h"

#include <algorithm>
#include <utility>

namespace ambit::core {
namespace {

// How many rows undoing the ticks from one index down to another replays.
size_t RowsBetween(const Rewinder::Run& run, size_t earlier, size_t later) {
  size_t rows = 0;
  for (size_t i = earlier + 1; i <= later; ++i) rows += run.undos[i]->writes.rows() + 1;
  return rows;
}

}  // namespace

std::shared_ptr<const Snapshot> Rewinder::Make(const Run& run, uint64_t version, uint64_t now,
                                               ThreadPool& pool) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(now_, std::max(now_, now)) < now) rows_replayed_ = 0;
  const size_t last = run.datings.size() - 1;
  const size_t wanted = version - run.datings.front().version;
  // Above `last` for a copy that is not in the run.
  const auto index_of = [&](const Copy& copy) -> size_t {
    return copy.epoch == run.epoch ? copy.snapshot.version() - run.datings.front().version
                                   : SIZE_MAX;
  };
  const auto lend = [this](const std::shared_ptr<Copy>& copy) {
    copy->used_at = now_;
    ++copy->readers;
    return std::shared_ptr<const Snapshot>(&copy->snapshot,
                                           [copy](const Snapshot* /*same*/) { --copy->readers; });
  };

  const Snapshot* nearest = &run.last;
  size_t at = last;
  for (const std::shared_ptr<Copy>& copy : copies_) {
    const size_t index = index_of(*copy);
    if (index == wanted) return lend(copy);
    if (index < wanted || index >= at) continue;
    nearest = &copy->snapshot;
    at = index;
  }

  const size_t entities = run.last.tree().size();
  if (workspace_ == nullptr) workspace_ = std::make_unique<WriteWorkspace>();
  std::shared_ptr<Copy> copy = ChooseCopy(entities);
  if (copy == nullptr) {
    copy = copies_.emplace_back(std::make_shared<Copy>(*nearest));
  } else {
    const size_t own = index_of(*copy);
    copy->epoch = 0;
    // An older copy first takes from the last version all that has changed since.
    size_t rows = SIZE_MAX;
    if (own <= last) {
      rows = own > wanted ? RowsBetween(run, wanted, own)
                          : 2 * RowsBetween(run, own, last) + RowsBetween(run, wanted, last);
    }
    if (rows > entities / kCopiesPerReplayedRow + RowsBetween(run, wanted, at)) {
      copy->snapshot = *nearest;
    } else if (own > wanted) {
      at = own;
    } else {
      for (size_t i = own + 1; i <= last; ++i) {
        copy->snapshot.Restore(run.last.Record(run.undos[i]->writes, pool), *workspace_, pool);
      }
      at = last;
    }
  }
  rows_replayed_ += RowsBetween(run, wanted, at);
  for (; at > wanted; --at) copy->snapshot.Restore(*run.undos[at], *workspace_, pool);
  copy->snapshot.SetDating(version, run.datings[wanted].clock);
  copy->epoch = run.epoch;
  return lend(copy);
}

std::shared_ptr<Rewinder::Copy> Rewinder::ChooseCopy(size_t entities) {
  std::shared_ptr<Copy> first_idle;
  for (const std::shared_ptr<Copy>& copy : copies_) {
    if (copy->readers > 0) continue;
    if (first_idle == nullptr) {
      first_idle = copy;
    } else if (copy->used_at + 1 < now_) {
      return copy;
    }
  }
  if (rows_replayed_ <= entities) return first_idle;
  rows_replayed_ = 0;
  return nullptr;
}

void Rewinder::FreeUnusedSince(uint64_t version) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock.owns_lock()) return;
  copies_.remove_if([&](const auto& copy) { return copy->used_at < version; });
  if (copies_.empty()) workspace_ = nullptr;
}

}  // namespace ambit::core
