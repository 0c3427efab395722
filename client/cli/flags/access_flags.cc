#include "client/cli/flags/access_flags.h"

#include <charconv>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace ambit::cli {
namespace {

void AddFileFlag(Usage& usage, const char* name, const char* variable, std::string& path,
                 const char* help) {
  usage.flags.push_back(
      {.name = name, .value = &path, .value_name = "FILE", .help = help, .variable = variable});
}

ValueParser ModeInto(mode_t& mode) {
  return [&mode](const std::string& text) {
    mode_t value = 0;
    const char* end = text.data() + text.size();
    const auto [last, error] = std::from_chars(text.data(), end, value, 8);
    if (error != std::errc() || last != end || value > 0777) {
      return absl::InvalidArgumentError("must be an octal mode from 0 to 777");
    }
    mode = value;
    return absl::OkStatus();
  };
}

}  // namespace

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void AddServerAccessFlags(Usage& usage, server::ServerOptions& options) {
  server::AccessOptions& access = options.access;
  AddFileFlag(usage, "--tls-cert", kTlsCertVariable, access.tls_cert,
              "Serve TLS with this certificate chain, in PEM form");
  AddFileFlag(usage, "--tls-key", kTlsKeyVariable, access.tls_key, "Its private key");
  AddFileFlag(usage, "--tls-client-ca", "AMBIT_TLS_CLIENT_CA", access.tls_client_ca,
              "Admit only clients with a certificate from one of these authorities");
  usage.flags.push_back({.name = "--tls-http-only",
                         .value = &options.tls_http_only,
                         .help = "Use TLS on the HTTP port alone, as when gRPC is on a Unix socket",
                         .variable = kTlsHttpOnlyVariable});
  AddFileFlag(usage, "--token-file", "AMBIT_TOKEN_FILE", access.token_file,
              "Require a token. Each line is 'TOKEN read-write' or 'TOKEN read-only'");
  usage.flags.push_back(
      {.name = "--allow-insecure",
       .value = &access.allow_insecure,
       .help = "Listen beyond loopback even without TLS and tokens or client certificates",
       .variable = "AMBIT_ALLOW_INSECURE"});
  usage.flags.push_back(
      {.name = "--socket-mode",
       .value = ModeInto(options.socket_mode),
       .value_name = "MODE",
       .help = "A Unix socket's permissions: 600 by default, or 660 to admit its group",
       .variable = "AMBIT_SOCKET_MODE"});
}

void ClientAccessFlags::AddTo(Usage& usage) {
  usage.flags.push_back({.name = "--tls",
                         .value = &use_tls_,
                         .help = "Reach the server over TLS; each --tls-* flag implies it",
                         .variable = "AMBIT_CLIENT_TLS"});
  AddFileFlag(usage, "--tls-ca", "AMBIT_CLIENT_TLS_CA", tls_.ca_file,
              "Trust these authorities, rather than the system's");
  AddFileFlag(usage, "--tls-cert", "AMBIT_CLIENT_TLS_CERT", tls_.cert_file,
              "The client's certificate chain, for mutual TLS");
  AddFileFlag(usage, "--tls-key", "AMBIT_CLIENT_TLS_KEY", tls_.key_file, "Its private key");
  usage.flags.push_back({.name = "--tls-server-name",
                         .value = &tls_.server_name,
                         .value_name = "NAME",
                         .help = "The name in the server's certificate, if not its address's",
                         .variable = "AMBIT_CLIENT_TLS_SERVER_NAME"});
  AddFileFlag(usage, "--token-file", "AMBIT_CLIENT_TOKEN_FILE", token_file_,
              "Send the token in this file, rather than that in AMBIT_CLIENT_TOKEN");
  usage.flags.push_back({.name = "--allow-insecure",
                         .value = &allow_insecure_,
                         .help = "Send the token beyond loopback even without TLS",
                         .variable = "AMBIT_CLIENT_ALLOW_INSECURE"});
}

ClientOptions ClientAccessFlags::Options() const {
  ClientOptions options{.token_file = token_file_, .allow_insecure = allow_insecure_};
  if (use_tls_ || tls_ != TlsOptions()) options.tls = tls_;
  if (token_file_.empty()) options.token = Variable("AMBIT_CLIENT_TOKEN");
  return options;
}

std::string NameAccessFlags(std::string message) {
  if (message.ends_with("and none was sent")) {
    return absl::StrCat(message, "; give --token-file, or set AMBIT_CLIENT_TOKEN");
  }
  if (message.starts_with("token: ")) {
    return absl::StrReplaceAll(message, {{"set allow_insecure", "pass --allow-insecure"}});
  }
  if (!message.starts_with("tls.") && !message.starts_with("token_file")) return message;
  absl::StrReplaceAll({{"tls.ca_file", "--tls-ca"},
                       {"tls.cert_file", "--tls-cert"},
                       {"tls.key_file", "--tls-key"},
                       {"token_file: ", "--token-file: "}},
                      &message);
  return message;
}

}  // namespace ambit::cli
