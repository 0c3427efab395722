#include "client/cli/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace ambit::cli {
namespace {

constexpr std::chrono::milliseconds kInterval(100);
constexpr int kWidth = 40;

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      next_draw_(isatty(STDERR_FILENO) ? Clock::now() + kInterval : Clock::time_point::max()) {}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::Show(double done) {
  if (Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + kInterval;
  visible_ = true;
  const std::string filled(std::clamp(static_cast<int>(done * kWidth), 0, kWidth), '#');
  std::fprintf(stderr, "\r%s [%-*s] %3.0f%%", label_.c_str(), kWidth, filled.c_str(), done * 100);
}

}  // namespace ambit::cli
