#include "server/grpc/subscribe_handler.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "server/grpc/request_reader.h"
#include "server/session/subscriber.h"

namespace ambit::server {
namespace {

using UpdateStream = RawStream<v1::Update>;

constexpr const char* kMethod = "Subscribe";

// The synchronous API reports cancellation only by failing a read or a write. After a half-close
// there is no read to fail, and there may be nothing to write for hours. So this looks ever less
// often, until it wakes no more than gRPC's own idle threads do.
void AwaitCancellation(const grpc::ServerContext& context, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kLongestPause(10'000);
  std::chrono::milliseconds pause(50);
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  while (!stop.stop_requested() && !context.IsCancelled()) {
    wake.wait_for(lock, stop, pause, [] { return false; });
    pause = std::min(pause + pause / 4, kLongestPause);
  }
}

absl::Status ReadRequests(RequestReader requests, Subscriber& subscriber) {
  for (v1::SubscribeRequest request; requests.Next(request); request = v1::SubscribeRequest()) {
    subscriber.Receive(request, requests.info().refusal);
  }
  return requests.status();
}

// It outlasts the sending of the call's status, because nothing else ends a read that is waiting,
// short of cancelling the call and so losing the status.
class Call {
 public:
  ~Call() {
    if (subscriber_ != nullptr) subscriber_->End(core::CancelledError());
  }

  absl::Status Run(Engine& engine, Right right, const grpc::ServerContext& context,
                   UpdateStream& stream) {
    AMBIT_RETURN_IF_ERROR(Open(engine, right, context, stream));
    // A stream is a handle, and gRPC's own is gone once the status has been sent.
    reader_ =
        std::jthread([this, &engine, right, &context, stream](const std::stop_token& stop) mutable {
          subscriber_->End(Guarded(kMethod, [&] {
            AMBIT_RETURN_IF_ERROR(ReadRequests({engine, right, stream}, *subscriber_));
            AwaitCancellation(context, stop);
            return core::CancelledError();
          }));
        });
    return subscriber_->SendUpdates([&](const v1::Update& part) { return stream.Write(part); });
  }

 private:
  absl::Status Open(Engine& engine, Right right, const grpc::ServerContext& context,
                    UpdateStream& stream) {
    v1::SubscribeRequest first;
    RequestReader requests(engine, right, stream);
    AMBIT_RETURN_IF_ERROR(requests.First(first));
    auto opened =
        Subscriber::Open(engine, first, [&context] { return context.IsCancelled(); }, right);
    AMBIT_RETURN_IF_ERROR(opened.status());
    subscriber_ = *std::move(opened);
    return absl::OkStatus();
  }

  std::unique_ptr<Subscriber> subscriber_;
  std::jthread reader_;
};

class SubscribeHandler final : public grpc::internal::MethodHandler {
 public:
  explicit SubscribeHandler(const CallAdmission& admission) : admission_(admission) {}

  void RunHandler(const HandlerParameter& parameter) override {
    Call call;
    RawHandler<v1::Update> handler([&](grpc::ServerContext* context, UpdateStream* stream) {
      return admission_.Serve(*context, [&](Right right) {
        return call.Run(admission_.engine, right, *context, *stream);
      });
    });
    handler.RunHandler(parameter);
  }

 private:
  const CallAdmission admission_;
};

}  // namespace

std::unique_ptr<grpc::internal::MethodHandler> MakeSubscribeHandler(
    const CallAdmission& admission) {
  return std::make_unique<SubscribeHandler>(admission);
}

}  // namespace ambit::server
