// The core, in process.
#include <memory>
#include <utility>
#include <vector>

#include "core/tick/tick.h"
#include "tests/bench/core_scene.h"
#include "tests/bench/level/contenders.h"
#include "tests/bench/zone/contenders.h"

namespace ambit::bench {
namespace {

core::Region AboutAnchor(double radius) {
  return {core::Sphere{.radius = {radius}, .placement = core::Placement::kAnchored}};
}

class Ambit : public ZoneReader<Ambit> {
 public:
  Ambit(const Zone& zone, const Options& options)
      : ZoneReader(zone),
        pool_(options.threads),
        runner_(pool_),
        world_({.history = static_cast<uint32_t>(zone.history()), .ground_axes = {0, 2}}) {
    Ambit::RunTick();
  }

  void RunTick() override {
    Write(zone().frame(), tick_.writes);
    Ask(zone().frame());
    Check(runner_.Run(world_, tick_, result_));
  }

  const core::Events& events() const { return result_.events; }
  const core::Due& due() const { return result_.events.due; }
  size_t queries() const { return tick_.queries.size(); }
  const core::Answers& answers(size_t query) const {
    Check(result_.answers[query].status());
    return result_.answers[query];
  }

 private:
  void Write(const Zone::Frame& frame, core::Writes& writes) const {
    writes.Clear();
    writes.clock.frame = frame.number;
    if (frame.number == 0 && zone().terrain() != nullptr)
      writes.level = {EditOf(*zone().terrain())};
    writes.removes = frame.despawned_ids;
    for (const uint32_t slot : frame.spawned_slots) {
      const Zone::Entity& entity = zone().entities()[slot];
      writes.upserts.ids.push_back(entity.id());
      for (const float value : entity.position) writes.upserts.positions.push_back(value);
      writes.upserts.radii.push_back(entity.radius);
      writes.upserts.tags.push_back(entity.tags());
    }
    writes.moves.ids.Lend(frame.moved_ids);
    writes.moves.positions_f32.Lend(frame.moved_coordinates);
    writes.teleports.assign(frame.moved_ids.end() - frame.teleports, frame.moved_ids.end());
  }

  void Ask(const Zone::Frame& frame) {
    using enum ZoneQuestion;
    tick_.watches.clear();
    tick_.queries.clear();
    const auto ask_each = [&](core::Region region) {
      tick_.queries.push_back({.region = std::move(region),
                               .questions = frame.asker_ids.size(),
                               .anchors = frame.asker_ids,
                               .include_anchor = true});
    };
    const ZoneQuestion question = zone().question();
    if (question == kPairs) tick_.queries.push_back({.collision = core::Pairs{}});
    for (const Zone::Blast& blast : frame.blasts) {
      core::Query& query = tick_.queries.emplace_back();
      query.region = {core::Sphere{.center = {blast.center.begin(), blast.center.end()},
                                   .radius = {blast.radius}}};
      if (question == kRewind) query.moment = {core::Moment::Past::kFrame, blast.frame};
    }
    if (frame.asker_ids.empty()) return;
    if (question == kNear) ask_each(AboutAnchor(kNearRadius));
    if (question == kAggro) {
      ask_each({core::AllOf{{AboutAnchor(kAggroRadius), {core::AnyTag{{kPlayerTag}}}}}});
    }
    if (question == kViews) {
      core::Region view = AboutAnchor(kViewRadius);
      if (zone().terrain() != nullptr) {
        view = {core::AllOf{{view, {core::Unblocked{{kEyeHeight}, {kTargetHeight}}}}}};
      }
      tick_.watches.push_back({.keys = frame.watch_keys,
                               .region = std::move(view),
                               .anchors = frame.asker_ids,
                               .include_anchor = true,
                               .leave_margin = {kLeaveMargin}});
      if (zone().budgeted()) {
        tick_.watches.back().cap = {kViewCap};
        tick_.watches.back().budget = {kViewBudget};
      }
    }
  }

  core::ThreadPool pool_;
  core::TickRunner runner_;
  core::World world_;
  core::Tick tick_;
  core::TickResult result_;
};

}  // namespace

std::unique_ptr<Contender> MakeZoneAmbit(const Zone& zone, const Options& options) {
  return std::make_unique<Ambit>(zone, options);
}

}  // namespace ambit::bench
