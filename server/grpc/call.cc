#include "server/grpc/call.h"

#include <cstddef>
#include <new>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/strings/escaping.h"
#include "core/base/checks.h"
#include "server/codec/errors.h"
#include "server/limits/limit_table.h"
#include "server/session/engine.h"
#include "server/session/readers.h"
#include "spdlog/spdlog.h"

namespace ambit::server {

namespace {

// Each call has a thread and buffers, so only a few may start once memory has run short.
constexpr size_t kMaxCallsWhenOverdrawn = 32;

std::string_view Authorization(const grpc::ServerContext& context) {
  const auto& metadata = context.client_metadata();
  const auto header = metadata.find("authorization");
  if (header == metadata.end()) return {};
  return {header->second.data(), header->second.size()};
}

absl::StatusOr<Tally::Share> CountCall(Engine& engine, CallKind kind, Right right) {
  const bool is_stream = kind == CallKind::kStream;
  const LimitMember limit = is_stream ? &ServerLimits::streams : &ServerLimits::calls;
  const bool reads = right != Right::kWrite;
  Tally& writers = is_stream ? engine.streams : engine.calls;
  Tally& readers = is_stream ? engine.reader_streams : engine.reader_calls;
  Tally& open = reads ? readers : writers;
  const size_t most = engine.limits.*limit;
  Tally::Share counted = open.Take(1, reads ? ReadersShare(most, engine.limits) : most);
  if (counted == nullptr) {
    return reads ? PastReadersShare("call", is_stream ? "streams" : "calls")
                 : PastLimit("call: the server", engine.limits, limit);
  }
  if (open.total() > kMaxCallsWhenOverdrawn && engine.MemoryFor(right).Overdrawn()) {
    return engine.NoMemory("call", right);
  }
  return counted;
}

absl::Status Enter(const CallAdmission& admission, const grpc::ServerContext& context,
                   absl::FunctionRef<absl::Status(Right)> body,
                   const std::function<void()>& on_cancel) {
  const absl::StatusOr<Right> right = admission.gate.Admit(Authorization(context));
  AMBIT_RETURN_IF_ERROR(right.status());
  if (admission.callers == Callers::kWriters && *right != Right::kWrite) {
    return PastReadersShare("connection", "connections");
  }
  const absl::StatusOr<Tally::Share> counted = CountCall(admission.engine, admission.kind, *right);
  AMBIT_RETURN_IF_ERROR(counted.status());
  // A client whose call is cancelled comes back, with the token that it has by then.
  const auto followed = admission.gate.Follow(Authorization(context), *right, [&] {
    context.TryCancel();
    if (on_cancel) on_cancel();
  });
  return body(*right);
}

}  // namespace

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

grpc::Status CallAdmission::Serve(const grpc::ServerContext& context,
                                  absl::FunctionRef<absl::Status(Right)> body,
                                  const std::function<void()>& on_cancel) const {
  const absl::Status status =
      Guarded(method, [&] { return Enter(*this, context, body, on_cancel); });
  if (status.ok()) return grpc::Status::OK;
  engine.NoteRefusal(status);
  const std::string message = ShortMessage(status);
  spdlog::debug("{} failed: {}", method, absl::CHexEscape(message));
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

}  // namespace ambit::server
