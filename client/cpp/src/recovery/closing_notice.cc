#include "client/cpp/src/recovery/closing_notice.h"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <set>
#include <string>
#include <utility>

#include "client/cpp/src/transport/unary_call.h"

namespace ambit::internal {
namespace {

// How long a server that hangs may hold up the end of a World, or of the process.
constexpr std::chrono::milliseconds kTimeToClose(500);

struct OpenNotices {
  const pid_t process = getpid();
  std::mutex mutex;
  std::set<ClosingNotice*> notices ABSL_GUARDED_BY(mutex);
};

// Never destroyed, since a World may outlive any static object.
OpenNotices& AllNotices() {
  static auto* const kAll = new OpenNotices;
  return *kAll;
}

}  // namespace

ClosingNotice::ClosingNotice(const Connection& connection, wire::CloseWriterRequest request)
    : connection_(connection), request_(std::move(request)) {
  static std::once_flag once;
  std::call_once(once, [] { static_cast<void>(std::atexit(SendAll)); });
  OpenNotices& all = AllNotices();
  const std::lock_guard lock(all.mutex);
  all.notices.insert(this);
}

ClosingNotice::~ClosingNotice() {
  OpenNotices& all = AllNotices();
  if (all.process != getpid()) return;
  static_cast<void>(Send());
  const std::lock_guard lock(all.mutex);
  all.notices.erase(this);
}

void ClosingNotice::Use(std::shared_ptr<grpc::Channel> channel) {
  const std::lock_guard lock(mutex_);
  channel_.swap(channel);
}

void ClosingNotice::SendAll() {
  OpenNotices& all = AllNotices();
  if (all.process != getpid()) return;
  const std::lock_guard lock(all.mutex);
  std::set<std::string> hanging;
  for (ClosingNotice* notice : all.notices) {
    const std::string& address = notice->connection_.address;
    if (hanging.contains(address)) {
      notice->Use(nullptr);
    } else if (notice->Send().code() == Code::kDeadlineExceeded) {
      hanging.insert(address);
    }
  }
}

Status ClosingNotice::Send() {
  const std::lock_guard lock(mutex_);
  if (channel_ == nullptr) return {};
  const UnaryOptions options{
      .channel = std::exchange(channel_, nullptr), .timeout = kTimeToClose, .may_wait = false};
  return CallUnary<wire::CloseWriterReply>(connection_, "CloseWriter", request_, options).status();
}

}  // namespace ambit::internal
