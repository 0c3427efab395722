#pragma once

#include <string>

#include "client/cli/command.h"
#include "core/distance/kernel.h"
#include "server/server.h"

namespace ambit::cli {

// The settings of a server in this process, whether `ambit serve` or an embedded one.
struct ServerFlags {
  void AddTo(Usage& usage);
  void ApplyTo(server::ServerOptions& options) const;

  int threads = 0;
  bool threads_given = false;
  std::string distance{core::KernelName(core::TickOptions().kernel)};
  bool distance_given = false;
};

}  // namespace ambit::cli
