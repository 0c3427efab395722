#include "server/grpc/subscribe_handler.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <utility>

#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "server/grpc/request_reader.h"
#include "server/session/subscriber.h"

namespace ambit::server {
namespace {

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
  while (requests.Await()) {
    wire::SubscribeRequest request;
    AMBIT_RETURN_IF_ERROR(requests.Read(request));
    subscriber.Receive(std::move(request), requests.info().refusal);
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

  grpc::Status Serve(const CallAdmission& admission, grpc::ServerContext& context,
                     const RawStream& raw) {
    CallStream& stream = stream_.emplace(context, raw);
    grpc::Status status = admission.Serve(
        context, [&](Right right) { return Run(admission, right, context, stream); },
        [&stream] { stream.Interrupt(); });
    stream.Close();
    return status;
  }

 private:
  absl::Status Run(const CallAdmission& admission, Right right, const grpc::ServerContext& context,
                   CallStream& stream) {
    // Updates that are waiting to be read cannot be merged, so a slow subscriber must have few.
    const auto lender =
        stream.OfferPipe(admission, right, 2 * admission.engine.limits.reply_part_bytes);
    AMBIT_RETURN_IF_ERROR(Open(admission, right, context, stream));
    reader_ =
        std::jthread([this, &admission, right, &context, &stream](const std::stop_token& stop) {
          subscriber_->End(Guarded(admission.method, [&] {
            AMBIT_RETURN_IF_ERROR(ReadRequests({admission, right, stream}, *subscriber_));
            AMBIT_RETURN_IF_ERROR(stream.ending());
            AwaitCancellation(context, stop);
            return core::CancelledError();
          }));
        });
    return subscriber_->SendUpdates(stream.Sink(), lender);
  }

  absl::Status Open(const CallAdmission& admission, Right right, const grpc::ServerContext& context,
                    CallStream& stream) {
    wire::SubscribeRequest first;
    RequestReader requests(admission, right, stream);
    AMBIT_RETURN_IF_ERROR(requests.First(first));
    auto opened = Subscriber::Open(
        admission.engine, std::move(first), [&context] { return context.IsCancelled(); }, right);
    AMBIT_RETURN_IF_ERROR(opened.status());
    subscriber_ = *std::move(opened);
    return absl::OkStatus();
  }

  std::optional<CallStream> stream_;
  std::unique_ptr<Subscriber> subscriber_;
  std::jthread reader_;
};

class SubscribeHandler final : public grpc::internal::MethodHandler {
 public:
  explicit SubscribeHandler(const CallAdmission& admission) : admission_(admission) {}

  void RunHandler(const HandlerParameter& parameter) override {
    Call call;
    RawHandler handler([&](grpc::ServerContext* context, RawStream* stream) {
      return call.Serve(admission_, *context, *stream);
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
