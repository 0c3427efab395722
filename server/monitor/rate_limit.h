#pragma once

#include <chrono>

namespace ambit::server {

// Allows something so many times in each period.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;

  RateLimit(int times, Clock::duration period) : times_(times), period_(period) {}

  bool Take(Clock::time_point now) {
    if (now >= renewal_) {
      renewal_ = now + period_;
      left_ = times_;
    }
    if (left_ == 0) return false;
    --left_;
    return true;
  }

 private:
  int times_;
  Clock::duration period_;
  int left_ = 0;
  Clock::time_point renewal_{};
};

}  // namespace ambit::server
