#include "server/call.h"

#include <new>
#include <string>
#include <system_error>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "google/protobuf/io/coded_stream.h"
#include "grpcpp/support/proto_buffer_reader.h"
#include "server/session/errors.h"
#include "spdlog/spdlog.h"

namespace ambit::server {

absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message) {
  // Far above protobuf's 100, so that a region nested too deep is parsed and then refused by name.
  constexpr int kMaxMessageDepth = 4096;
  grpc::ProtoBufferReader reader(&bytes);
  google::protobuf::io::CodedInputStream input(&reader);
  input.SetRecursionLimit(kMaxMessageDepth);
  if (message.MergeFromCodedStream(&input) && input.ConsumedEntireMessage()) {
    return absl::OkStatus();
  }
  return core::FieldError("request", absl::StrCat("is not a valid ", message.GetTypeName(),
                                                  ", or has a region nested thousands deep"));
}

absl::Status ReadFirstRequest(grpc::internal::ReaderInterface<grpc::ByteBuffer>& stream,
                              google::protobuf::Message& message) {
  grpc::ByteBuffer bytes;
  if (!stream.Read(&bytes)) return core::FieldError("request", "is missing");
  return Parse(bytes, message);
}

absl::Status Guarded(const char* method, absl::FunctionRef<absl::Status()> body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    spdlog::error("{} ran out of memory", method);
    return absl::ResourceExhaustedError("the server is out of memory");
  } catch (const std::system_error& error) {
    spdlog::error("{} could not start a thread: {}", method, error.what());
    return absl::ResourceExhaustedError("the server is out of threads");
  }
}

grpc::Status Serve(const char* method, absl::FunctionRef<absl::Status()> body) {
  const absl::Status status = Guarded(method, body);
  if (status.ok()) return grpc::Status::OK;
  const std::string message = ShortMessage(status);
  spdlog::debug("{} failed: {}", method, absl::CHexEscape(message));
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

}  // namespace ambit::server
