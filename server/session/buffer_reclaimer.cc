#include "server/session/buffer_reclaimer.h"

#include <new>
#include <utility>

#include "server/host/memory.h"

namespace ambit::server {
namespace {

// A stream that ticks more slowly than this can afford fresh pages for each tick.
constexpr std::chrono::seconds kQuietTime(1);

}  // namespace

BufferReclaimer::Charge::Charge(BufferReclaimer& reclaimer, std::function<void()> free)
    : reclaimer_(reclaimer), free_(std::move(free)) {}

void BufferReclaimer::Charge::Leave() {
  const std::lock_guard lock(reclaimer_.mutex_);
  left_ = true;
  due_ = std::chrono::steady_clock::now() + kQuietTime;
  reclaimer_.queue_.splice(reclaimer_.queue_.end(), home_);
  if (std::exchange(reclaimer_.dormant_, false)) reclaimer_.wanted_.notify_one();
}

void BufferReclaimer::Charge::Reclaim() {
  if (!std::exchange(left_, false)) return;
  const std::lock_guard lock(reclaimer_.mutex_);
  if (home_.empty()) home_.splice(home_.end(), reclaimer_.queue_, node_);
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
    Charge& charge = *queue_.front();
    charge.home_.splice(charge.home_.end(), queue_, charge.node_);
    any = true;
    try {
      charge.free_();
    } catch (const std::bad_alloc&) {
      continue;  // There was no room for empty buffers, so the stream keeps what it has.
    }
  }
  return any;
}

}  // namespace ambit::server
