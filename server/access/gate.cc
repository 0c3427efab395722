#include "server/access/gate.h"

#include <sys/stat.h>

#include <algorithm>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "proto/secret_files.h"
#include "server/host/listening_sockets.h"

namespace ambit::server {
namespace {

// What changes when a file is written or replaced.
using FileStamp = std::tuple<ino_t, off_t, time_t, int64_t>;

// All zeros for a missing file, and for a pipe, which can be read only once.
FileStamp StampOf(const std::string& path) {
  struct stat file;
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  return {file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

// The token in a header's value. Empty if that is not "Bearer TOKEN".
std::string_view BearerToken(std::string_view authorization) {
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header(authorization.data(), authorization.size());
  if (!absl::StartsWithIgnoreCase(header, kScheme)) return {};
  const absl::string_view token = absl::StripAsciiWhitespace(header.substr(kScheme.size()));
  return {token.data(), token.size()};
}

// Compares in a time that depends on the length of `guess` alone. Requires a `secret` that is not
// empty.
bool SameSecret(std::string_view guess, std::string_view secret) {
  assert(!secret.empty());
  volatile size_t difference = guess.size() ^ secret.size();
  for (size_t i = 0; i < guess.size(); ++i) {
    difference = difference | static_cast<unsigned char>(guess[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

}  // namespace

// The token file as it is now. It is looked at for each call, which costs a microsecond, and from
// time to time while calls are followed.
class Gate::Tokens {
 public:
  struct Holder {
    std::string token;
    Right right;
    std::function<void()> end;
  };

  Tokens(std::string path, OnReload on_reload)
      : path_(std::move(path)), on_reload_(std::move(on_reload)) {}

  absl::Status Start() {
    const std::lock_guard lock(mutex_);
    AMBIT_RETURN_IF_ERROR(Load());
    thread_ = std::jthread([this](const std::stop_token& stop) { PollFile(stop); });
    return absl::OkStatus();
  }

  std::optional<Right> Find(std::string_view token) {
    const std::lock_guard lock(mutex_);
    Refresh();
    return RightOf(token);
  }

  std::shared_ptr<void> Follow(Holder holder) {
    std::unique_lock lock(mutex_);
    const auto place = holders_.insert(holders_.end(), std::move(holder));
    Review(*place);  // The file may have changed since it was admitted.
    if (holders_.size() == 1) has_holders_.notify_one();
    lock.unlock();
    return {&*place, [this, place](void*) {
              const std::lock_guard leaving(mutex_);
              holders_.erase(place);
            }};
  }

 private:
  // A line of a token file: "TOKEN read-write" or "TOKEN read-only".
  struct Grant {
    std::string token;
    Right right;
    int line;
  };

  static absl::Status AddGrant(int line, const std::vector<std::string>& words,
                               std::vector<Grant>& grants) {
    const std::string right = words.size() == 2 ? absl::AsciiStrToLower(words[1]) : "";
    if (right != "read-write" && right != "read-only") {
      return absl::InvalidArgumentError("expected a token, then read-write or read-only");
    }
    AMBIT_RETURN_IF_ERROR(v1::CheckToken(words[0]));
    // Some HTTP software decodes '%' in a header, and nobody means quotes to be part of a token.
    if (words[0].find_first_of("%\"'") != std::string::npos) {
      return absl::InvalidArgumentError("a token cannot hold '%' or a quote");
    }
    const auto earlier = std::ranges::find(grants, words[0], &Grant::token);
    if (earlier != grants.end()) {
      return absl::InvalidArgumentError(absl::StrCat("repeats the token of line ", earlier->line));
    }
    grants.push_back({words[0], right == "read-write" ? Right::kWrite : Right::kRead, line});
    return absl::OkStatus();
  }

  // An error names the flag, the file and the line, and quotes nothing of it.
  absl::Status Load() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    stamp_ = StampOf(path_);
    v1::SecretFile file{.setting = "--token-file", .path = path_};
    AMBIT_RETURN_IF_ERROR(file.Read());
    std::vector<Grant> grants;
    for (const auto& [line, words] : v1::TokenLines(file.text)) {
      if (const absl::Status added = AddGrant(line, words, grants); !added.ok()) {
        return file.Error(absl::StrCat("line ", line, ": ", added.message()));
      }
    }
    if (grants.empty()) return file.Error("holds no token");
    grants_ = std::move(grants);
    return absl::OkStatus();
  }

  // How long it takes tells nothing of the tokens in the file.
  std::optional<Right> RightOf(std::string_view token) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    std::optional<Right> right;
    for (const Grant& grant : grants_) {
      if (SameSecret(token, grant.token)) right = grant.right;
    }
    return right;
  }

  void Refresh() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (StampOf(path_) == stamp_) return;
    const absl::Status loaded = Load();
    for (const Holder& holder : holders_) Review(holder);
    on_reload_(loaded);
  }

  void Review(const Holder& holder) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (RightOf(holder.token) != holder.right) holder.end();
  }

  void PollFile(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kPeriod(500);
    std::unique_lock lock(mutex_);
    while (has_holders_.wait(lock, stop, [this] { return !holders_.empty(); }) &&
           !stop.stop_requested()) {
      Refresh();
      has_holders_.wait_for(lock, stop, kPeriod, [] { return false; });
    }
  }

  const std::string path_;
  const OnReload on_reload_;
  std::mutex mutex_;
  FileStamp stamp_ ABSL_GUARDED_BY(mutex_);
  std::vector<Grant> grants_ ABSL_GUARDED_BY(mutex_);
  std::list<Holder> holders_ ABSL_GUARDED_BY(mutex_);
  std::condition_variable_any has_holders_;
  std::jthread thread_;  // Last, so that it stops first.
};

absl::StatusOr<Gate> Gate::Open(const AccessOptions& options, OnReload on_reload) {
  Gate gate;
  if (options.token_file.empty()) return gate;
  gate.tokens_ = std::make_shared<Tokens>(options.token_file, std::move(on_reload));
  AMBIT_RETURN_IF_ERROR(gate.tokens_->Start());
  return gate;
}

absl::StatusOr<Right> Gate::Admit(std::string_view authorization) const {
  if (!wants_tokens()) return Right::kWrite;
  if (authorization.empty()) {
    return absl::UnauthenticatedError("token: the server requires one, and none was sent");
  }
  const std::string_view token = BearerToken(authorization);
  if (token.empty()) {
    return absl::UnauthenticatedError("token: the authorization header must be \"Bearer TOKEN\"");
  }
  if (const std::optional<Right> right = tokens_->Find(token)) return *right;
  return absl::UnauthenticatedError("token: the server does not accept it");
}

std::shared_ptr<void> Gate::Follow(std::string_view authorization, Right right,
                                   std::function<void()> end) const {
  if (!wants_tokens()) return nullptr;
  return tokens_->Follow({std::string(BearerToken(authorization)), right, std::move(end)});
}

absl::Status CheckExposure(const std::string& address, const AccessOptions& options) {
  const bool encrypts = !options.tls_cert.empty();
  const bool checks_callers = !options.token_file.empty() || !options.tls_client_ca.empty();
  if (options.allow_insecure || (encrypts && checks_callers) || address.starts_with(kUnixPrefix)) {
    return absl::OkStatus();
  }
  const absl::StatusOr<bool> local = IsLoopbackOnly(address);
  if (!local.ok() || *local) return local.status();
  return absl::FailedPreconditionError(absl::StrCat(
      "other machines could reach it. Add ", encrypts ? "" : "--tls-cert and --tls-key",
      encrypts || checks_callers ? "" : ", with ",
      checks_callers ? "" : "--token-file or --tls-client-ca",
      "; or listen on 127.0.0.1; or, on a network that you trust, pass --allow-insecure"));
}

}  // namespace ambit::server
