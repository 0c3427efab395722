#pragma once

#include <sys/un.h>

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace ambit::v1 {

// Refuses the path of a Unix socket that a gRPC client could not dial.
inline absl::Status CheckSocketPath(std::string_view path) {
  constexpr size_t kMostBytes = sizeof(sockaddr_un::sun_path) - 1;
  if (path.size() > kMostBytes) {
    return absl::InvalidArgumentError(absl::StrCat("the path is too long: it has ", path.size(),
                                                   " bytes, and a socket allows ", kMostBytes));
  }
  if (path.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("a socket's path cannot hold a null character");
  }
  if (path.find(',') == std::string_view::npos) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a socket's path cannot hold a comma, which gRPC takes for the start of another address");
}

}  // namespace ambit::v1
