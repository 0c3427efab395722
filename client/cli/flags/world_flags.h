// The flags that say which world a command works on, and at what moment.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/flags/access_flags.h"
#include "client/cli/flags/server_flags.h"
#include "client/cli/loader.h"
#include "client/cli/open_world.h"
#include "client/cli/stop_signals.h"

namespace ambit::cli {

// A world on a running server.
struct RemoteWorldFlags {
  void AddTo(Usage& usage);
  absl::StatusOr<Connection> Connect() const { return Connection::To(address, access.Options()); }

  std::string address = kDefaultAddress;
  bool address_given = false;
  std::string world = "default";
  ClientAccessFlags access;
};

// A world on a running server, or files loaded into an embedded server.
class WorldFlags {
 public:
  void AddTo(Usage& usage);
  absl::StatusOr<OpenWorld> Open();

  // Reads any other file of the command, with the same --column. Use it before Open().
  FileReader& files() { return load_.files; }

  // Refuses a file to write that is "-", or that these flags name as an input.
  absl::Status CheckOutput(const std::string& flag, const std::string& path) const;

 private:
  absl::StatusOr<OpenWorld> OpenRemote();
  absl::StatusOr<OpenWorld> OpenFile();

  RemoteWorldFlags remote_;
  std::optional<std::string> entities_;
  Loader load_;
  ServerFlags server_;
};

// When a question is asked.
class MomentFlags {
 public:
  void AddTo(Usage& usage);
  absl::Status Check() const;

  // Returns `query`, asked at the moment that the flags give.
  Query Apply(Query query) const;

 private:
  std::optional<uint64_t> version_;
  std::optional<uint64_t> frame_;
  std::optional<double> time_;
  std::optional<double> ahead_;
};

// A world that a command makes for its own use: on an embedded server, unless --server itself is
// given.
class ScratchWorldFlags {
 public:
  using Work = std::function<absl::Status(OpenWorld&, const StopSignals&)>;

  void AddTo(Usage& usage);

  // Creates the world, does the work, and deletes the world, even if the work fails or a signal
  // comes. A world that exists is never touched.
  absl::Status With(const WorldSettings& settings, const Work& work) const;

 private:
  std::optional<std::string> address_;
  std::optional<std::string> name_;
  ClientAccessFlags access_;
  ServerFlags server_;
};

}  // namespace ambit::cli
