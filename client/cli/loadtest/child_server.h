#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/flags/server_flags.h"
#include "client/cli/loadtest/load.h"

namespace ambit::cli::loadtest {

// `ambit serve` in a process of its own, on a socket that only this user can reach. It ends with
// this object, or with the thread that started it, however that ends.
class ChildServer {
 public:
  // Returns once it answers.
  static absl::StatusOr<std::unique_ptr<ChildServer>> Start(const ServerFlags& flags);
  ~ChildServer();
  ChildServer(const ChildServer&) = delete;
  ChildServer& operator=(const ChildServer&) = delete;

  const std::string& address() const { return address_; }

  // Makes usage() count from now.
  void StartMeasuring();
  // Brings usage() up to date, and starts the server again if it has ended. An error says that it
  // crashed, rather than being told to end, or that it could not be started.
  absl::Status Tend();
  const ServerUsage& usage() const { return usage_; }

 private:
  ChildServer(std::string folder, const ServerFlags& flags);

  absl::Status Spawn();
  absl::Status AwaitAnswer();
  // Its wait status, if it has just ended.
  std::optional<int> Reap();
  void Measure();

  std::string folder_;
  std::string address_;
  std::vector<std::string> arguments_;
  pid_t pid_ = 0;  // 0 while there is no process.
  int restarts_ = 0;
  ServerUsage usage_;
  double cpu_seconds_counted_ = 0;  // Of this process.
};

}  // namespace ambit::cli::loadtest
