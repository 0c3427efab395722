// Child processes. They are spawned, not forked, because gRPC does not survive a fork.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/temp_dir.h"

namespace ambit::test {

inline constexpr std::chrono::milliseconds kProcessTimeout = std::chrono::seconds(120);

struct ProcessOptions {
  std::string input;
  // Added to this process's environment, whose AMBIT_ variables are not passed on.
  std::map<std::string, std::string> environment;
};

struct ProcessResult {
  int exit_code = 0;  // 128 + N if signal N ended it.
  std::string out;
  std::string err;
};

// A program running in the background. Destruction kills it if need be, and always reaps it.
class Process {
 public:
  // `arguments` starts with the program's path. Throws if it cannot be started.
  explicit Process(std::vector<std::string> arguments, const ProcessOptions& options = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  bool Running();

  // Does nothing once the process has ended.
  void Signal(int signal);

  // What it has written so far.
  std::string out() const;
  std::string err() const;

  // Waits for `text` on either output. False if the process ends or the time passes without it.
  bool WaitForOutput(std::string_view text, std::chrono::milliseconds timeout = kProcessTimeout);

  // Waits for the end, and brings it about with SIGKILL if the time passes first.
  ProcessResult Wait(std::chrono::milliseconds timeout = kProcessTimeout);

 private:
  void Reap(int wait_flags);
  void Kill();

  // The standard streams are files, so that no pipe can fill up and stall the child.
  TempDir streams_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

// Runs a program to its end.
ProcessResult RunProcess(std::vector<std::string> arguments, const ProcessOptions& options = {});

}  // namespace ambit::test
