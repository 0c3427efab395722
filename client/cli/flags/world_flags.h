// The flags that say which world a command works on.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/flags/access_flags.h"
#include "client/cli/flags/load_flags.h"
#include "client/cli/flags/server_flags.h"
#include "client/cli/open_world.h"

namespace ambit::cli {

// A world on a running server.
struct RemoteWorldFlags {
  void AddTo(Usage& usage);

  std::string address = kDefaultAddress;
  bool address_given = false;
  std::string world = "default";
  ClientAccessFlags access;
};

// A world on a running server, or an entity file on an embedded server.
class WorldFlags {
 public:
  void AddTo(Usage& usage);
  absl::StatusOr<OpenWorld> Open() const;

  // Refuses a file to write that is "-", or that these flags name as an input.
  absl::Status CheckOutput(const std::string& flag, const std::string& path) const;

 private:
  absl::StatusOr<OpenWorld> OpenRemote() const;
  absl::StatusOr<OpenWorld> OpenFile() const;

  RemoteWorldFlags remote_;
  std::string entities_;
  bool entities_given_ = false;
  LoadFlags load_;
  ServerFlags server_;
};

}  // namespace ambit::cli
