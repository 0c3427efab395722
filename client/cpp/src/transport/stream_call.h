#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>

#include "absl/functional/function_ref.h"
#include "client/cpp/src/transport/client_pipe.h"
#include "client/cpp/src/transport/connection.h"
#include "grpcpp/client_context.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/generic/generic_stub.h"

namespace ambit::internal {

// How long a question about shared memory waits for a call that is switching to it.
inline constexpr std::chrono::seconds kSwitchTime(1);

// One streaming call, which moves from gRPC to a pipe if it can. None of its operations blocks.
//
// Threads: its stream's lock guards it. One thread drives it, and alone calls Next(), Read() and
// Complete(), of which the first two need no lock.
class StreamCall {
 public:
  // What Next() found. Unless it is null or the end, it must be given to Complete().
  struct Event {
    const void* tag = nullptr;  // Null if the driver was only woken, or its deadline has passed.
    bool ok = false;
  };

  void Start(const Connection& connection, const std::shared_ptr<grpc::Channel>& channel,
             const std::string& method, bool wait_for_server, grpc::CompletionQueue& queue);
  void Cancel();

  bool may_write() const { return !writing_ && !failed() && !switching(); }
  void Write(wire::Writer message);
  // Keeps a read pending if `wanted`. Once one has failed, it asks for the status instead.
  void ReadOrFinish(bool wanted = true);

  Event Next(Clock::time_point deadline);
  // Whether Next() waits on the queue alone, so that the driver may do that in its place.
  bool waits_on_queue() const { return route_ != Route::kPipe; }
  bool IsMessage(const Event& event) const;
  // Has `parse` read that message. Returns false if it does, or if the server has discarded the
  // bytes. Give the result to Complete() as `ok`.
  bool Read(absl::FunctionRef<bool(std::span<const std::string_view>)> parse);
  // The call is over, and has its status.
  bool IsEnd(const Event& event) const { return event.tag == &finishing_; }
  void Complete(Event event);

  bool writing() const { return writing_; }
  bool failed() const { return write_failed_ || read_failed_; }
  bool switching() const { return route_ == Route::kSwitching; }
  // The memory to write messages in. Null unless the call has shared memory.
  std::shared_ptr<wire::Lender> lender() const;
  const std::string& token() const { return token_; }
  const grpc::Status& status() const { return status_; }

 private:
  enum class Route : uint8_t {
    kGrpc,
    kAsked,      // Over gRPC, until the first reply brings an offer or none.
    kSwitching,  // The client sends wire::kSwitchMessage, and nothing more until that comes back.
    kPipe,
    kPipeEnded,  // Only the status is left, which comes over gRPC.
  };

  Event NextOfGrpc(Clock::time_point deadline);
  Event NextOfPipe(Clock::time_point deadline);
  void CompleteOfGrpc(const Event& event, bool was_message);
  void TakeOffer();
  void Switch();
  void SendUnsent();

  // Each of these says that an operation is pending, and is its tag.
  std::atomic<bool> writing_ = false;
  std::atomic<bool> reading_ = false;
  bool awaiting_end_ = false;  // The one read over gRPC, once there is a pipe.
  bool finishing_ = false;

  bool write_failed_ = false;
  bool read_failed_ = false;
  grpc::CompletionQueue* queue_ = nullptr;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  std::string token_;
  grpc::ByteBuffer received_;
  bool took_message_ = false;  // From `received_`, for the event that is being handled.
  grpc::Status status_;

  Route route_ = Route::kGrpc;  // Only the driver changes it.
  std::optional<wire::PipeAddress> pipe_address_;
  std::unique_ptr<ClientPipe> pipe_;
  bool switch_sent_ = false;
  bool switch_answered_ = false;
  wire::Writer unsent_;
  Clock::time_point next_look_at_grpc_;
};

// Wakes and joins the thread that drives a queue, which has been told to stop, and frees the queue
// and its cancelled call, if any. It returns soon even if the server is frozen.
void CloseQueue(std::thread& driver, const std::shared_ptr<grpc::CompletionQueue>& queue,
                std::shared_ptr<StreamCall> call);

}  // namespace ambit::internal
