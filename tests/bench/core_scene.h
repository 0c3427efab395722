#pragma once

#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/tick/tick.h"
#include "tests/bench/options.h"
#include "tests/bench/scene.h"

namespace ambit::bench {

// A scene in the core, in process, and the one query, if any, that each of its ticks asks.
class CoreScene {
 public:
  // `scene` must outlive this.
  CoreScene(const Scene& scene, const Options& options, core::Query query,
            core::Kernel kernel = core::Kernel::kSquared)
      : CoreScene(scene, options, kernel) {
    tick_.queries.push_back(std::move(query));
  }
  CoreScene(const Scene& scene, const Options& options, core::Kernel kernel)
      : scene_(scene), pool_(options.threads), runner_(pool_, {.kernel = kernel}) {
    core::Tick load;
    core::Upserts& upserts = load.writes.upserts;
    upserts.ids.resize(scene.size());
    std::iota(upserts.ids.begin(), upserts.ids.end(), 0);
    upserts.positions.reserve(scene.size() * 3);
    for (const Vec3& position : scene.positions()) {
      upserts.positions.insert(upserts.positions.end(), position.begin(), position.end());
    }
    upserts.radii.assign(scene.size(), kEntityRadius);
    Check(runner_.Run(world_, load, result_));
  }

  void Write(core::Writes writes) {
    Check(runner_.Run(world_, {.writes = std::move(writes)}, result_));
  }

  void AddWatches(core::Watches watches) {
    Check(runner_.Run(world_, {.watches = {std::move(watches)}}, result_));
  }
  const core::Events& events() const { return result_.events; }

  core::Query& query() { return tick_.queries.front(); }

  // Applies the scene's last step, and asks.
  void RunTick() {
    const auto ids = scene_.moved_ids();
    const auto coordinates = scene_.moved_coordinates();
    tick_.writes.moves.ids.assign(ids.begin(), ids.end());
    tick_.writes.moves.positions.assign(coordinates.begin(), coordinates.end());
    Check(runner_.Run(world_, tick_, result_));
  }

  // Throws if the last tick's query failed.
  const core::Answers& answers() const {
    Check(result_.answers.front().status());
    return result_.answers.front();
  }

  void DropRequest() { tick_.writes = {}; }

 private:
  static void Check(const absl::Status& status) {
    if (!status.ok()) throw std::runtime_error("ambit: " + status.ToString());
  }

  const Scene& scene_;
  core::ThreadPool pool_;
  core::TickRunner runner_;
  core::World world_{{.dimensions = 3}};
  core::Tick tick_;
  core::TickResult result_;
};

}  // namespace ambit::bench
