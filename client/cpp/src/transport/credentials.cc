#include "client/cpp/src/transport/credentials.h"

#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cpp/src/checks.h"
#include "grpcpp/client_context.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/security/tls_credentials_options.h"
#include "proto/grpc_setup.h"
#include "proto/tls_files.h"

namespace ambit::internal {
namespace {

Status BadSetting(const absl::Status& status) {
  return {Code::kInvalidArgument, std::string(status.message())};
}

// What follows the token on its line is ignored, so a line of the server's file will do.
Result<std::string> ReadToken(const std::string& path) {
  v1::SecretFile file{.setting = "token_file", .path = path};
  if (const absl::Status read = file.Read(); !read.ok()) return BadSetting(read);
  const std::vector<v1::TokenLine> lines = v1::TokenLines(file.text);
  if (lines.size() != 1) {
    return BadSetting(file.Error(absl::StrCat("must hold one token, but has ", lines.size())));
  }
  const std::string& token = lines[0].words[0];
  const absl::Status checked = v1::CheckToken(token);
  if (!checked.ok()) return BadSetting(file.Error(checked.message()));
  return token;
}

std::shared_ptr<grpc::ChannelCredentials> UnverifiedTls(const v1::TlsFiles& files) {
  namespace tls = grpc::experimental;
  tls::TlsChannelCredentialsOptions options;
  options.set_verify_server_certs(false);
  options.set_check_call_host(false);
  options.set_certificate_verifier(std::make_shared<tls::NoOpCertificateVerifier>());
  // gRPC wants roots even so, and the system may have none.
  options.set_certificate_provider(std::make_shared<tls::StaticDataCertificateProvider>(
      files.cert.text, std::vector<tls::IdentityKeyCertPair>{{files.key.text, files.cert.text}}));
  options.watch_root_certs();
  options.watch_identity_key_cert_pairs();
  return tls::TlsCredentials(options);
}

}  // namespace

Result<Credentials> Credentials::Read(const ClientOptions& options, ServerIdentity identity) {
  Credentials credentials;
  credentials.token_ = options.token;
  if (const absl::Status checked = v1::CheckToken(options.token); !checked.ok()) {
    return Invalid("token", std::string(checked.message()));
  }
  if (!options.token_file.empty()) {
    if (!options.token.empty()) return Invalid("token", "give it or token_file, not both");
    Result<std::string> token = ReadToken(options.token_file);
    AMBIT_TRY(token.status());
    credentials.token_ = *std::move(token);
    // The game may change its directory.
    std::error_code ignored;
    credentials.token_file_ = std::filesystem::absolute(options.token_file, ignored);
  }

  v1::KeepGrpcRunning();
  if (!options.tls) {
    credentials.transport_ = grpc::InsecureChannelCredentials();
    return credentials;
  }
  v1::TlsFiles files{.cert = {"tls.cert_file", options.tls->cert_file},
                     .key = {"tls.key_file", options.tls->key_file},
                     .ca = {"tls.ca_file", options.tls->ca_file}};
  if (const absl::Status read = files.Read(); !read.ok()) return BadSetting(read);
  credentials.transport_ = identity == ServerIdentity::kUnverified
                               ? UnverifiedTls(files)
                               : grpc::SslCredentials({.pem_root_certs = files.ca.text,
                                                       .pem_private_key = files.key.text,
                                                       .pem_cert_chain = files.cert.text});
  return credentials;
}

std::string Credentials::Token() const {
  // A pipe can be read only once, and a file may be caught half written.
  std::error_code ignored;
  if (token_file_.empty() || !std::filesystem::is_regular_file(token_file_, ignored)) return token_;
  const Result<std::string> latest = ReadToken(token_file_);
  return latest.ok() ? *latest : token_;
}

std::string Credentials::Authorize(grpc::ClientContext& context) const {
  std::string token = Token();
  if (!token.empty()) context.AddMetadata("authorization", absl::StrCat("Bearer ", token));
  return token;
}

}  // namespace ambit::internal
