#include "client/cpp/src/transport/stream_call.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "client/cpp/src/transport/address.h"
#include "grpcpp/alarm.h"
#include "proto/wire/byte_buffer.h"

namespace ambit::internal {
namespace {

// How long a destructor waits for a cancelled call's operations.
constexpr std::chrono::milliseconds kCancelTime(200);
// How often the driver of a pipe lets gRPC answer pings, and say that a server has stopped doing
// so.
constexpr std::chrono::seconds kGrpcPeriod(5);

using Progress = wire::Pipe::Progress;

// Discards the events of a queue that has been shut down. Returns whether it is empty in time.
bool Drain(grpc::CompletionQueue& queue, gpr_timespec deadline) {
  void* tag = nullptr;
  bool ok = false;
  while (true) {
    const auto next = queue.AsyncNext(&tag, &ok, deadline);
    if (next != grpc::CompletionQueue::GOT_EVENT) return next == grpc::CompletionQueue::SHUTDOWN;
  }
}

}  // namespace

void StreamCall::Start(const Connection& connection, const std::shared_ptr<grpc::Channel>& channel,
                       const std::string& method, bool wait_for_server,
                       grpc::CompletionQueue& queue) {
  queue_ = &queue;
  context_.set_wait_for_ready(wait_for_server);
  token_ = connection.credentials->Authorize(context_);
  if (connection.options.shared_memory && IsLocal(connection.address)) {
    pipe_address_ = wire::PipeAddress::Beside(connection.address);
  }
  if (pipe_address_) {
    context_.AddMetadata(wire::kPipeKey, pipe_address_->name);
    route_ = Route::kAsked;
  }
  // The headers go with the first write, so starting is no operation of its own.
  context_.set_initial_metadata_corked(true);
  stream_ = grpc::GenericStub(channel).PrepareCall(&context_, kService + method, &queue);
  stream_->StartCall(nullptr);
}

void StreamCall::Cancel() {
  context_.TryCancel();
  if (pipe_ != nullptr) pipe_->Shut();
}

void StreamCall::Write(wire::Writer message) {
  if (route_ == Route::kPipe) {
    unsent_ = std::move(message);
    return SendUnsent();
  }
  writing_ = true;
  stream_->Write(wire::TakeBuffer(message), &writing_);
}

void StreamCall::SendUnsent() {
  const Progress progress = pipe_->pipe().Send(unsent_);
  write_failed_ = progress == Progress::kEnded;
  writing_ = progress == Progress::kBlocked;
  if (writing_) return pipe_->Wake();
  unsent_ = {};
}

void StreamCall::ReadOrFinish(bool wanted) {
  if (switching() && !writing_ && !failed() && !std::exchange(switch_sent_, true)) {
    wire::Writer message;
    message.PutRaw(wire::kSwitchMessage);
    Write(std::move(message));
  }
  if (read_failed_) {
    if (!writing_ && !awaiting_end_ && !std::exchange(finishing_, true)) {
      stream_->Finish(&status_, &finishing_);
    }
  } else if (wanted && !switch_answered_ && !reading_.exchange(true)) {
    if (route_ == Route::kPipe) return pipe_->Wake();
    stream_->Read(&received_, &reading_);
  }
}

StreamCall::Event StreamCall::Next(Clock::time_point deadline) {
  return waits_on_queue() ? NextOfGrpc(deadline) : NextOfPipe(deadline);
}

StreamCall::Event StreamCall::NextOfGrpc(Clock::time_point deadline) {
  void* tag = nullptr;
  bool ok = false;
  const gpr_timespec until =
      deadline == Clock::time_point::max() ? gpr_inf_future(GPR_CLOCK_MONOTONIC) : ToGrpc(deadline);
  if (queue_->AsyncNext(&tag, &ok, until) != grpc::CompletionQueue::GOT_EVENT) return {};
  return {tag, ok};
}

StreamCall::Event StreamCall::NextOfPipe(Clock::time_point deadline) {
  const ClientPipe::Ready ready =
      pipe_->Wait(reading_, writing_, std::min(deadline, next_look_at_grpc_));
  if (ready.to_receive) {
    const Progress progress = pipe_->pipe().Receive([](size_t /*bytes*/) { return true; });
    if (progress != Progress::kBlocked) return {&reading_, progress == Progress::kDone};
  }
  if (ready.to_send) return {&writing_, true};
  const Clock::time_point now = Clock::now();
  if (now < next_look_at_grpc_) return {};
  next_look_at_grpc_ = now + kGrpcPeriod;
  return NextOfGrpc(now);
}

bool StreamCall::IsMessage(const Event& event) const {
  return event.tag == &reading_ && event.ok &&
         !(switching() && wire::Equals(received_, wire::kSwitchMessage));
}

bool StreamCall::Read(absl::FunctionRef<bool(std::span<const std::string_view>)> parse) {
  if (route_ == Route::kPipe) {
    const std::string_view bytes = pipe_->pipe().received();
    const bool parsed = parse({&bytes, 1});
    return pipe_->pipe().Release() && parsed;
  }
  const bool parsed = parse(wire::Chunks(received_).views());
  received_.Clear();
  took_message_ = true;
  return parsed;
}

void StreamCall::Complete(Event event) {
  // Bad bytes over gRPC end the call so. A pipe is shut instead, which keeps the server's status.
  const bool was_message = std::exchange(took_message_, false);
  if (was_message && !event.ok) context_.TryCancel();
  if (event.tag == &awaiting_end_) {
    awaiting_end_ = false;
    // Cancelling a call that is over would lose its status.
    return event.ok ? Cancel() : pipe_->Shut();
  }
  if (route_ != Route::kPipe) return CompleteOfGrpc(event, was_message);
  if (event.tag == &writing_) return SendUnsent();
  reading_ = false;
  if (event.ok) return;
  pipe_->Shut();
  route_ = Route::kPipeEnded;
  read_failed_ = true;
  writing_ = false;
}

void StreamCall::CompleteOfGrpc(const Event& event, bool was_message) {
  if (event.tag == &reading_) {
    reading_ = false;
    read_failed_ = !event.ok;
    if (event.ok && route_ == Route::kAsked) return TakeOffer();
    switch_answered_ = event.ok && !was_message;
  } else {
    writing_ = false;
    write_failed_ = !event.ok;
  }
  if (switch_answered_ && !writing_) Switch();
}

void StreamCall::TakeOffer() {
  const auto& metadata = context_.GetServerInitialMetadata();
  if (const auto offer = metadata.find(wire::kPipeKey); offer != metadata.end()) {
    pipe_ = ClientPipe::Connect(*pipe_address_, {offer->second.data(), offer->second.size()});
  }
  route_ = pipe_ != nullptr ? Route::kSwitching : Route::kGrpc;
}

void StreamCall::Switch() {
  switch_answered_ = false;
  if (!pipe_->Open()) {
    pipe_ = nullptr;
    route_ = Route::kGrpc;
    return;
  }
  route_ = Route::kPipe;
  next_look_at_grpc_ = Clock::now() + kGrpcPeriod;
  awaiting_end_ = true;
  stream_->Read(&received_, &awaiting_end_);
}

std::shared_ptr<wire::Lender> StreamCall::lender() const {
  return route_ == Route::kPipe ? pipe_->lender() : nullptr;
}

// Even a cancelled write lasts for as long as a frozen server leaves its socket full. So an alarm
// wakes the driver, and a thread that nobody waits for sees the write out.
void CloseQueue(std::thread& driver, const std::shared_ptr<grpc::CompletionQueue>& queue,
                std::shared_ptr<StreamCall> call) {
  const grpc::Alarm alarm(queue.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC), nullptr);
  if (driver.joinable()) driver.join();
  queue->Shutdown();
  if (Drain(*queue, ToGrpc(Clock::now() + kCancelTime))) return;
  std::thread([queue, call = std::move(call)]() mutable {
    Drain(*queue, gpr_inf_future(GPR_CLOCK_MONOTONIC));
    call.reset();
  }).detach();
}

}  // namespace ambit::internal
