#pragma once

#include <chrono>
#include <ctime>

namespace ambit::bench {

// Milliseconds since it was made.
class Stopwatch {
 public:
  double elapsed_ms() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }
  // Of all this process's threads.
  double cpu_ms() const { return Read(CLOCK_PROCESS_CPUTIME_ID) - process_start_; }
  // Of the calling thread, which must be the one that made it.
  double thread_cpu_ms() const { return Read(CLOCK_THREAD_CPUTIME_ID) - thread_start_; }

 private:
  using Clock = std::chrono::steady_clock;

  static double Read(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
  }

  double process_start_ = Read(CLOCK_PROCESS_CPUTIME_ID);
  double thread_start_ = Read(CLOCK_THREAD_CPUTIME_ID);
  Clock::time_point start_ = Clock::now();
};

// One tick's cost.
struct TickTime {
  double elapsed_ms;
  double cpu_ms;  // The calling process's, on any thread.
};

TickTime TimeOf(const auto& work) {
  const Stopwatch stopwatch;
  work();
  return {stopwatch.elapsed_ms(), stopwatch.cpu_ms()};
}

}  // namespace ambit::bench
