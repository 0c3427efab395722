#include "server/access/gate.h"

#include <sys/stat.h>

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <tuple>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/checks.h"
#include "server/access/token_list.h"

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
    return list_.Find(token);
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
  absl::Status Load() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    stamp_ = StampOf(path_);
    absl::StatusOr<TokenList> list = TokenList::Read(path_);
    if (!list.ok()) return list.status();
    list_ = *std::move(list);
    return absl::OkStatus();
  }

  void Refresh() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (StampOf(path_) == stamp_) return;
    const absl::Status loaded = Load();
    for (const Holder& holder : holders_) Review(holder);
    if (on_reload_) on_reload_(loaded);
  }

  void Review(const Holder& holder) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (list_.Find(holder.token) != holder.right) holder.end();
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
  TokenList list_ ABSL_GUARDED_BY(mutex_);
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

}  // namespace ambit::server
