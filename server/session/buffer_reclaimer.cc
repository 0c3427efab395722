#include "server/session/buffer_reclaimer.h"

#include <new>
#include <utility>

#include "server/host/memory.h"

namespace ambit::server {
namespace {

// A stream that ticks more slowly than this can afford fresh pages for each tick.
constexpr std::chrono::seconds kQuietTime(1);

}  // namespace

BufferReclaimer::Entry::Entry(BufferReclaimer& reclaimer, std::function<bool()> free)
    : reclaimer_(reclaimer), free_(std::move(free)) {}

void BufferReclaimer::Entry::MarkIdle() {
  const std::lock_guard lock(reclaimer_.mutex_);
  idle_ = true;
  due_ = std::chrono::steady_clock::now() + kQuietTime;
  reclaimer_.queue_.splice(reclaimer_.queue_.end(), unqueued_);
  if (std::exchange(reclaimer_.dormant_, false)) reclaimer_.wanted_.notify_one();
}

void BufferReclaimer::Entry::MarkBusy() {
  if (!std::exchange(idle_, false)) return;
  const std::lock_guard lock(reclaimer_.mutex_);
  if (unqueued_.empty()) unqueued_.splice(unqueued_.end(), reclaimer_.queue_, node_);
}

BufferReclaimer::BufferReclaimer() : thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void BufferReclaimer::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wanted_.wait(lock, stop, [this] { return !dormant_; }) && !stop.stop_requested()) {
    if (!queue_.empty()) {
      const auto due = queue_.front()->due_;
      wanted_.wait_until(lock, stop, due, [] { return false; });
    }
    const bool freed = FreeDue();
    dormant_ = queue_.empty();
    if (!freed) continue;
    lock.unlock();
    ReturnFreeMemory();
    lock.lock();
  }
}

bool BufferReclaimer::FreeDue() {
  const auto now = std::chrono::steady_clock::now();
  bool any = false;
  while (!queue_.empty() && queue_.front()->due_ <= now) {
    Entry& entry = *queue_.front();
    bool freed = true;
    try {
      freed = entry.free_();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
      // There was no room for empty buffers, so the stream keeps what it has.
    }
    any |= freed;
    entry.due_ = now + kQuietTime;
    std::list<Entry*>& next = freed ? entry.unqueued_ : queue_;
    next.splice(next.end(), queue_, entry.node_);
  }
  return any;
}

}  // namespace ambit::server
