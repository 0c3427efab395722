#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "core/base/instant.h"
#include "core/base/thread_pool.h"
#include "core/watch/tick_options.h"
#include "core/world/registry.h"
#include "server/limits/memory_budget.h"

namespace ambit::server {

// Removes the entities of writers that have gone, on a thread that sleeps until a grace runs out.
//
// Threads: safe.
class GraceTimer {
 public:
  // The arguments must outlive the timer.
  GraceTimer(core::Registry& worlds, core::ThreadPool& pool, const core::TickOptions& options,
             MemoryBudget& memory);

  // Says that a grace runs out at `due`, unless its writer comes back.
  void WakeBy(core::Instant due);

 private:
  void Run(const std::stop_token& stop);
  bool SleepUntilDue(const std::stop_token& stop);
  void Expire();

  core::Registry& worlds_;
  core::ThreadPool& pool_;
  const core::TickOptions& options_;
  MemoryBudget& memory_;

  std::mutex mutex_;
  std::condition_variable_any sooner_;
  std::optional<core::Instant> due_ ABSL_GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace ambit::server
