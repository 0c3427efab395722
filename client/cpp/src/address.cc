#include "client/cpp/src/address.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string_view>

#include "absl/strings/ascii.h"

namespace ambit::internal {
namespace {

constexpr std::string_view kUnixPrefix = "unix:";

// A name, an IPv4 address, or an IPv6 address in brackets.
bool IsHost(std::string_view host) {
  const bool ipv6 = host.starts_with('[') && host.ends_with(']');
  if (ipv6) host = host.substr(1, host.size() - 2);
  const std::string_view marks = ipv6 ? ".-_:%" : ".-_";
  return !host.empty() && std::ranges::all_of(host, [marks](char c) {
    return absl::ascii_isalnum(c) || marks.find(c) != std::string_view::npos;
  });
}

bool IsPort(std::string_view text) {
  uint16_t port = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, port).ptr == end && port != 0;
}

bool IsAddress(std::string_view address) {
  if (address.starts_with(kUnixPrefix)) return address.size() > kUnixPrefix.size();
  const size_t colon = address.rfind(':');
  return colon != std::string_view::npos && IsHost(address.substr(0, colon)) &&
         IsPort(address.substr(colon + 1));
}

}  // namespace

Status CheckAddress(const std::string& address) {
  if (IsAddress(address)) return {};
  return {Code::kInvalidArgument,
          "address: \"" + address +
              "\" is neither host:port, with a port from 1 to 65535, nor unix:PATH"};
}

}  // namespace ambit::internal
