// What the handlers of every call share.
#pragma once

#include <cstdint>
#include <functional>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/method_handler.h"
#include "grpcpp/support/sync_stream.h"
#include "server/access/gate.h"

namespace ambit::server {

class PipeListener;
struct Engine;

// Every method is served as a stream of bytes, so that nothing is read before the token has been
// checked, or parsed before its size has.
using RawStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;
using RawHandler = grpc::internal::TemplatedBidiStreamingHandler<RawStream, false>;

// Which limit a call counts towards.
enum class CallKind : uint8_t { kStream, kBrief };

// Whom a connection serves, of those that the gate admits.
enum class Callers : uint8_t { kAll, kWriters };

// Admits or refuses one method's calls.
struct CallAdmission {
  // Runs `body`, guarded, if the gate admits the caller and there is room for the call. If the
  // caller's right changes meanwhile, the call is cancelled, and `on_cancel` called on any thread.
  grpc::Status Serve(const grpc::ServerContext& context,
                     absl::FunctionRef<absl::Status(Right)> body,
                     const std::function<void()>& on_cancel = nullptr) const;

  Engine& engine;
  const Gate& gate;
  Callers callers;
  const char* method;
  CallKind kind;
  PipeListener* pipes = nullptr;  // Null if the calls cannot have shared memory.
};

// Runs `body`, and turns running out of memory or threads into an error.
absl::Status Guarded(const char* method, absl::FunctionRef<absl::Status()> body);

}  // namespace ambit::server
