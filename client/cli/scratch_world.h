// A world that a command makes for its own use.
#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/flags/access_flags.h"
#include "client/cli/flags/server_flags.h"
#include "client/cli/open_world.h"
#include "client/cli/stop_signals.h"

namespace ambit::cli {

// The flags that say where it is: on an embedded server, unless --server itself is given.
class ScratchWorldFlags {
 public:
  using Work = std::function<absl::Status(OpenWorld&, const StopSignals&)>;

  void AddTo(Usage& usage);

  // Creates the world, does the work, and deletes the world, even if the work fails or a signal
  // comes. A world that exists is never touched.
  absl::Status With(const WorldSettings& settings, const Work& work) const;

 private:
  std::string address_;
  bool address_given_ = false;
  std::string name_;
  bool name_given_ = false;
  ClientAccessFlags access_;
  ServerFlags server_;
};

}  // namespace ambit::cli
