#include "client/cli/connection.h"

#include <sys/un.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "client/cli/status.h"
#include "core/base/quoting.h"
#include "server/monitor/log.h"

namespace ambit::cli {
namespace {

constexpr std::string_view kFolderName = "/ambit-XXXXXX";

// TMPDIR, unless a socket's path would be too long in it.
std::string TempFolder() {
  constexpr size_t kRoom = sizeof(sockaddr_un::sun_path) - kFolderName.size() - kSocketName.size();
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder == '/' && std::strlen(folder) < kRoom &&
                 std::strchr(folder, ',') == nullptr
             ? folder
             : "/tmp";
}

}  // namespace

absl::Status FromSdk(const Status& status) {
  std::string_view message = status.message();
  // The request's field that named a missing world means nothing on a command line.
  for (const std::string_view field : {"name: ", "world: "}) {
    if (status.code() == Code::kNotFound && message.starts_with(field))
      message.remove_prefix(field.size());
  }
  return {static_cast<absl::StatusCode>(status.code()), NameAccessFlags(core::Printable(message))};
}

absl::StatusOr<Connection> Connection::To(const std::string& address,
                                          const ClientOptions& options) {
  Client client(address, options);
  AMBIT_ASSIGN_OR_RETURN(ServerInfo info, FromSdk(client.GetServerInfo()));
  return Connection{.client = std::move(client), .info = std::move(info)};
}

absl::StatusOr<Connection> Connection::ToRunning(const std::string& address,
                                                 const ServerFlags& flags,
                                                 const ClientOptions& options) {
  if (flags.threads_given) {
    return absl::InvalidArgumentError(
        "--threads goes with an embedded server; a running server has its own");
  }
  absl::StatusOr<Connection> connection = To(address, options);
  if (connection.ok() && flags.distance_given &&
      flags.distance != connection->info.distance_kernel) {
    return absl::FailedPreconditionError(
        absl::StrCat("--distance is ", flags.distance, ", but the server was started with ",
                     core::Printable(connection->info.distance_kernel)));
  }
  return connection;
}

absl::StatusOr<std::string> MakeSocketFolder() {
  std::string folder = TempFolder().append(kFolderName);
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::UnavailableError(absl::StrCat("cannot make a folder for the server's socket in ",
                                               TempFolder(), ": ", std::strerror(errno)));
  }
  return folder;
}

absl::StatusOr<Connection> Connection::ToEmbedded(const ServerFlags& flags) {
  server::LogOnlyErrors();
  AMBIT_ASSIGN_OR_RETURN(const std::string folder, MakeSocketFolder());
  // The connection outlives the socket's name, so nothing is left however the process ends.
  const absl::Cleanup remove_folder = [&folder] {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  };
  server::ServerOptions options{.listen = absl::StrCat("unix:", folder).append(kSocketName)};
  flags.ApplyTo(options);
  AMBIT_ASSIGN_OR_RETURN(auto server, server::Server::Start(options));
  AMBIT_ASSIGN_OR_RETURN(Connection connection, To(server->address()));
  connection.embedded = std::move(server);
  return connection;
}

}  // namespace ambit::cli
