// The tests of tracks, on the core.
#include <gtest/gtest.h>

#include <memory>
#include <utility>
#include <vector>

#include "core/base/overloaded.h"
#include "core/tick/tick.h"
#include "core/world/snapshot.h"
#include "tests/core/core_subject.h"
#include "tests/harness/race_fixture.h"
#include "tests/harness/race_observe.h"

namespace ambit::test::race {
namespace {

core::Places Convert(const Places& places) {
  return {places.distances, places.crosses, places.alongs, places.offsets};
}

core::Region Convert(const Region& region) {
  const core::Overloaded convert = {
      [](const Compound& compound) -> core::Region {
        std::vector<core::Region> operands;
        operands.reserve(compound.operands.size());
        for (const Region& operand : compound.operands) operands.push_back(Convert(operand));
        if (compound.op == oracle::Operator::kAnd) return {core::AllOf{std::move(operands)}};
        if (compound.op == oracle::Operator::kOr) return {core::AnyOf{std::move(operands)}};
        return {core::Not{std::move(operands)}};
      },
      [](const Range& range) -> core::Region {
        return {core::TrackRange{
            range.track, range.distances, range.alongs, range.cross, range.whole_family,
            ToCore(range.match),
            range.anchored ? core::Placement::kAnchored : core::Placement::kFixed}};
      },
      [](const auto& plain) { return ToCore(Asking(plain)).region; },
  };
  return std::visit(convert, region.part);
}

core::Query Convert(const Query& query) {
  const core::Overloaded convert = {
      [](std::monostate) -> core::Race { return {}; },
      [](const Project& q) -> core::Race {
        return core::Project{q.track, Flat(q.points), q.follow, q.from_alongs};
      },
      [](const Locate& q) -> core::Race { return core::Locate{q.track, Convert(q.places)}; },
      [](const Standings& q) -> core::Race { return core::Standings{q.track}; },
      [](const Gap& q) -> core::Race { return core::Gap{q.others}; },
      [](const Neighbors& q) -> core::Race {
        return core::Neighbors{q.behind, q.max_gap, q.whole_family};
      },
      [](const Overtake& q) -> core::Race {
        return core::Overtake{q.max_gap, q.clearance, q.lead};
      },
      [](const Steer& q) -> core::Race {
        return core::Steer{q.ahead, q.ahead_distances, q.cross, q.track};
      },
  };
  core::Query converted = ToCore(
      Asking({}, {.limit = query.limit, .count_only = query.count_only, .moment = query.moment}));
  converted.race = std::visit(convert, query.race);
  converted.anchors = query.anchors;
  converted.questions = std::max<size_t>(query.anchors.size(), 1);
  if (query.region) converted.region = Convert(*query.region);
  if (std::holds_alternative<std::monostate>(query.race)) converted.order = core::Order::kId;
  core::Fields& fields = converted.fields;
  fields.line_offsets = query.fields;
  fields.positions = fields.tracks = fields.places =
      query.fields && !std::holds_alternative<Project>(query.race);
  return converted;
}

core::Tick Convert(const Tick& tick) {
  core::Tick converted{.writes = ToCore(tick.entities)};
  core::Writes& writes = converted.writes;
  for (const Track& track : tick.tracks) {
    writes.tracks.push_back(DefinitionOf<core::TrackDefinition>(track));
  }
  for (const Placing& placing : tick.placings) {
    writes.placings.push_back({placing.track, {placing.id}, Convert(placing.places)});
    if (placing.lap) writes.placings.back().laps = {*placing.lap};
  }
  writes.remove_tracks = tick.remove_tracks;
  for (const Watch& watch : tick.watches) {
    converted.watches.push_back(
        {.keys = {watch.key}, .region = Convert(watch.region), .leave_margin = {watch.margin}});
    if (watch.anchor) converted.watches.back().anchors = {*watch.anchor};
  }
  for (const Query& query : tick.queries) converted.queries.push_back(Convert(query));
  return converted;
}

class CoreRaceSubject : public Subject {
 public:
  CoreRaceSubject(const oracle::Settings& settings, const CoreSetup& setup)
      : world_(std::make_shared<core::World>(
            core::WorldSettings{settings.dimensions, settings.history, settings.ground})),
        pool_(setup.threads),
        runner_(pool_, {.kernel = setup.kernel}) {}

  Reply Run(const Tick& tick) override {
    const core::Tick converted = Convert(tick);
    if (const absl::Status status = runner_.Run(*world_, converted, result_); !status.ok()) {
      return {std::string(status.message())};
    }
    Reply reply{.version = result_.version};
    for (size_t i = 0; i < result_.answers.size(); ++i) {
      reply.answers.push_back(Read(result_.answers[i], converted.queries[i].questions));
    }
    const core::Events& events = result_.events;
    for (size_t watch = 0, row = 0; watch < events.keys.size(); ++watch) {
      for (const size_t end = row + events.counts[watch]; row < end; ++row) {
        const core::Change change = events.changes[row];
        if (change == core::Change::kReplaced) continue;
        (change == core::Change::kEntered ? reply.entered : reply.left)[events.keys[watch]].insert(
            events.ids[row]);
      }
    }
    return reply;
  }

  std::optional<double> LengthOf(const std::string& name) override {
    const core::World::View view = world_->Read();
    const core::TrackId track = view->tracks().Find(name);
    if (track == core::kNoTrackId) return std::nullopt;
    return view->tracks()[track].length();
  }

 private:
  std::vector<Answer> Read(const core::Answers& answers, size_t questions) const {
    const auto code = [](const absl::Status& status) { return static_cast<Code>(status.code()); };
    std::vector<Answer> read(questions, {code(answers.status())});
    for (size_t i = 0; i < answers.size(); ++i) {
      read.at(i) = Observe(answers[i], code(core::OutcomeStatus(answers[i].outcome, {})),
                           world_->settings().dimensions);
    }
    return read;
  }

  const std::shared_ptr<core::World> world_;
  core::ThreadPool pool_;
  core::TickRunner runner_;
  core::TickResult result_;
};

class RaceTest : public ::testing::TestWithParam<Case> {};

TEST_P(RaceTest, OnEveryTarget) {
  for (const CoreSetup& setup : SomeSetups()) {
    const ForcedTarget target(setup.target);
    SCOPED_TRACE(std::string(core::SimdTargetName()) + " x" + std::to_string(setup.threads));
    GetParam().run([&](const oracle::Settings& settings) {
      return std::make_unique<CoreRaceSubject>(settings, setup);
    });
    if (HasFailure() || IsSkipped()) return;
  }
}

INSTANTIATE_TEST_SUITE_P(, RaceTest, ::testing::ValuesIn(EveryCase()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test::race
