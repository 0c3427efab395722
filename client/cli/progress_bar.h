#pragma once

#include <chrono>
#include <string>

namespace ambit::cli {

// A line on standard error, if that is a terminal. Work that ends quickly never shows it, and
// destruction erases it.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // `done` runs from 0 to 1.
  void Show(double done);

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  Clock::time_point next_draw_;
  bool visible_ = false;
};

}  // namespace ambit::cli
