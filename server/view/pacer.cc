#include "server/view/pacer.h"

#include <ctime>

#include "absl/cleanup/cleanup.h"

namespace ambit::server {
namespace {

constexpr int kRestPerWork = 9;
// What it costs to receive a request and send its reply, which the work does not include.
constexpr std::chrono::microseconds kRequestCost(300);
constexpr std::chrono::milliseconds kMostWork(50);

// So that the view never ties up many of the port's threads, or any for long.
constexpr int kMostWaiting = 3;
constexpr std::chrono::seconds kLongestWait(1);
// A world that does not tick this soon is idle most of the time anyway.
constexpr std::chrono::milliseconds kLongestWaitForTick(60);

std::chrono::nanoseconds ThreadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

void ViewPacer::OnTick(std::string_view world) {
  if (!awaits_tick_.load(std::memory_order_relaxed)) return;
  {
    const std::lock_guard lock(mutex_);
    if (world != awaited_world_) return;
    awaited_world_ = {};
  }
  changed_.notify_all();
}

void ViewPacer::Run(std::string_view world, Work work) {
  const Clock::time_point deadline = Clock::now() + kLongestWait;
  std::unique_lock lock(mutex_);
  if (waiting_ == kMostWaiting) return;
  ++waiting_;
  const bool is_free = changed_.wait_until(lock, deadline, [this] { return !working_; });
  --waiting_;
  if (!is_free || rested_at_ > deadline) return;

  working_ = true;
  changed_.wait_until(lock, rested_at_, [] { return false; });
  awaited_world_ = world;
  awaits_tick_ = true;
  changed_.wait_for(lock, kLongestWaitForTick, [this] { return awaited_world_.empty(); });
  awaits_tick_ = false;
  awaited_world_ = {};
  lock.unlock();

  const std::chrono::nanoseconds start = ThreadTime();
  const absl::Cleanup rest = [&] {
    const Clock::duration cost = ThreadTime() - start + kRequestCost;
    const std::lock_guard ending(mutex_);
    working_ = false;
    rested_at_ = Clock::now() + kRestPerWork * cost;
    changed_.notify_all();
  };
  work([start] { return ThreadTime() - start > kMostWork; });
}

}  // namespace ambit::server
