#include "server/grpc/call_stream.h"

#include <string>
#include <utility>

#include "proto/wire/byte_buffer.h"

namespace ambit::server {

std::shared_ptr<wire::Lender> CallStream::OfferPipe(const CallAdmission& call, Right right,
                                                    size_t most_reply_room) {
  const auto asked = context_.client_metadata().find(wire::kPipeKey);
  if (call.pipes == nullptr || asked == context_.client_metadata().end()) return nullptr;
  reservation_ = call.pipes->Reserve({asked->second.data(), asked->second.size()});
  if (reservation_ == nullptr) return nullptr;
  const wire::Offer& offer = reservation_->offer;
  context_.AddInitialMetadata(wire::kPipeKey,
                              std::string(reinterpret_cast<const char*>(&offer), sizeof(offer)));
  offered_ = true;
  pipe_.emplace(call.engine, right, most_reply_room, [this] { return context_.IsCancelled(); });
  return pipe_->lender();
}

bool CallStream::Read() {
  while (!switched_) {
    if (!stream_.Read(&buffer_)) return false;
    if (!offered_ || !wire::Equals(buffer_, wire::kSwitchMessage)) return true;
    AnswerSwitch();
  }
  const absl::StatusOr<std::string_view> request =
      interrupted_ ? absl::CancelledError() : pipe_->Receive();
  ending_ = request.status();
  if (request.ok()) piped_ = *request;
  return request.ok();
}

void CallStream::AnswerSwitch() {
  offered_ = false;
  wire::Descriptor socket = reservation_->listener.Claim(*reservation_);
  const std::lock_guard lock(writing_);
  if (interrupted_) return;
  switched_ = pipe_->Open(std::move(socket), reservation_->offer.proof);
  if (!switched_) reservation_ = nullptr;
  stream_.Write(buffer_);
}

void CallStream::Release() {
  if (std::exchange(piped_, std::nullopt)) pipe_->Release();
  buffer_.Clear();
}

bool CallStream::Write(wire::Writer& message) {
  const std::lock_guard lock(writing_);
  if (interrupted_) return false;
  return switched_ ? pipe_->Send(message) : stream_.Write(wire::TakeBuffer(message));
}

void CallStream::Interrupt() {
  interrupted_ = true;
  if (switched_) pipe_->Shut();
}

void CallStream::Close() {
  const std::lock_guard lock(writing_);
  Interrupt();
}

}  // namespace ambit::server
