#pragma once

#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/tick/tick.h"
#include "tests/bench/options.h"
#include "tests/bench/scene.h"

namespace ambit::bench {

inline void Check(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error("ambit: " + status.ToString());
}

// A scene in the core, in process, and the one query, if any, that each of its ticks asks.
class CoreScene {
 public:
  // `scene` must outlive this.
  template <size_t kDimensions>
  CoreScene(const BasicScene<kDimensions>& scene, const Options& options, core::Query query,
            core::Kernel kernel = core::Kernel::kSquared)
      : CoreScene(scene, options, kernel) {
    tick_.queries.push_back(std::move(query));
  }
  template <size_t kDimensions>
  CoreScene(const BasicScene<kDimensions>& scene, const Options& options, core::Kernel kernel)
      : scattered_ids_(options.ids.scattered() ? options.ids.IdsOf(scene.moved_ids())
                                               : std::vector<uint64_t>()),
        moved_ids_(options.ids.scattered() ? scattered_ids_ : scene.moved_ids()),
        moved_coordinates_(scene.moved_coordinates()),
        pool_(options.threads),
        runner_(pool_, {.kernel = kernel}),
        world_({.dimensions = kDimensions}) {
    core::Tick load;
    core::Upserts& upserts = load.writes.upserts;
    upserts.ids.resize(scene.size());
    for (size_t i = 0; i < scene.size(); ++i) upserts.ids[i] = options.ids.IdOf(i);
    upserts.positions.reserve(scene.size() * kDimensions);
    for (const auto& position : scene.positions()) {
      upserts.positions.insert(upserts.positions.end(), position.begin(), position.end());
    }
    upserts.radii.assign(scene.radii().begin(), scene.radii().end());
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
    tick_.writes.moves.ids.Lend(moved_ids_);
    tick_.writes.moves.positions_f32.Lend(moved_coordinates_);
    Check(runner_.Run(world_, tick_, result_));
  }

  // Throws if the last tick's query failed.
  const core::Answers& answers() const {
    Check(result_.answers.front().status());
    return result_.answers.front();
  }

  void DropRequest() { tick_.writes = {}; }

 private:
  std::vector<uint64_t> scattered_ids_;  // For a scene whose movers are always the same.
  std::span<const uint64_t> moved_ids_;
  std::span<const float> moved_coordinates_;
  core::ThreadPool pool_;
  core::TickRunner runner_;
  core::World world_;
  core::Tick tick_;
  core::TickResult result_;
};

}  // namespace ambit::bench
