#pragma once

#include <netdb.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ambit::server {

inline constexpr absl::string_view kUnixPrefix = "unix:";

// Points to the first address of a list that is never empty.
using AddressList = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

// What "host:port" stands for. An error gives the cause; the caller names the address.
absl::StatusOr<AddressList> Resolve(const std::string& address);

bool IsLoopback(const addrinfo& address);

absl::Status MalformedAddress();

}  // namespace ambit::server
