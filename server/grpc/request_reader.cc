#include "server/grpc/request_reader.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "proto/wire/byte_buffer.h"
#include "server/grpc/inflate.h"
#include "server/limits/limit_table.h"

namespace ambit::server {

bool RequestReader::Await() {
  info_ = {};
  return stream_.Read();
}

absl::Status RequestReader::ReadWith(absl::FunctionRef<bool(wire::Reader&)> read,
                                     EarlierParts held) {
  const auto start = std::chrono::steady_clock::now();
  if (const auto& piped = stream_.piped()) {
    info_ = ReadRequest(call_.engine, right_, {&*piped, 1}, held, read);
  } else {
    AMBIT_RETURN_IF_ERROR(InflateIfCompressed());
    info_ = ReadRequest(call_.engine, right_, wire::Chunks(stream_.buffer()).views(), held, read);
  }
  stream_.Release();
  info_.parse_time = std::chrono::steady_clock::now() - start;
  if (info_.well_formed) return absl::OkStatus();
  // Each method's request is named after it, but TickOnce takes Tick's.
  return core::FieldError(
      "request",
      absl::StrCat("is not a valid ambit.v1.", absl::StripSuffix(call_.method, "Once"),
                   "Request, has a region nested thousands deep, or is not valid gzip or deflate"));
}

absl::Status RequestReader::InflateIfCompressed() {
  Engine& engine = call_.engine;
  const ServerLimits& limits = engine.limits;
  const std::optional<size_t> size =
      InflatedSize(stream_.buffer(), std::min(limits.request_bytes, limits.memory));
  if (!size) return absl::OkStatus();
  if (*size > limits.request_bytes) {
    return PastLimit("request: its inflated bytes", limits, &ServerLimits::request_bytes);
  }
  const Tally::Share reserved = engine.MemoryFor(right_).Reserve(MemoryBudget::Use::kWork, *size);
  if (reserved == nullptr) return engine.NoMemory("request", right_);
  Inflate(stream_.buffer(), *size);
  return absl::OkStatus();
}

}  // namespace ambit::server
