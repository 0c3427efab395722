// The flags for TLS and tokens. A client's variables start with AMBIT_CLIENT_, so that it can share
// an environment with a server.
#pragma once

#include <string>

#include "ambit/client.h"
#include "client/cli/command.h"
#include "server/server.h"

namespace ambit::cli {

inline constexpr const char* kListenVariable = "AMBIT_LISTEN";
inline constexpr const char* kTlsCertVariable = "AMBIT_TLS_CERT";
inline constexpr const char* kTlsHttpOnlyVariable = "AMBIT_TLS_HTTP_ONLY";
inline constexpr const char* kTlsKeyVariable = "AMBIT_TLS_KEY";

// Empty if it is not set.
std::string Variable(const char* name);

void AddServerAccessFlags(Usage& usage, server::ServerOptions& options);

// How a command reaches a running server. No flag takes a token, as the process list would show it.
class ClientAccessFlags {
 public:
  void AddTo(Usage& usage);
  ClientOptions Options() const;

 private:
  bool use_tls_ = false;
  TlsOptions tls_;
  std::string token_file_;
  bool allow_insecure_ = false;
};

// Makes an error of the SDK about these settings name the flags.
std::string NameAccessFlags(std::string message);

}  // namespace ambit::cli
