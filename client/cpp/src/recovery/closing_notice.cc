#include "client/cpp/src/recovery/closing_notice.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "grpcpp/client_context.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/generic/generic_stub.h"
#include "proto/wire/byte_buffer.h"

namespace ambit::internal {
namespace {

// How long a server that hangs may hold up the end of a World, or of the process.
constexpr std::chrono::milliseconds kTimeToClose(750);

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

Result<wire::CloseWriterReply> CallCloseWriter(const Connection& connection,
                                               const std::shared_ptr<grpc::Channel>& channel,
                                               const wire::CloseWriterRequest& request) {
  struct Exchange {
    grpc::CompletionQueue queue;
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> call;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };
  auto sent = std::make_unique<Exchange>();
  const gpr_timespec deadline = ToGrpc(connection.Deadline(kTimeToClose));
  sent->context.set_deadline(deadline);
  connection.credentials->Authorize(sent->context);
  sent->call = grpc::GenericStub(channel).PrepareUnaryCall(&sent->context,
                                                           kService + std::string("CloseWriter"),
                                                           wire::Serialize(request), &sent->queue);
  sent->call->StartCall();
  sent->call->Finish(&sent->reply, &sent->status, sent.get());
  void* tag = nullptr;
  bool ok = false;
  if (sent->queue.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::GOT_EVENT) {
    if (!sent->status.ok()) return connection.ToStatus(sent->status);
    if (wire::CloseWriterReply reply; wire::Parse(sent->reply, reply)) return reply;
    return Status(Code::kInternal, "the server's reply is malformed");
  }
  // A call outlasts its deadline while a frozen server leaves the socket full.
  std::thread([sent = std::move(sent), tag, ok]() mutable {
    sent->queue.Next(&tag, &ok);
  }).detach();
  return Status(Code::kDeadlineExceeded, "the server did not answer");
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
  const std::shared_ptr<grpc::Channel> channel = std::exchange(channel_, nullptr);
  wire::CloseWriterRequest request = request_;
  uint64_t fewest = UINT64_MAX;
  Clock::time_point progressed;
  while (true) {
    const auto reply = CallCloseWriter(connection_, channel, request);
    if (!reply.ok() || reply->unheard == 0) return reply.status();
    request.moment = reply->moment;
    if (reply->unheard < fewest) progressed = Clock::now();
    fewest = std::min(fewest, reply->unheard);
    if (Clock::now() - progressed >= connection_.options.writer_patience) return {};
  }
}

}  // namespace ambit::internal
