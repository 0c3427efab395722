#include "server/monitor/named_worlds.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

namespace ambit::server {

std::vector<WorldReading> NamedWorlds::Choose(std::vector<WorldReading> worlds,
                                              RateLimit::Clock::time_point now) {
  std::ranges::sort(worlds, std::greater<>(), [](const WorldReading& world) {
    return std::tie(world.counts.tick_time, world.name);
  });
  const auto busiest = static_cast<ptrdiff_t>(std::min(worlds.size(), kMostAtOnce / 2));
  std::ranges::sort(worlds.begin() + busiest, worlds.end(), std::greater<>(),
                    [](const WorldReading& world) {
                      return std::tie(world.entities, world.watches, world.name);
                    });

  const std::lock_guard lock(mutex_);
  const std::set<std::string> before = std::exchange(named_, {});
  std::vector<WorldReading> chosen;
  for (WorldReading& world : worlds) {
    if (chosen.size() == kMostAtOnce) break;
    if (!before.contains(world.name) && !new_names_.Take(now)) continue;
    named_.insert(world.name);
    chosen.push_back(std::move(world));
  }
  return chosen;
}

}  // namespace ambit::server
