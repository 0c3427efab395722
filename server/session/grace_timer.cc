#include "server/session/grace_timer.h"

#include <chrono>
#include <new>

#include "core/tick/population.h"
#include "server/session/tick_reservation.h"

namespace ambit::server {
namespace {

using Clock = core::Instant::clock;

constexpr std::chrono::seconds kRetryWithoutMemory(1);

}  // namespace

GraceTimer::GraceTimer(core::Registry& worlds, core::ThreadPool& pool,
                       const core::TickOptions& options, MemoryBudget& memory)
    : worlds_(worlds),
      pool_(pool),
      options_(options),
      memory_(memory),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void GraceTimer::WakeBy(core::Instant due) {
  const std::lock_guard lock(mutex_);
  if (due_ && *due_ <= due) return;
  due_ = due;
  sooner_.notify_one();
}

void GraceTimer::Run(const std::stop_token& stop) {
  while (SleepUntilDue(stop)) {
    try {
      Expire();
    } catch (const std::bad_alloc&) {
      WakeBy(Clock::now() + kRetryWithoutMemory);
    }
  }
}

bool GraceTimer::SleepUntilDue(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!sooner_.wait(lock, stop, [this] { return due_.has_value(); })) return false;
  core::Instant due;
  do {
    due = *due_;
  } while (sooner_.wait_until(lock, stop, due, [&] { return *due_ < due; }));
  due_.reset();
  return !stop.stop_requested();
}

void GraceTimer::Expire() {
  for (const auto& [name, world] : worlds_.List()) {
    if (const auto next = core::ExpireOwners(*world, Clock::now(), pool_, options_)) WakeBy(*next);
    SettleEntities(memory_, world);
  }
}

}  // namespace ambit::server
