#pragma once

#include <cstdint>
#include <stop_token>

#include "core/base/thread_pool.h"
#include "core/interest/tick_options.h"
#include "core/world/registry.h"
#include "server/session/grace_timer.h"
#include "server/session/limits.h"

namespace ambit::server {

// What all of a server's calls share.
struct Engine {
  explicit Engine(int threads, const core::TickOptions& tick_options = {},
                  const StreamLimits& stream_limits = {})
      : pool(threads), tick(tick_options), limits(stream_limits) {}

  const uint64_t instance = core::NewEpoch();
  core::Registry worlds;
  core::ThreadPool pool;
  const core::TickOptions tick;
  const StreamLimits limits;
  GraceTimer graces{worlds, pool, tick};
  // Ends the subscribers, which would never finish by themselves.
  std::stop_source stopping;
};

}  // namespace ambit::server
