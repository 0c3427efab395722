// The flags that say which world a command works on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/load_flags.h"
#include "client/cli/open_world.h"
#include "client/cli/server_flags.h"

namespace ambit::cli {

// A world on a running server.
struct RemoteWorldFlags {
  void AddTo(Usage& usage);

  std::string address = kDefaultAddress;
  bool address_given = false;
  std::string world = "default";
};

// The same, or an entity file on an embedded server.
class WorldFlags {
 public:
  // What --bodies means with --server.
  enum class RemoteBodies : uint8_t { kDefine, kSave };

  explicit WorldFlags(RemoteBodies remote_bodies = RemoteBodies::kDefine)
      : remote_bodies_(remote_bodies) {}

  void AddTo(Usage& usage);
  absl::StatusOr<OpenWorld> Open() const;

  // The file that the command should write the world's bodies to, if any.
  std::optional<std::string> save_bodies_to() const;

 private:
  absl::StatusOr<OpenWorld> OpenRemote() const;
  absl::StatusOr<OpenWorld> OpenFile() const;

  RemoteBodies remote_bodies_;
  RemoteWorldFlags remote_;
  std::string entities_;
  bool entities_given_ = false;
  LoadFlags load_;
  ServerFlags server_;
};

}  // namespace ambit::cli
