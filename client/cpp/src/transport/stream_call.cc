#include "client/cpp/src/transport/stream_call.h"

#include <chrono>
#include <utility>

#include "grpcpp/alarm.h"

namespace ambit::internal {
namespace {

// How long a destructor waits for a cancelled call's operations.
constexpr std::chrono::milliseconds kCancelTime(200);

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
  context.set_wait_for_ready(wait_for_server);
  token = connection.credentials->Authorize(context);
  // The headers go with the first write, so starting is no operation of its own.
  context.set_initial_metadata_corked(true);
  stream = grpc::GenericStub(channel).PrepareCall(&context, kService + method, &queue);
  stream->StartCall(nullptr);
}

void StreamCall::Write(const grpc::ByteBuffer& bytes) {
  writing = true;
  stream->Write(bytes, &writing);
}

void StreamCall::ReadOrFinish(bool wanted) {
  if (read_failed) {
    if (!writing && !std::exchange(finishing, true)) stream->Finish(&status, &finishing);
  } else if (wanted && !std::exchange(reading, true)) {
    stream->Read(&received, &reading);
  }
}

void StreamCall::Complete(const void* tag, bool ok) {
  (tag == &reading ? reading : writing) = false;
  (tag == &reading ? read_failed : write_failed) = !ok;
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
