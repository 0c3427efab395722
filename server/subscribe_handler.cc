#include "server/subscribe_handler.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "server/call.h"
#include "server/session/subscriber.h"

namespace ambit::server {
namespace {

using UpdateStream = RawStream<v1::Update>;

constexpr const char* kMethod = "Subscribe";

// The synchronous API reports cancellation only by failing a read or a write. After a half-close
// there is no read to fail, and there may be nothing to write for hours.
void AwaitCancellation(const grpc::ServerContext& context, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPollPeriod(250);
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  while (!stop.stop_requested() && !context.IsCancelled()) {
    wake.wait_for(lock, stop, kPollPeriod, [] { return false; });
  }
}

absl::Status ReadRequests(UpdateStream& stream, Subscriber& subscriber) {
  grpc::ByteBuffer bytes;
  while (stream.Read(&bytes)) {
    v1::SubscribeRequest request;
    AMBIT_RETURN_IF_ERROR(Parse(bytes, request));
    bytes.Clear();
    subscriber.Receive(request);
  }
  return absl::OkStatus();
}

// It outlasts the sending of the call's status, because nothing else ends a read that is waiting,
// short of cancelling the call and so losing the status.
class Call {
 public:
  ~Call() {
    if (subscriber_ != nullptr) subscriber_->End(core::CancelledError());
  }

  absl::Status Run(Engine& engine, const grpc::ServerContext& context, UpdateStream& stream) {
    AMBIT_RETURN_IF_ERROR(Open(engine, context, stream));
    // A stream is a handle, and gRPC's own is gone once the status has been sent.
    reader_ = std::jthread([this, &context, stream](const std::stop_token& stop) mutable {
      subscriber_->End(Guarded(kMethod, [&] {
        AMBIT_RETURN_IF_ERROR(ReadRequests(stream, *subscriber_));
        AwaitCancellation(context, stop);
        return core::CancelledError();
      }));
    });
    return subscriber_->SendUpdates([&](const v1::Update& part) { return stream.Write(part); });
  }

 private:
  absl::Status Open(Engine& engine, const grpc::ServerContext& context, UpdateStream& stream) {
    v1::SubscribeRequest first;
    AMBIT_RETURN_IF_ERROR(ReadFirstRequest(stream, first));
    auto opened = Subscriber::Open(engine, first, [&context] { return context.IsCancelled(); });
    AMBIT_RETURN_IF_ERROR(opened.status());
    subscriber_ = *std::move(opened);
    return absl::OkStatus();
  }

  std::unique_ptr<Subscriber> subscriber_;
  std::jthread reader_;
};

class SubscribeHandler final : public grpc::internal::MethodHandler {
 public:
  explicit SubscribeHandler(Engine& engine) : engine_(engine) {}

  void RunHandler(const HandlerParameter& parameter) override {
    Call call;
    RawHandler<v1::Update> handler([&](grpc::ServerContext* context, UpdateStream* stream) {
      return Serve(kMethod, [&] { return call.Run(engine_, *context, *stream); });
    });
    handler.RunHandler(parameter);
  }

 private:
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::internal::MethodHandler> MakeSubscribeHandler(Engine& engine) {
  return std::make_unique<SubscribeHandler>(engine);
}

}  // namespace ambit::server
