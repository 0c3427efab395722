#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "proto/descriptor.h"
#include "proto/pipe/arena.h"
#include "proto/wire/writer.h"

namespace ambit::wire {

// What goes over the socket for each message.
struct Frame {
  // In place of an offset: the message's bytes follow.
  static constexpr uint32_t kInline = UINT32_MAX;

  uint32_t size = 0;
  uint32_t offset = kInline;  // In the sender's arena.
};

// One end of a Unix socket that carries a call's messages in gRPC's place. Of a message that was
// written in an arena, it carries only where that is. Nothing here blocks.
//
// Threads: one may send while another receives. Any may call Shut().
class Pipe {
 public:
  enum class Progress : uint8_t {
    kDone,
    kBlocked,  // Call again, once the socket is ready.
    kEnded,
    kOutOfRange,  // The peer named memory that is not its to use.
    kRefused,
  };

  Pipe(Descriptor socket, std::shared_ptr<Arena> sending, std::shared_ptr<Arena> receiving);

  int socket() const { return socket_.get(); }
  // `how` is as for shutdown(2). What has arrived can still be received.
  void Shut(int how) const;

  // Leaves `message` empty once it is done. Until then, it must be given the same one.
  Progress Send(Writer& message);

  // `admit` is asked before memory is taken for an inline message of so many bytes. Throws
  // std::bad_alloc.
  Progress Receive(absl::FunctionRef<bool(size_t)> admit);
  // The message that Receive() was done with. The peer may still be changing it.
  std::string_view received() const { return received_; }
  // Must follow each message. Returns false if its bytes were not to be relied on.
  bool Release();

 private:
  // Receives the rest of `size` bytes, of which `filled_` have come.
  Progress Fill(void* bytes, size_t size);

  const Descriptor socket_;
  const std::shared_ptr<Arena> sending_;
  const std::shared_ptr<Arena> receiving_;

  size_t sent_ = 0;  // Of the frame and the bytes after it.

  Frame frame_;
  size_t filled_ = 0;
  Writer::Bytes inline_;  // Null until the frame has come.
  std::string_view received_;
};

}  // namespace ambit::wire
