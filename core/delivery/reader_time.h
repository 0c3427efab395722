// The time that read-only clients may take from one world's writers.
#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>

namespace ambit::core {

// What the calling thread has computed for. Unlike the wall clock, it blames nobody for a busy
// host.
inline std::chrono::nanoseconds ThreadTime() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

// A token bucket, which readers' work on each new version draws from.
class ReaderTime {
 public:
  using Duration = std::chrono::duration<double>;

  // `share` is as ReaderTerms::time_share.
  explicit ReaderTime(double share) : share_(share), left_(burst()) {}

  // The most that readers may take at once.
  Duration burst() const { return share_ * kBurstPeriod; }
  // Below 0 once they have overrun.
  Duration left() const { return left_; }

  // Adds their share of the time since the last version, and forgives an overrun.
  void BeginVersion() {
    const auto now = std::chrono::steady_clock::now();
    const Duration elapsed = now - last_version_;
    last_version_ = now;
    left_ = std::min(burst(), std::max(left_, Duration()) + share_ * (elapsed + kLeastPeriod));
  }
  void Spend(Duration time) { left_ -= time; }

 private:
  static constexpr Duration kBurstPeriod{0.4};
  // Lets a few watches keep up with versions that come back to back.
  static constexpr Duration kLeastPeriod{0.004};

  double share_;
  Duration left_;
  std::chrono::steady_clock::time_point last_version_ = std::chrono::steady_clock::now();
};

}  // namespace ambit::core
