// Who may use the server. Nothing here knows gRPC or HTTP, so one gate guards both ports.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace ambit::server {

// Paths, each empty if unused. Errors name them by their flags.
struct AccessOptions {
  std::string tls_cert;       // The server's certificate chain, as PEM.
  std::string tls_key;        // Its private key.
  std::string tls_client_ca;  // A client must show a certificate that these signed.
  std::string token_file;
  bool allow_insecure = false;
};

// Each right includes those before it.
enum class Right : uint8_t { kRead, kWrite };

// Checks tokens. No status that it gives holds one.
//
// Threads: safe.
class Gate {
 public:
  // Told each time the token file has changed. After an error, the tokens stay as they were.
  using OnReload = std::function<void(const absl::Status&)>;

  // Lets everyone write.
  Gate() = default;
  // Follows `options.token_file`, if there is one.
  static absl::StatusOr<Gate> Open(const AccessOptions& options, OnReload on_reload);

  bool wants_tokens() const { return tokens_ != nullptr; }

  // The right of a caller whose "authorization" header has this value, which is empty if it sent
  // none. The only error is Unauthenticated.
  absl::StatusOr<Right> Admit(std::string_view authorization) const;

  // For a call that was admitted. Until the result is destroyed, `end` is called, on any thread, if
  // `authorization` ceases to give exactly `right`. The gate must outlive the result.
  [[nodiscard]] std::shared_ptr<void> Follow(std::string_view authorization, Right right,
                                             std::function<void()> end) const;

 private:
  class Tokens;

  std::shared_ptr<Tokens> tokens_;
};

// Refuses a "host:port" that other machines could reach, unless `options` have TLS with tokens or
// client certificates, or allow it outright. The error says what to do; the caller names the
// address.
absl::Status CheckExposure(const std::string& address, const AccessOptions& options);

}  // namespace ambit::server
