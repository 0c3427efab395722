// The core, in process.
#include <stdexcept>
#include <vector>

#include "core/tick/tick.h"
#include "tests/bench/scene.h"
#include "tests/bench/track/contenders.h"

namespace ambit::bench {
namespace {

class Ambit : public Contender {
 public:
  Ambit(const RaceScene& scene, const Options& options)
      : scene_(scene), pool_(options.threads), runner_(pool_) {
    const std::vector<uint64_t> ids(scene.ids().begin(), scene.ids().end());
    core::Tick load;
    load.writes.tracks = {{.name = kTrackName,
                           .points = scene.center_line(),
                           .left = {kHalfWidth},
                           .right = {kHalfWidth}}};
    load.writes.upserts = {.ids = ids,
                           .positions = {scene.coordinates().begin(), scene.coordinates().end()},
                           .radii = std::vector(ids.size(), kEntityRadius)};
    load.writes.placings = {{.track = kTrackName, .ids = ids, .laps = scene.Laps()}};
    Check(runner_.Run(world_, load, result_));
    tick_.queries.push_back({.race = core::Standings{kTrackName}});
  }

  void RunTick() override {
    tick_.writes.moves.ids.Lend(scene_.ids());
    tick_.writes.moves.positions_f32.Lend(scene_.coordinates());
    Check(runner_.Run(world_, tick_, result_));
  }

  uint64_t ReadAnswers() const override { return SumOfAnswers(result_.answers.front()); }
  std::vector<Digest> Digests() const override {
    Check(result_.answers.front().status());
    return scene_.Judge(result_.answers.front()[0].ids);
  }

 private:
  static void Check(const absl::Status& status) {
    if (!status.ok()) throw std::runtime_error("ambit: " + status.ToString());
  }

  const RaceScene& scene_;
  core::ThreadPool pool_;
  core::TickRunner runner_;
  core::World world_{{.dimensions = 2}};
  core::Tick tick_;
  core::TickResult result_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitRanker(const RaceScene& scene, const Options& options) {
  return std::make_unique<Ambit>(scene, options);
}

}  // namespace ambit::bench
