#include "server/grpc/credentials.h"

#include <cstdlib>
#include <string>

#include "core/base/checks.h"
#include "grpc/grpc.h"
#include "grpcpp/security/server_credentials.h"
#include "proto/grpc_setup.h"
#include "server/access/tls.h"
#include "spdlog/spdlog.h"

namespace ambit::server {

absl::StatusOr<Gate> OpenLoggedGate(const AccessOptions& options) {
  if (!options.token_file.empty() && std::getenv("GRPC_TRACE") != nullptr) {
    v1::KeepGrpcRunning();  // Starting gRPC makes it read the variable.
    grpc_tracer_set_enabled("all", 0);
    spdlog::warn("ignoring GRPC_TRACE, which would log tokens");
  }
  return Gate::Open(options, [](const absl::Status& status) {
    if (status.ok()) {
      spdlog::info("reloaded the token file");
    } else {
      spdlog::warn("keeping the tokens as they were: {}", std::string(status.message()));
    }
  });
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(
    const AccessOptions& options) {
  const absl::StatusOr<v1::TlsFiles> files = ReadTls(options);
  AMBIT_RETURN_IF_ERROR(files.status());
  if (!files->cert.given()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      files->ca.given() ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                        : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  tls.pem_root_certs = files->ca.text;
  tls.pem_key_cert_pairs.push_back(
      {.private_key = files->key.text, .cert_chain = files->cert.text});
  return grpc::SslServerCredentials(tls);
}

}  // namespace ambit::server
