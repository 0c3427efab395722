#pragma once

#include <sys/types.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "tests/bench/options.h"
#include "tests/harness/process.h"
#include "tests/harness/temp_dir.h"

namespace ambit::bench {

inline void Check(const Status& status) {
  if (!status.ok()) throw std::runtime_error("ambit-grpc: " + status.message());
}

template <typename T>
T Checked(Result<T> result) {
  Check(result.status());
  return std::move(result).value();
}

// The `ambit serve` that was built beside this program, running on a Unix socket of its own.
class Sidecar {
 public:
  explicit Sidecar(const Options& options)
      : shared_memory_(options.shared_memory),
        address_("unix:" + directory_.File("ambit.sock")),
        arguments_{
            ThisProgram().replace_filename("ambit"), "serve",  "--listen",  address_, "--threads",
            std::to_string(options.threads),         "--simd", options.simd} {
    Start();
  }

  void Start() { process_.emplace(arguments_); }
  // With SIGKILL.
  void Kill() { process_.reset(); }

  World CreateWorld(const WorldSettings& settings = {}, const WorldOptions& options = {},
                    const std::string& name = "bench") const {
    const Client client(address_, {.wait_for_server = true, .shared_memory = shared_memory_});
    return Checked(client.CreateWorld(name, settings, options));
  }

  const std::string& address() const { return address_; }
  pid_t pid() const { return process_.value().pid(); }

 private:
  bool shared_memory_;
  test::TempDir directory_;
  std::string address_;
  std::vector<std::string> arguments_;
  std::optional<test::Process> process_;
};

}  // namespace ambit::bench
