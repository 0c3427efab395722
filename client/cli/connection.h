#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/flags/access_flags.h"
#include "client/cli/flags/server_flags.h"
#include "server/server.h"

namespace ambit::cli {

absl::Status FromSdk(const Status& status);

template <typename T>
absl::StatusOr<T> FromSdk(Result<T> result) {
  if (!result.ok()) return FromSdk(result.status());
  return *std::move(result);
}

// Makes a private temporary folder, whose path has room for kSocketName.
absl::StatusOr<std::string> MakeSocketFolder();
inline constexpr std::string_view kSocketName = "/socket";

// A client of a server that has answered.
struct Connection {
  static absl::StatusOr<Connection> To(const std::string& address,
                                       const ClientOptions& options = {});
  // As To(), but it is an error if `flags` ask for a server that is set up otherwise.
  static absl::StatusOr<Connection> ToRunning(const std::string& address, const ServerFlags& flags,
                                              const ClientOptions& options = {});
  // Starts a quiet server in this process, which nothing else can reach.
  static absl::StatusOr<Connection> ToEmbedded(const ServerFlags& flags);

  std::unique_ptr<server::Server> embedded;  // First, so that it outlives the client.
  Client client;
  ServerInfo info;
};

}  // namespace ambit::cli
