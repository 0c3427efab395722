// Kills the server under a world with watches, and times the way back: from the start of the new
// process to the game's first good reply.
#include <chrono>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "tests/bench/case.h"
#include "tests/bench/contender.h"
#include "tests/bench/report.h"
#include "tests/bench/scene.h"
#include "tests/bench/sidecar.h"

namespace ambit::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kName = "recovery";
constexpr int kRestarts = 9;
constexpr std::chrono::minutes kLongestOutage(1);

Reply RunUntilAnswered(World& world, const Tick& tick) {
  const Clock::time_point deadline = Clock::now() + kLongestOutage;
  while (true) {
    Result<Reply> reply = world.Run(tick);
    if (reply.status().code() != Code::kUnavailable || Clock::now() > deadline) {
      return Checked(std::move(reply));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Run(const Options& options) {
  Scene scene(options.Shrunk(100'000), options.Shrunk(100'000), Layout::kClustered);
  Sidecar sidecar(options);
  World world = sidecar.CreateWorld();
  Tick tick = world.NewTick();
  EntityId id = 0;
  for (const Vec3& position : scene.positions()) {
    Check(tick.Upsert({.id = id++, .position = position, .radius = kEntityRadius}));
  }
  std::vector<EntityId> anchors(options.Shrunk(10'000));
  std::iota(anchors.begin(), anchors.end(), 0);
  const std::vector<Watch> watches =
      Checked(tick.AddWatches(WatchSpec(Around(30)).ForEach(anchors)));
  Checked(world.Run(tick));

  Timing timing{"ambit-grpc", Role::kOther};
  for (int restart = 0; restart < (options.ticks > 0 ? options.ticks : kRestarts); ++restart) {
    sidecar.Kill();
    // The world moves on in the gap.
    scene.Step();
    tick.Clear();
    Check(tick.MoveAll(scene.moved_ids(), scene.moved_coordinates()));
    Check(world.Send(tick));
    if (world.Wait().ok()) throw std::runtime_error("a server that was killed has answered");

    tick.Clear();
    const Stopwatch stopwatch;
    sidecar.Start();
    const bool recovered = RunUntilAnswered(world, tick).recovered();
    timing.Add({stopwatch.elapsed_ms(), stopwatch.cpu_ms()});

    const QueryTicket near = Checked(tick.Ask(Query(Around(30)).ForEach(anchors)));
    const Reply reply = Checked(world.Run(tick));
    for (size_t i = 0; i < watches.size(); ++i) {
      if (!recovered || Digest::Of(watches[i].members()) != Digest::Of(reply[near][i].ids)) {
        throw std::runtime_error("a watch differs from its query after a restart");
      }
      if (restart == 0) timing.hits += watches[i].members().size();
    }
  }
  Report(kName, {&timing, 1}, options);
}

}  // namespace

std::vector<Case> RecoveryCases() { return {{kName, Run}}; }

}  // namespace ambit::bench
