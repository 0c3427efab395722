#pragma once

#include <array>
#include <csignal>

namespace ambit::cli {

// While one exists, SIGINT, SIGTERM and SIGPIPE are only noted, so that a command can finish in
// good order. A second SIGINT or SIGTERM ends the process. There is at most one at a time.
class StopSignals {
 public:
  StopSignals();
  // Raises the signal that was noted, unless it has been dismissed.
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  bool received() const;
  // For a command to which being stopped is success.
  void Dismiss() { dismissed_ = true; }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGPIPE};

  std::array<struct sigaction, kSignals.size()> before_ = {};
  bool dismissed_ = false;
};

}  // namespace ambit::cli
