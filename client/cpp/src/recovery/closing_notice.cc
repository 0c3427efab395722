#include "client/cpp/src/recovery/closing_notice.h"

#include <unistd.h>

#include <chrono>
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
  struct Exchange {
    grpc::CompletionQueue queue;
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> call;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };
  auto sent = std::make_unique<Exchange>();
  const gpr_timespec deadline = ToGrpc(connection_.Deadline(kTimeToClose));
  sent->context.set_deadline(deadline);
  connection_.credentials->Authorize(sent->context);
  sent->call = grpc::GenericStub(std::exchange(channel_, nullptr))
                   .PrepareUnaryCall(&sent->context, kService + std::string("CloseWriter"),
                                     wire::Serialize(request_), &sent->queue);
  sent->call->StartCall();
  sent->call->Finish(&sent->reply, &sent->status, sent.get());
  void* tag = nullptr;
  bool ok = false;
  if (sent->queue.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::GOT_EVENT)
    return connection_.ToStatus(sent->status);
  // A call outlasts its deadline while a frozen server leaves the socket full.
  std::thread([sent = std::move(sent), tag, ok]() mutable {
    sent->queue.Next(&tag, &ok);
  }).detach();
  return {Code::kDeadlineExceeded, "the server did not answer"};
}

}  // namespace ambit::internal
