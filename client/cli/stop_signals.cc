#include "client/cli/stop_signals.h"

#include <atomic>
#include <cstddef>

namespace ambit::cli {
namespace {

std::atomic<int> noted_signal = 0;

}  // namespace

StopSignals::StopSignals() {
  for (size_t i = 0; i < kSignals.size(); ++i) {
    // Without SA_RESTART, a write to a reader that has stalled gives up too.
    struct sigaction action = {};
    action.sa_handler = [](int signal) { noted_signal = signal; };
    action.sa_flags = kSignals[i] == SIGPIPE ? 0 : SA_RESETHAND;
    sigaction(kSignals[i], &action, &before_[i]);
  }
}

StopSignals::~StopSignals() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before_[i], nullptr);
  if (const int signal = noted_signal.exchange(0); signal != 0 && !dismissed_) std::raise(signal);
}

bool StopSignals::received() const { return noted_signal != 0; }

}  // namespace ambit::cli
