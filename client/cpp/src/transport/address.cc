#include "client/cpp/src/transport/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "proto/socket_path.h"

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
  const std::string subject = "address: \"" + address + "\"";
  if (!IsAddress(address)) {
    return {Code::kInvalidArgument,
            subject + " is neither host:port, with a port from 1 to 65535, nor unix:PATH"};
  }
  if (!address.starts_with(kUnixPrefix)) return {};
  const absl::Status path = v1::CheckSocketPath(address.substr(kUnixPrefix.size()));
  if (path.ok()) return {};
  return {Code::kInvalidArgument, absl::StrCat(subject, ": ", path.message())};
}

std::string GrpcTarget(const std::string& address) {
  std::string escaped = absl::StrReplaceAll(address, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}});
  // A host such as "dns" would be taken for a scheme.
  if (!address.starts_with(kUnixPrefix)) return "dns:///" + escaped;
  // Two slashes would start an authority, and to the file system they are one.
  while (escaped.starts_with("unix://")) escaped.erase(kUnixPrefix.size(), 1);
  return escaped;
}

// Dialling a wildcard address also reaches this machine.
bool IsLocal(const std::string& address) {
  if (address.starts_with(kUnixPrefix)) return true;
  std::string host = absl::AsciiStrToLower(address.substr(0, address.rfind(':')));
  if (host == "localhost" || host == "0.0.0.0") return true;
  host = host.starts_with('[') ? host.substr(1, host.size() - 2) : "::ffff:" + host;
  in6_addr ip;
  return inet_pton(AF_INET6, host.c_str(), &ip) == 1 &&
         (IN6_IS_ADDR_LOOPBACK(&ip) || IN6_IS_ADDR_UNSPECIFIED(&ip) ||
          (IN6_IS_ADDR_V4MAPPED(&ip) && ip.s6_addr[12] == IN_LOOPBACKNET));
}

}  // namespace ambit::internal
