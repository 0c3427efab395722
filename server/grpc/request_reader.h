#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/sync_stream.h"
#include "server/access/gate.h"
#include "server/limits/tally.h"
#include "server/session/request_info.h"

namespace ambit::server {

struct Engine;

// Reads a call's requests, and parses only those that the limits have room for.
class RequestReader {
 public:
  using Stream = grpc::internal::ReaderInterface<grpc::ByteBuffer>;

  // The arguments must outlive it.
  RequestReader(Engine& engine, Right right, Stream& stream)
      : engine_(engine), right_(right), stream_(stream) {}

  // Reads into an empty `message`. Returns false at the stream's end, or if the call must end with
  // status(). `held` is the `parsed_bytes` of earlier parts that this one will be appended to.
  bool Next(google::protobuf::Message& message, size_t held = 0);
  // Reads a request without which the call cannot go on, so its refusal is returned as an error.
  absl::Status First(google::protobuf::Message& message);

  const absl::Status& status() const { return status_; }
  // Describes the last request that was read.
  const RequestInfo& info() const { return info_; }

 private:
  absl::Status InflateIfCompressed(grpc::ByteBuffer& bytes);
  // Returns false if the bytes are malformed.
  bool Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message, size_t held);
  bool Admit(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor& type, size_t held);

  Engine& engine_;
  Right right_;
  Stream& stream_;
  absl::Status status_;
  RequestInfo info_;
  Tally::Share reserved_;
};

}  // namespace ambit::server
