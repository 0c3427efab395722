#include "server/session/engine.h"

#include "absl/strings/str_cat.h"
#include "server/limits/limit_table.h"
#include "server/session/readers.h"

namespace ambit::server {

Engine::Engine(int threads, const core::TickOptions& tick_options,
               const ServerLimits& server_limits)
    : limits(WithDefaults(server_limits, tick_options.limits)),
      tick(WithLimits(tick_options, limits, memory)),
      reader_memory(ReadersShare(limits.memory, limits),
                    [this] { return ReaderMemoryInUse(*this); }),
      reader_tick(ReaderOptions(*this)),
      pool(threads) {}

absl::Status Engine::NoMemory(const char* field, Right right) const {
  if (right != Right::kWrite) return PastReadersShare(field, "memory");
  return PastLimit(absl::StrCat(field, ": the server"), limits, &ServerLimits::memory);
}

void Engine::NoteRefusal(const absl::Status& status) const {
  if (observer == nullptr || status.ok() || absl::IsCancelled(status)) return;
  const Limit* limit = LimitPassed(status);
  observer->OnRefusal(status.code(), limit == nullptr ? "" : limit->name);
}

}  // namespace ambit::server
