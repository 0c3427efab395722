#include "server/grpc/request_reader.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "google/protobuf/io/coded_stream.h"
#include "grpcpp/support/proto_buffer_reader.h"
#include "server/codec/wire_survey.h"
#include "server/grpc/inflate.h"
#include "server/limits/limit_table.h"
#include "server/limits/memory_estimate.h"
#include "server/session/engine.h"

namespace ambit::server {

bool RequestReader::Next(google::protobuf::Message& message, size_t held) {
  reserved_ = nullptr;
  grpc::ByteBuffer bytes;
  if (!stream_.Read(&bytes)) return false;
  const auto start = std::chrono::steady_clock::now();
  info_ = {};
  status_ = InflateIfCompressed(bytes);
  if (status_.ok() && !Parse(bytes, message, held)) {
    status_ = core::FieldError(
        "request",
        absl::StrCat("is not a valid ", message.GetTypeName(),
                     ", has a region nested thousands deep, or is not valid gzip or deflate"));
  }
  info_.parse_time = std::chrono::steady_clock::now() - start;
  return status_.ok();
}

absl::Status RequestReader::First(google::protobuf::Message& message) {
  if (Next(message)) return info_.refusal;
  return status_.ok() ? core::FieldError("request", "is missing") : status_;
}

// An error ends the call, since not even the request's heading is known.
absl::Status RequestReader::InflateIfCompressed(grpc::ByteBuffer& bytes) {
  const ServerLimits& limits = engine_.limits;
  const std::optional<size_t> size =
      InflatedSize(bytes, std::min(limits.request_bytes, limits.memory));
  if (!size) return absl::OkStatus();
  if (*size > limits.request_bytes) {
    return PastLimit("request: its inflated bytes", limits, &ServerLimits::request_bytes);
  }
  const Tally::Share reserved = engine_.MemoryFor(right_).Reserve(MemoryBudget::Use::kWork, *size);
  if (reserved == nullptr) return engine_.NoMemory("request", right_);
  Inflate(bytes, *size);
  return absl::OkStatus();
}

bool RequestReader::Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message,
                          size_t held) {
  if (!Admit(bytes, *message.GetDescriptor(), held)) return false;
  grpc::ProtoBufferReader reader(&bytes);
  if (!info_.refusal.ok()) return ParseHeading(reader, message);
  google::protobuf::io::CodedInputStream input(&reader);
  input.SetRecursionLimit(kMaxMessageDepth);
  return message.MergeFromCodedStream(&input) && input.ConsumedEntireMessage();
}

// Sets aside the request's memory, or notes why it is refused.
bool RequestReader::Admit(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor& type,
                          size_t held) {
  const ServerLimits& limits = engine_.limits;
  if (bytes.Length() > limits.request_bytes) {
    info_.refusal = PastLimit(absl::StrCat("request: its ", bytes.Length(), " bytes"), limits,
                              &ServerLimits::request_bytes);
    return true;
  }
  grpc::ProtoBufferReader reader(&bytes);
  const std::optional<WireSurvey> survey = SurveyWire(reader, type, limits.memory, limits.messages);
  if (!survey) return false;
  if (survey->crowded != nullptr) {
    info_.refusal = PastLimit(absl::StrCat(survey->crowded->name(), ": the request"), limits,
                              &ServerLimits::messages);
    return true;
  }
  reserved_ = engine_.MemoryFor(right_).Reserve(MemoryBudget::Use::kWork,
                                                RequestBytes(survey->bytes, held));
  if (reserved_ == nullptr) {
    info_.refusal = engine_.NoMemory("request", right_);
  } else {
    info_.parsed_bytes = survey->bytes;
  }
  return true;
}

}  // namespace ambit::server
