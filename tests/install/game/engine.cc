// Runs a tick in process, and prints who is in the world.
#include <iostream>

#include "core/base/thread_pool.h"
#include "core/tick/tick.h"
#include "core/world/registry.h"

int main() {
  ambit::core::Registry registry;
  const auto world = registry.Create("arena", {.dimensions = 3});
  if (!world.ok()) return 1;

  ambit::core::Tick tick;
  tick.writes.upserts = {.ids = {7}, .positions = {1, 2, 0}};
  tick.queries.emplace_back();

  ambit::core::ThreadPool pool(1);
  ambit::core::TickRunner runner(pool);
  ambit::core::TickResult result;
  if (const absl::Status status = runner.Run(**world, tick, result); !status.ok()) {
    std::cerr << status << '\n';
    return 1;
  }
  for (const auto id : result.answers[0][0].ids) std::cout << id << '\n';
}
