// The core, in process, with a world for each surface.
#include <deque>
#include <memory>

#include "core/tick/tick.h"
#include "tests/bench/core_scene.h"
#include "tests/bench/level/contenders.h"

namespace ambit::bench {
namespace {

class Ambit : public SightContender {
 public:
  Ambit(const SightWork& work, const Options& options) : pool_(options.threads), runner_(pool_) {
    for (const SightLines& lines : work) {
      core::Tick load;
      load.writes.level = {EditOf(lines.surface)};
      Check(runner_.Run(worlds_.emplace_back(core::WorldSettings{.ground_axes = {0, 2}}), load,
                        result_));
      ticks_.emplace_back().queries.push_back(
          {.questions = lines.size(),
           .limit = 1,
           .count_only = true,
           .collision = core::Cast{.from = {lines.from.begin(), lines.from.end()},
                                   .to = {lines.to.begin(), lines.to.end()}}});
    }
  }

  void RunTick() override {
    blocked().clear();
    for (size_t i = 0; i < worlds_.size(); ++i) {
      Check(runner_.Run(worlds_[i], ticks_[i], result_));
      const core::Answers& answers = result_.answers.front();
      Check(answers.status());
      for (size_t line = 0; line < answers.size(); ++line) blocked().push_back(answers[line].count);
    }
  }

 private:
  core::ThreadPool pool_;
  core::TickRunner runner_;
  std::deque<core::World> worlds_;
  std::deque<core::Tick> ticks_;
  core::TickResult result_;
};

}  // namespace

core::LevelEdit EditOf(const Surface& surface) {
  const Geometry& own = surface.geometry;
  return {.geometry = {{own.name, own.vertices, own.triangles, own.heights, own.columns, own.cell}},
          .upserts = {.ids = {kSurfaceId}, .geometries = {own.name}}};
}

std::unique_ptr<Contender> MakeSightAmbit(const SightWork& work, const Options& options) {
  return std::make_unique<Ambit>(work, options);
}

}  // namespace ambit::bench
