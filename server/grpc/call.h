// What the handlers of every call share.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/method_handler.h"
#include "grpcpp/support/sync_stream.h"
#include "proto/wire/byte_buffer.h"
#include "server/access/gate.h"

namespace ambit::server {

struct Engine;

// Every method is served as a stream of bytes, so that nothing is read before the token has been
// checked, or parsed before its size has.
using RawStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;
using RawHandler = grpc::internal::TemplatedBidiStreamingHandler<RawStream, false>;

// A PartSink that hands each part's memory to gRPC.
inline auto SinkOf(RawStream& stream) {
  return [&stream](wire::Writer& part) { return stream.Write(wire::TakeBuffer(part)); };
}

// Which limit a call counts towards.
enum class CallKind : uint8_t { kStream, kBrief };

// Whom a connection serves, of those that the gate admits.
enum class Callers : uint8_t { kAll, kWriters };

// Admits or refuses one method's calls.
struct CallAdmission {
  // Runs `body`, guarded, if the gate admits the caller and there is room for the call.
  grpc::Status Serve(const grpc::ServerContext& context,
                     absl::FunctionRef<absl::Status(Right)> body) const;

  Engine& engine;
  const Gate& gate;
  Callers callers;
  const char* method;
  CallKind kind;
};

// Runs `body`, and turns running out of memory or threads into an error.
absl::Status Guarded(const char* method, absl::FunctionRef<absl::Status()> body);

}  // namespace ambit::server
