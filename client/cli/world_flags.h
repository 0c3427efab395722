// The flags that say which world a command works on.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/connection.h"
#include "client/cli/server_flags.h"

namespace ambit::cli {

// A world on a running server.
struct RemoteWorldFlags {
  void AddTo(Usage& usage);

  std::string address = kDefaultAddress;
  bool address_given = false;
  std::string world = "default";
};

struct OpenWorld {
  Connection connection;
  World world;
};

// The same, or an entity file on an embedded server.
class WorldFlags {
 public:
  void AddTo(Usage& usage);
  absl::StatusOr<OpenWorld> Open() const;

  bool reads_standard_input() const;

 private:
  absl::StatusOr<OpenWorld> OpenRemote() const;
  absl::StatusOr<OpenWorld> OpenFile() const;

  RemoteWorldFlags remote_;
  std::string entities_;
  bool entities_given_ = false;
  ServerFlags server_;
};

}  // namespace ambit::cli
