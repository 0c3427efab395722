// The tests of tracks, through the SDK and a real server.
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tests/e2e/live_server.h"
#include "tests/e2e/sdk_subject.h"
#include "tests/harness/race_fixture.h"
#include "tests/harness/race_observe.h"

namespace ambit::test::race {
namespace {

template <typename T>
Parameter<T> Values(const std::vector<T>& column) {
  return column.size() == 1 ? Parameter<T>(column[0]) : Each(column);
}

ambit::TrackPlaces Convert(const Places& places) {
  return places.alongs.empty() ? AtDistances(places.distances, places.crosses)
                               : AtAlongs(places.alongs, places.offsets);
}

Shape Convert(const Range& range) {
  TrackRange stretch(range.track);
  if (!range.distances.empty()) stretch = stretch.Distances(range.distances[0], range.distances[1]);
  if (!range.alongs.empty()) stretch = stretch.Alongs(range.alongs[0], range.alongs[1]);
  if (!range.cross.empty()) stretch = stretch.Cross(range.cross[0], range.cross[1]);
  if (range.whole_family) stretch = stretch.WholeFamily();
  Shape shape = range.anchored ? Anchored(stretch) : Shape(stretch);
  if (range.match == Match::kTouches) return shape;
  return range.match == Match::kCenter ? Center(shape) : Inside(shape);
}

ambit::Region Convert(const Region& region) {
  const oracle::Cases convert = {
      [](const Compound& compound) -> ambit::Region {
        const ambit::Region first = Convert(compound.operands[0]);
        if (compound.op == oracle::Operator::kNot) return !first;
        const ambit::Region second = Convert(compound.operands.at(1));
        return compound.op == oracle::Operator::kAnd ? first && second : first || second;
      },
      [](const Range& range) -> ambit::Region { return Convert(range); },
      [](const oracle::Sphere& sphere) -> ambit::Region {
        return Sphere(sphere.center, sphere.radius);
      },
      [](const oracle::Box& box) -> ambit::Region { return Box(box.lo, box.hi); },
      [](oracle::AnyTag tag) -> ambit::Region { return AnyTag(tag.mask); },
  };
  return std::visit(convert, region.part);
}

ambit::Query Start(const Query& query) {
  const Ids& anchors = query.anchors;
  const oracle::Cases start = {
      [&](std::monostate) -> ambit::Query {
        ambit::Query plain;
        if (!anchors.empty()) plain.ForEach(anchors);
        return plain.OrderById();
      },
      [](const Project& q) -> ambit::Query {
        ambit::Project project(q.track, Flat(q.points));
        if (q.follow) project.Follow();
        if (!q.from_alongs.empty()) project.FollowFrom(q.from_alongs);
        return project;
      },
      [](const Locate& q) -> ambit::Query { return ambit::Locate(q.track, Convert(q.places)); },
      [](const Standings& q) -> ambit::Query { return ambit::Standings(q.track); },
      [&](const Gap& q) -> ambit::Query {
        return ambit::Gap(anchors,
                          q.others.size() == 1 ? IdParameter(q.others[0]) : IdParameter(q.others));
      },
      [&](const Neighbors& q) -> ambit::Query {
        ambit::Neighbors neighbors(anchors);
        if (q.behind) neighbors.Behind();
        if (!q.max_gap.empty()) neighbors.Within(Values(q.max_gap));
        if (q.whole_family) neighbors.WholeFamily();
        return neighbors;
      },
      [&](const Overtake& q) -> ambit::Query {
        ambit::Overtake overtake(anchors);
        if (!q.max_gap.empty()) overtake.Within(Values(q.max_gap));
        if (!q.clearance.empty()) overtake.Clearance(Values(q.clearance));
        if (!q.lead.empty()) overtake.Lead(Values(q.lead));
        return overtake;
      },
      [&](const Steer& q) -> ambit::Query {
        ambit::Steer steer = q.ahead.empty()
                                 ? ambit::Steer::ByDistance(anchors, Values(q.ahead_distances))
                                 : ambit::Steer(anchors, Values(q.ahead));
        if (!q.cross.empty()) steer.Cross(Values(q.cross));
        if (!q.track.empty()) steer.Toward(q.track);
        return steer;
      },
  };
  return std::visit(start, query.race);
}

ambit::Query Convert(const Query& query) {
  ambit::Query converted = Start(query);
  if (query.region) converted.Where(Convert(*query.region));
  if (query.limit) converted.Limit(*query.limit);
  if (query.count_only) converted.CountOnly();
  if (query.fields) converted.WithLineOffsets();
  if (query.fields && !std::holds_alternative<Project>(query.race)) {
    converted.WithPositions().WithTracks().WithPlaces();
  }
  if (query.moment.version) converted.AtVersion(*query.moment.version);
  if (query.moment.time) converted.AtTime(*query.moment.time);
  return converted.Ahead(query.moment.ahead);
}

class SdkRaceSubject : public Subject {
 public:
  explicit SdkRaceSubject(const oracle::Settings& settings)
      : world_(server_.Open("race", settings)) {}

  Reply Run(const Tick& tick) override {
    tick_.Clear();
    first_error_ = {};
    AddChanges(tick);
    std::vector<QueryTicket> tickets;
    for (const Query& query : tick.queries) {
      const Result<QueryTicket> ticket = tick_.Ask(Convert(query));
      if (Keep(ticket.status())) tickets.push_back(*ticket);
    }
    if (!first_error_.ok()) return {first_error_.message()};
    const Result<ambit::Reply> result = world_.Run(tick_);
    if (!result.ok()) return {result.status().message()};

    Reply reply{.version = result->version()};
    for (const QueryTicket& ticket : tickets) {
      const Answers answers = (*result)[ticket];
      std::vector<Answer>& read = reply.answers.emplace_back();
      for (size_t i = 0; i < answers.size(); ++i) {
        read.push_back(
            Observe(answers[i], static_cast<Code>(answers[i].status.code()), world_.dimensions()));
      }
    }
    result->events().ForEach([&](WatchKey key, Id id, Change change, int /*band*/) {
      if (change != Change::kReplaced)
        (IsLeave(change) ? reply.left : reply.entered)[key].insert(id);
    });
    return reply;
  }

  std::optional<double> LengthOf(const std::string& name) override {
    const std::vector<TrackInfo> tracks = client_.GetTracks("race").value();
    for (const TrackInfo& info : tracks) {
      if (info.track.name == name) return info.length;
    }
    return std::nullopt;
  }

 private:
  bool Keep(const Status& status) {
    if (first_error_.ok()) first_error_ = status;
    return status.ok();
  }

  void AddChanges(const Tick& tick) {
    for (const Track& track : tick.tracks)
      Keep(tick_.DefineTrack(DefinitionOf<ambit::Track>(track)));
    Keep(AddWrites(tick.entities, tick_));
    for (const auto& [track, id, places, lap] : tick.placings) {
      if (track.empty()) {
        tick_.TakeOffTrack(id);
      } else if (places.distances.empty() && places.alongs.empty()) {
        Keep(tick_.PutOnTrack(id, track, lap));
      } else {
        Keep(tick_.MoveAllOnTrack({&id, 1}, track, Convert(places)));
      }
    }
    for (const std::string& track : tick.remove_tracks) Keep(tick_.RemoveTrack(track));
    for (const Watch& watch : tick.watches) {
      WatchSpec spec(Convert(watch.region));
      if (watch.anchor) spec.For(*watch.anchor);
      Result<ambit::Watch> added = tick_.AddWatch(watch.key, spec.LeaveMargin(watch.margin));
      if (Keep(added.status())) watches_.push_back(*std::move(added));
    }
  }

  LiveServer server_;
  Client client_ = server_.Connect();
  World world_;
  ambit::Tick tick_ = world_.NewTick();
  Status first_error_;
  std::vector<ambit::Watch> watches_;
};

class RaceTest : public ::testing::TestWithParam<Case> {};

TEST_P(RaceTest, ThroughTheSdk) {
  GetParam().run(
      [](const oracle::Settings& settings) { return std::make_unique<SdkRaceSubject>(settings); });
}

INSTANTIATE_TEST_SUITE_P(, RaceTest, ::testing::ValuesIn(EveryCase()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test::race
