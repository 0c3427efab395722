#include "client/cpp/src/transport/unary_call.h"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/cli/command.h"
#include "client/cli/connection.h"
#include "client/cli/files.h"
#include "client/cli/flags/access_flags.h"
#include "client/cli/flags/flag_values.h"
#include "core/base/checks.h"

namespace ambit::cli {
namespace {

constexpr const char* kHealthFooter =
    R"(Prints "serving" and exits with 0, or says why not and exits with 1. It needs no token.

Beside a server that is set up by variables, it needs no flags: it follows AMBIT_LISTEN
and AMBIT_TLS_*.

Examples:
  ambit health
  ambit health --server unix:/run/ambit/ambit.sock --timeout 1
  ambit health --server zone4.example:7420 --tls-ca ca.pem)";

// Where a server that listens on `listen` is found from its own host.
std::string OwnAddress(const std::string& listen) {
  if (listen.empty()) return kDefaultAddress;
  // The server takes IPv4 connections on either wildcard, and a host may have no IPv6 loopback.
  for (const std::string_view wildcard : {"0.0.0.0:", "[::]:"}) {
    if (listen.starts_with(wildcard)) {
      return absl::StrCat("127.0.0.1:", listen.substr(wildcard.size()));
    }
  }
  return listen;
}

class HealthCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "health",
                .summary = "Check that a server is serving",
                .flags = {{.name = "--server",
                           .value = &address_,
                           .value_name = "ADDR",
                           .help = "host:port or unix:PATH; by default, where AMBIT_LISTEN says",
                           .variable = "AMBIT_SERVER",
                           .given = &address_given_},
                          {.name = "--timeout",
                           .value = RealInto(seconds_, core::Sign::kNonNegative),
                           .value_name = "S",
                           .help = "How many seconds to wait for the answer; 3 by default",
                           .variable = "AMBIT_HEALTH_TIMEOUT"}},
                .footer = kHealthFooter};
    access_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    ClientOptions options{.timeout = std::chrono::ceil<std::chrono::milliseconds>(
                              std::chrono::duration<double>(seconds_.value_or(3))),
                          .tls = access_.Options().tls};
    const internal::ServerIdentity identity = FollowOwnTls(options.tls);
    const std::string address = address_.empty() ? OwnAddress(Variable(kListenVariable)) : address_;
    AMBIT_RETURN_IF_ERROR(FromSdk(internal::CheckHealth(address, options, identity)));
    return Print("serving\n");
  }

 private:
  // The server that this environment sets up has a certificate that seldom names loopback, and
  // whose authority is not at hand. That certificate also stands in for a client's.
  internal::ServerIdentity FollowOwnTls(std::optional<TlsOptions>& tls) const {
    bool http_only = false;
    if (address_given_ || Variable(kTlsCertVariable).empty() || (tls && !tls->ca_file.empty()) ||
        (absl::SimpleAtob(Variable(kTlsHttpOnlyVariable), &http_only) && http_only)) {
      return internal::ServerIdentity::kVerified;
    }
    if (!tls || tls->cert_file.empty()) {
      tls = {.cert_file = Variable(kTlsCertVariable), .key_file = Variable(kTlsKeyVariable)};
    }
    return internal::ServerIdentity::kUnverified;
  }

  std::string address_;
  bool address_given_ = false;
  std::optional<double> seconds_;
  ClientAccessFlags access_;
};

}  // namespace

std::unique_ptr<Command> NewHealthCommand() { return std::make_unique<HealthCommand>(); }

}  // namespace ambit::cli
