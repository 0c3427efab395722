// The slowest of many `sparse` ticks, beside a tick that rebuilds the same world's tree.
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "absl/strings/str_format.h"
#include "tests/bench/case.h"
#include "tests/bench/core_scene.h"
#include "tests/bench/region/contenders.h"
#include "tests/bench/report.h"

namespace ambit::bench {
namespace {

constexpr const char* kStall = "sparse-slowest";
constexpr size_t kSparseEntities = 1'000'000;
constexpr size_t kSparseActors = 1'000;
constexpr int kSparseTicks = 1'000;
constexpr size_t kRebuilds = 3;
// Few more than it takes to force a rebuild, so that the moves themselves add little.
constexpr size_t kEntitiesPerLeap = 12;

double QuickestRebuild(const Scene& scene, const Options& options) {
  CoreScene world(scene, options, core::Kernel::kSquared);
  double quickest = HUGE_VAL;
  for (size_t round = 1; round <= kRebuilds; ++round) {
    core::Writes leaps;
    for (size_t id = 0; id < scene.size(); id += kEntitiesPerLeap) {
      const Vec3& to = scene.positions()[(id + round * kEntitiesPerLeap) % scene.size()];
      leaps.moves.ids.push_back(id);
      leaps.moves.positions.insert(leaps.moves.positions.end(), to.begin(), to.end());
    }
    quickest = std::min(quickest, TimeOf([&] { world.Write(std::move(leaps)); }).elapsed_ms);
  }
  return quickest;
}

void RunStall(const Options& options) {
  if (!options.Wants("ambit")) return;
  const size_t actors = options.Shrunk(kSparseActors);
  RegionWork work(options.Shrunk(kSparseEntities), actors, actors, Layout::kUniform,
                  Question::kSphere);
  const double rebuild = QuickestRebuild(work.scene, options);

  const std::unique_ptr<Contender> ambit = MakeAmbit(work, options);
  const int ticks = options.ticks > 0 ? options.ticks : kSparseTicks;
  Timing timing{"ambit", Role::kCore};
  for (int tick = 0; tick < ticks; ++tick) {
    work.scene.Step();
    timing.Add(TimeOf([&] {
      ambit->RunTick();
      ambit->ReadAnswers();
    }));
  }

  if (options.json) {
    PrintJson(kStall, timing, absl::StrFormat(R"("rebuild_ms": %.4f)", rebuild));
  } else {
    const double slowest = std::ranges::max(timing.tick_ms);
    absl::PrintF("%s: the slowest of %d ticks takes %.3f ms, %.3f of a rebuild's %.3f ms\n\n",
                 kStall, ticks, slowest, slowest / rebuild, rebuild);
  }
}

}  // namespace

Case StallCase() { return {kStall, RunStall}; }

}  // namespace ambit::bench
