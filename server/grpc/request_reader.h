#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "core/base/checks.h"
#include "server/grpc/call_stream.h"
#include "server/session/read_request.h"

namespace ambit::server {

// Inflates and reads a call's requests, within the limits.
class RequestReader {
 public:
  // The arguments must outlive it.
  RequestReader(const CallAdmission& call, Right right, CallStream& stream)
      : call_(call), right_(right), stream_(stream) {}

  // Waits for a request's bytes. Returns false at the stream's end.
  bool Await();
  // Adds those bytes to `message`, and frees them. An error ends the call, since not even the
  // request's heading is known. `held` is as for ReadRequest().
  template <core::Message M>
  absl::Status Read(M& message, EarlierParts held = {}) {
    return ReadWith([&](wire::Reader& reader) { return reader.Read(message); }, held);
  }

  // Reads a request without which the call cannot go on, so its refusal is returned as an error.
  template <core::Message M>
  absl::Status First(M& message) {
    if (!Await()) return core::FieldError("request", "is missing");
    wire::Clear(message);
    AMBIT_RETURN_IF_ERROR(Read(message));
    return info_.refusal;
  }

  // Describes the last request that was read.
  const RequestInfo& info() const { return info_; }

 private:
  absl::Status ReadWith(absl::FunctionRef<bool(wire::Reader&)> read, EarlierParts held);
  absl::Status InflateIfCompressed();

  const CallAdmission& call_;
  const Right right_;
  CallStream& stream_;
  RequestInfo info_;
};

}  // namespace ambit::server
