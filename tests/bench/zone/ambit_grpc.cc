// The SDK, making one blocking call a tick to a server process.
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "ambit/collision.h"
#include "tests/bench/level/contenders.h"
#include "tests/bench/sidecar.h"
#include "tests/bench/zone/contenders.h"

namespace ambit::bench {
namespace {

class AmbitGrpc : public ZoneReader<AmbitGrpc> {
 public:
  AmbitGrpc(const Zone& zone, const Options& options, const WorldOptions& world_options)
      : ZoneReader(zone),
        style_(options.move_style),
        sidecar_(options),
        world_(sidecar_.CreateWorld({.history = zone.history(), .ground_axes = {0, 2}},
                                    world_options)),
        tick_(world_.NewTick()) {
    AmbitGrpc::RunTick();
  }

  void RunTick() override {
    reply_.reset();
    tick_.Clear();
    Write(zone().frame());
    Ask(zone().frame());
    reply_ = Checked(world_.Run(tick_));
    for (const WatchKey key : events().ended) watches_.erase(key);
  }

  Events events() const { return reply_.value().events(); }
  Due due() const { return reply_.value().due(); }
  size_t queries() const { return tickets_.size(); }
  Answers answers(size_t query) const {
    const Answers answers = reply_.value()[tickets_[query]];
    Check(answers.status());
    return answers;
  }

 private:
  void Write(const Zone::Frame& frame) {
    tick_.SetFrame(frame.number);
    if (frame.number == 0 && zone().terrain() != nullptr) Place(*zone().terrain(), tick_);
    for (const EntityId id : frame.despawned_ids) tick_.Remove(id);
    for (const uint32_t slot : frame.spawned_slots) {
      const Zone::Entity& entity = zone().entities()[slot];
      Check(tick_.Upsert({.id = entity.id(),
                          .position = entity.position,
                          .radius = entity.radius,
                          .tags = entity.tags()}));
    }
    const auto point = [&frame](size_t row) {
      const float* at = &frame.moved_coordinates[3 * row];
      return Point{at[0], at[1], at[2]};
    };
    const auto ids = std::span(frame.moved_ids).first(frame.moved_ids.size() - frame.teleports);
    const auto coordinates = std::span(frame.moved_coordinates).first(3 * ids.size());
    if (style_ == MoveStyle::kEach) {
      for (size_t row = 0; row < ids.size(); ++row) Check(tick_.Move(ids[row], point(row)));
    } else if (style_ == MoveStyle::kDoubles) {
      doubles_.assign(coordinates.begin(), coordinates.end());
      Check(tick_.MoveAll(ids, doubles_));
    } else {
      Check(tick_.MoveAll(ids, coordinates));
    }
    // No question reads a velocity, so any values will do.
    if (style_ == MoveStyle::kVelocities) Check(tick_.SetVelocities(ids, coordinates));
    for (size_t row = ids.size(); row < frame.moved_ids.size(); ++row) {
      Check(tick_.Teleport(frame.moved_ids[row], point(row)));
    }
  }

  void Ask(const Zone::Frame& frame) {
    using enum ZoneQuestion;
    tickets_.clear();
    const auto ask = [this](const auto& query) { tickets_.push_back(Checked(tick_.Ask(query))); };
    const ZoneQuestion question = zone().question();
    if (question == kPairs) ask(Pairs());
    for (const Zone::Blast& blast : frame.blasts) {
      Query query(Sphere(Point(blast.center), blast.radius));
      ask(question == kRewind ? query.AtFrame(blast.frame) : query);
    }
    if (frame.asker_ids.empty()) return;
    if (question == kNear) ask(Query(Around(kNearRadius)).ForEach(frame.asker_ids).IncludeAnchor());
    if (question == kAggro) {
      ask(Query(Around(kAggroRadius) && AnyTag(kPlayerTag)).ForEach(frame.asker_ids));
    }
    if (question == kViews) {
      Region view = Around(kViewRadius);
      if (zone().terrain() != nullptr)
        view = view && Unblocked().Eye(kEyeHeight).Target(kTargetHeight);
      WatchSpec spec(view);
      spec.ForEach(frame.asker_ids).IncludeAnchor().LeaveMargin(kLeaveMargin);
      if (zone().budgeted()) spec.Cap(kViewCap).Budget(kViewBudget);
      std::vector<Watch> added = Checked(tick_.AddWatches(frame.watch_keys, spec));
      for (size_t i = 0; i < added.size(); ++i) {
        watches_.emplace(frame.watch_keys[i], std::move(added[i]));
      }
    }
  }

  const MoveStyle style_;
  Sidecar sidecar_;
  World world_;
  Tick tick_;
  std::vector<double> doubles_;
  std::unordered_map<WatchKey, Watch> watches_;
  std::vector<QueryTicket> tickets_;
  std::optional<Reply> reply_;
};

}  // namespace

std::unique_ptr<Contender> MakeZoneAmbitGrpc(const Zone& zone, const Options& options) {
  return std::make_unique<AmbitGrpc>(zone, options, WorldOptions());
}

std::unique_ptr<Contender> MakeZoneAmbitWithoutRecovery(const Zone& zone, const Options& options) {
  return std::make_unique<AmbitGrpc>(zone, options, WorldOptions{.recover = false});
}

}  // namespace ambit::bench
