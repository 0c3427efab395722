#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <memory>
#include <mutex>
#include <string>

#include "absl/base/thread_annotations.h"
#include "ambit/c/watch.h"
#include "ambit/c/world.h"
#include "client/c/src/boundary.h"
#include "client/c/src/handles.h"

namespace ambit::c {
namespace {

using Clock = std::chrono::steady_clock;

// A timer rather than an event, so that a deadline can raise it without a thread.
class Signal {
 public:
  Signal() : descriptor_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) {
    if (descriptor_ >= 0) return;
    throw Status(Code::kResourceExhausted, std::string("signal: ") + std::strerror(errno));
  }
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  ~Signal() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  void RaiseAt(Clock::time_point time) {
    const std::lock_guard lock(mutex_);
    if (time >= raised_at_ || raised_at_ <= Clock::now()) return;
    raised_at_ = time;
    SetTimer(std::max<int64_t>(std::chrono::nanoseconds(time.time_since_epoch()).count(), 1));
  }

  bool WaitUntil(Clock::time_point deadline) {
    while (!Lower()) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
      if (left.count() <= 0) return false;
      pollfd readable{.fd = descriptor_, .events = POLLIN};
      poll(&readable, 1, static_cast<int>(std::min<int64_t>(left.count(), INT32_MAX)));
    }
    return true;
  }

 private:
  // Returns whether it was raised.
  bool Lower() {
    const std::lock_guard lock(mutex_);
    if (raised_at_ > Clock::now()) return false;
    raised_at_ = Clock::time_point::max();
    SetTimer(0);
    return true;
  }

  // Sets the time at which the descriptor becomes readable. 0 is never.
  void SetTimer(int64_t nanoseconds) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const itimerspec timer{
        .it_value = {nanoseconds / std::nano::den, nanoseconds % std::nano::den}};
    timerfd_settime(descriptor_, TFD_TIMER_ABSTIME, &timer, nullptr);
  }

  const int descriptor_;
  std::mutex mutex_;
  Clock::time_point raised_at_ ABSL_GUARDED_BY(mutex_) = Clock::time_point::max();
};

}  // namespace
}  // namespace ambit::c

using namespace ambit::c;

struct ambit_signal {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<Signal> signal = std::make_shared<Signal>();
};

namespace {

ambit::Wakeup WakeupOf(const ambit_signal* signal) {
  if (signal == nullptr) return {};
  return [shared = signal->signal](Clock::time_point time) { shared->RaiseAt(time); };
}

}  // namespace

ambit_code ambit_signal_new(ambit_signal** signal) {
  return Guard([&] {
    ambit_signal*& made = Output(signal, "signal");
    made = new ambit_signal;
  });
}

void ambit_signal_free(ambit_signal* signal) { delete signal; }

ambit_code ambit_signal_wait(const ambit_signal* signal, int64_t timeout_ms) {
  return Guard([&] {
    if (!Require(signal, "signal").signal->WaitUntil(Clock::now() + TimeoutOf(timeout_ms))) {
      throw ambit::Status(ambit::Code::kDeadlineExceeded, "the signal was not raised in time");
    }
  });
}

ambit_code ambit_signal_raise(const ambit_signal* signal) {
  return Guard([&] { Require(signal, "signal").signal->RaiseAt({}); });
}

ambit_code ambit_signal_descriptor(const ambit_signal* signal, int32_t* descriptor) {
  return Guard([&] {
    Require(descriptor, "descriptor") = -1;
    *descriptor = Require(signal, "signal").signal->descriptor();
  });
}

ambit_code ambit_world_set_signal(ambit_world* world, const ambit_signal* signal) {
  return Guard([&] { Require(world, "world").world.SetWakeup(WakeupOf(signal)); });
}

ambit_code ambit_subscription_set_signal(ambit_subscription* subscription,
                                         const ambit_signal* signal) {
  return Guard(
      [&] { Require(subscription, "subscription").subscription.SetWakeup(WakeupOf(signal)); });
}
