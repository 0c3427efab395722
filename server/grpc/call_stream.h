#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "server/grpc/call.h"
#include "server/pipe/pipe_listener.h"
#include "server/pipe/served_pipe.h"

namespace ambit::server {

// One call's messages. They go over gRPC, until the client takes up an offer of a pipe.
//
// Threads: one may read while others write. Any may call Interrupt().
class CallStream {
 public:
  // `context` must outlive it. It may outlast the sending of the status, after Close().
  CallStream(grpc::ServerContext& context, const RawStream& stream)
      : context_(context), stream_(stream) {}

  // Offers a pipe to a client that asks for one. Call it once the gate has admitted the client, and
  // before anything is read. Returns the memory to write messages in, or null.
  std::shared_ptr<wire::Lender> OfferPipe(const CallAdmission& call, Right right,
                                          size_t most_reply_room);

  // Waits for a request. Returns false at the stream's end, whose cause is then ending().
  bool Read();
  // The request is in one of these until Release().
  grpc::ByteBuffer& buffer() { return buffer_; }
  const std::optional<std::string_view>& piped() const { return piped_; }
  void Release();
  // OK if the client has only stopped sending.
  const absl::Status& ending() const { return ending_; }

  // May take the message's memory. Returns false if the client has gone.
  bool Write(wire::Writer& message);
  auto Sink() {
    return [this](wire::Writer& part) { return Write(part); };
  }

  // Ends the pipe, which gRPC does not do when it cancels the call, and refuses later writes.
  void Interrupt();
  // The same, once any write is over.
  void Close();

 private:
  void AnswerSwitch();

  grpc::ServerContext& context_;
  RawStream stream_;  // A handle. gRPC's own is gone once the status has been sent.

  std::unique_ptr<PipeListener::Reservation> reservation_;
  std::optional<ServedPipe> pipe_;
  bool offered_ = false;  // And not yet answered.
  std::atomic<bool> switched_ = false;

  grpc::ByteBuffer buffer_;
  std::optional<std::string_view> piped_;
  absl::Status ending_;

  std::mutex writing_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace ambit::server
