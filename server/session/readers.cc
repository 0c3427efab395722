#include "server/session/readers.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/tick/population.h"
#include "server/host/memory.h"
#include "server/session/recovery.h"

namespace ambit::server {

absl::Status ReadOnlyError(const char* action) {
  return absl::PermissionDeniedError(absl::StrCat("token: is read-only, and may not ", action));
}

size_t ReadersShare(size_t limit, const ServerLimits& limits) {
  const size_t percent = limits.reader_share;
  return std::max<size_t>(limit / 100 * percent + limit % 100 * percent / 100, 1);
}

absl::Status PastReadersShare(const char* field, const char* what) {
  return core::ForReaders(absl::ResourceExhaustedError(
      absl::StrCat(field, ": the server would pass the limit of ", what)));
}

core::TickOptions ReaderOptions(Engine& engine) {
  core::TickOptions options = engine.tick;
  core::Limits& limits = options.limits;
  for (size_t* limit :
       {&limits.watches, &limits.watch_bytes, &limits.watch_members, &limits.watch_candidates}) {
    *limit = ReadersShare(*limit, engine.limits);
  }
  options.memory = &engine.reader_memory;
  options.reader = {.time_share = static_cast<double>(engine.limits.reader_share) / 100,
                    .watch_memory = &engine.reader_watch_memory};
  return options;
}

// The readers' budget also fills as the server does, and sooner, so that at each of MemoryBudget's
// thresholds they are refused before the game is.
size_t ReaderMemoryInUse(const Engine& engine) {
  constexpr size_t kFullAtPercent = 85;
  return std::max(engine.reader_watch_memory.load(),
                  ReadersShare(ResidentMemory() * 100 / kFullAtPercent, engine.limits));
}

bool ReadersHoldMuch(const Engine& engine) {
  return engine.reader_watch_memory > engine.limits.memory / 100;
}

void EvictReaders(Engine& engine) {
  for (const auto& [name, world] : engine.worlds.List()) {
    core::EvictReaders(*world, engine.pool, engine.tick);
  }
  ReturnFreeMemory();
}

absl::Status ConfineReader(const Engine& engine, core::Tick& tick) {
  if (tick.writes.rows() > 0) return ReadOnlyError("write");
  if (tick.grace) return ReadOnlyError("give a grace");
  tick.writes.clock = {};
  tick.recovery.reset();
  // A reader can take back its own watches, but not those of a writer whose id it has seen.
  if (tick.stamp.writer != 0) tick.stamp.writer ^= engine.reader_mask;
  return absl::OkStatus();
}

absl::Status ResumeReader(Engine& engine, const wire::ResumeRequest& request,
                          wire::ResumeReply& reply) {
  const auto world = WorldToResume(engine, request, Right::kRead);
  if (absl::IsPermissionDenied(world.status())) {
    return absl::UnavailableError("world: no writer has brought it back yet");
  }
  AMBIT_RETURN_IF_ERROR(core::Prefixed("world: ", world.status()));
  reply.instance = engine.instance;
  reply.epoch = (*world)->epoch();
  reply.intact = true;
  return absl::OkStatus();
}

}  // namespace ambit::server
