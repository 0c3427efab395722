#include "server/session/read_request.h"

#include "absl/strings/str_cat.h"
#include "server/limits/limit_table.h"
#include "server/limits/memory_estimate.h"

namespace ambit::server {

RequestInfo ReadRequest(Engine& engine, Right right, std::span<const std::string_view> chunks,
                        EarlierParts held, absl::FunctionRef<bool(wire::Reader&)> read) {
  const ServerLimits& limits = engine.limits;
  RequestInfo info;
  for (const std::string_view chunk : chunks) info.wire_bytes += chunk.size();
  const bool too_long = info.wire_bytes > limits.request_bytes;
  const auto use = held.restores ? MemoryBudget::Use::kRestore : MemoryBudget::Use::kWork;
  const auto admit = [&](size_t bytes) {
    info.reserved = nullptr;
    info.reserved = engine.MemoryFor(right).Reserve(use, RequestBytes(bytes, held.bytes));
    return info.reserved != nullptr;
  };
  wire::Reader reader(chunks, {.messages = held.restores ? SIZE_MAX : limits.messages,
                               .admit = std::cref(admit),
                               .refused = too_long,
                               .widen_ids = true});
  info.well_formed = read(reader);
  info.parsed_bytes = reader.bytes();
  info.narrow_ids = reader.widened();
  if (too_long) {
    info.refusal = PastLimit(absl::StrCat("request: its ", info.wire_bytes, " bytes"), limits,
                             &ServerLimits::request_bytes);
  } else if (const core::Field* list = reader.crowded()) {
    info.refusal =
        PastLimit(absl::StrCat(list->name, held.bytes > 0 ? ": the tick" : ": the request"), limits,
                  &ServerLimits::messages);
  } else if (reader.refused()) {
    info.refusal = engine.NoMemory("request", right);
  }
  return info;
}

}  // namespace ambit::server
