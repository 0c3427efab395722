#include "client/cli/flags/server_flags.h"

namespace ambit::cli {

using core::Kernel;
using core::KernelName;

void ServerFlags::AddTo(Usage& usage) {
  usage.flags.push_back({.name = "--threads",
                         .value = &threads,
                         .value_name = "N",
                         .help = "Threads that share a large tick; 0 is one for each usable CPU",
                         .variable = "AMBIT_THREADS",
                         .given = &threads_given});
  usage.flags.push_back({.name = "--distance",
                         .value = &distance,
                         .value_name = "KERNEL",
                         .help = "The kernel that prunes; exact answers are the same with either",
                         .variable = "AMBIT_DISTANCE",
                         .choices = {std::string(KernelName(Kernel::kSorted)),
                                     std::string(KernelName(Kernel::kSquared))},
                         .given = &distance_given});
}

void ServerFlags::ApplyTo(server::ServerOptions& options) const {
  options.threads = threads;
  options.tick.kernel =
      distance == KernelName(Kernel::kSorted) ? Kernel::kSorted : Kernel::kSquared;
}

}  // namespace ambit::cli
