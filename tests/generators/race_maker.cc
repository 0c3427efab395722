#include "tests/generators/race_maker.h"

#include <algorithm>
#include <cmath>

#include "tests/harness/race_fixture.h"

namespace ambit::test::race {
namespace {

constexpr size_t kWatchAnchors = 4;
constexpr uint64_t kWatches = 16;
constexpr size_t kMostQuestions = 60;

enum Kind : uint8_t { kRange, kStandings, kGap, kNeighbors, kOvertake, kSteer, kKinds };

}  // namespace

RaceMaker::RaceMaker(uint64_t seed, size_t vehicles, RaceOracle& oracle)
    : random_(seed), oracle_(oracle) {
  for (size_t i = 0; i < vehicles; ++i) ids_.push_back(i % 2 == 0 ? i : random_.Bits());
}

Tick RaceMaker::Start() {
  Tick tick;
  for (const Id id : ids_) Spawn(id, tick);
  for (uint64_t key = 0; key < kWatches; ++key) {
    const bool anchored = key % 2 == 0;
    Watch& watch = tick.watches.emplace_back(Watch{key, AnyRegion(anchored, false, key % 3)});
    if (anchored) watch.anchor = ids_[random_.Below(kWatchAnchors)];
    if (key % 5 != 0) watch.margin = random_.Real(0.5, 8);
  }
  return tick;
}

Tick RaceMaker::Stir(bool all) {
  Tick tick;
  for (size_t i = 0; i < ids_.size(); ++i) {
    const Id id = ids_[i];
    if (!all && !random_.OneIn(ids_.size() / 4)) continue;
    if (!oracle_.vehicles.contains(id) || random_.OneIn(20)) {
      Spawn(id, tick);
    } else if (i >= kWatchAnchors && random_.OneIn(30)) {
      oracle_.vehicles.erase(id);
      tick.entities.removes.push_back(id);
    } else {
      Drive(id, tick);
    }
  }
  return tick;
}

void RaceMaker::Spawn(Id id, Tick& tick) {
  Vehicle vehicle{.track =
                      random_.Pick({"ring", "ring", "ring", "ring", "pit", "road", "road", ""})};
  vehicle.along = vehicle.track == "road" ? random_.Real(-50, 550) : random_.Real(-700, 2000);
  vehicle.offset = random_.Real(-8, 13);
  if (const auto twin = oracle_.vehicles.find(random_.Pick(ids_));
      twin != oracle_.vehicles.end() && random_.OneIn(3)) {
    vehicle.track = twin->second.track;
    // The `along` of one that was projected is rounded, so a copy of it need not be level.
    const bool level = random_.OneIn(2) && !projected_.contains(twin->first);
    vehicle.along = twin->second.along + (level ? 0 : random_.Real(-3, 3));
    if (random_.OneIn(4)) vehicle.offset = twin->second.offset;
  }
  vehicle.entity.radius = random_.OneIn(4) ? 0 : random_.Real(0, random_.OneIn(40) ? 40 : 1.2);
  vehicle.entity.tags = random_.Below(4) | (random_.OneIn(16) ? 4 : 0);
  vehicle.entity.phase = random_.OneIn(2) ? 0 : random_.Below(5);
  Confine(vehicle);
  oracle_.vehicles[id] = vehicle;
  projected_.erase(id);
  tick.entities.upserts.emplace_back(id, vehicle.entity);
  if (vehicle.track.empty()) return;
  tick.placings.push_back({vehicle.track, id, AtAlong(vehicle.along, vehicle.offset)});
}

void RaceMaker::Drive(Id id, Tick& tick) {
  Vehicle& vehicle = oracle_.vehicles.at(id);
  vehicle.along += random_.Real(-1, 2) * random_.Pick({1, 5, 30});
  vehicle.offset += random_.Real(-2, 2);
  Confine(vehicle);
  if (!vehicle.track.empty() && random_.OneIn(3)) {
    tick.placings.push_back({vehicle.track, id, AtAlong(vehicle.along, vehicle.offset)});
  } else {
    projected_.insert(id);
    tick.entities.moves.emplace_back(id, vehicle.entity.position);
  }
}

void RaceMaker::Confine(Vehicle& vehicle) const {
  const bool pitted = vehicle.track == "pit";
  while (pitted && std::abs(oracle_.FromTheLine(vehicle.along)) > 48) {
    vehicle.along -= std::copysign(37.1, oracle_.FromTheLine(vehicle.along));
  }
  while (vehicle.offset < (pitted ? -4 : -8)) vehicle.offset += 1.7;
  while (vehicle.offset > (pitted ? 4 : 13)) vehicle.offset -= 3.1;
  const Spot spot = oracle_.SpotAt(vehicle.track, vehicle.along, vehicle.offset);
  vehicle.entity.position = {spot.x, spot.y};
  if (vehicle.track.empty()) vehicle.along = vehicle.offset = 0;
}

Range RaceMaker::AnyRange(bool anchored) {
  Range range{.track = random_.Pick({"ring", "ring", "ring", "pit", "road"}),
              .whole_family = random_.OneIn(2),
              .match = random_.Pick({Match::kTouches, Match::kCenter, Match::kInside}),
              .anchored = anchored && !random_.OneIn(4)};
  if (range.anchored && random_.OneIn(2)) range.track = "";
  const double from = range.anchored ? random_.Real(-100, 20) : random_.Real(-100, 700);
  const double to = from + random_.Pick({-400, -60, 3, 40, 150, 400, 1300}) * random_.Real(0.6, 1);
  if (random_.OneIn(2)) {
    range.alongs = {from, to};
  } else if (!random_.OneIn(6)) {
    range.distances = {static_cast<int32_t>(from * 100), static_cast<int32_t>(to * 100)};
  }
  if (random_.OneIn(2)) range.cross = {random_.Real(-2, 0.8)};
  if (!range.cross.empty()) range.cross.push_back(range.cross[0] + random_.Real(0, 2));
  return range;
}

Region RaceMaker::AnyRegion(bool anchored, bool boxes, int depth) {
  using enum oracle::Operator;
  if (depth == 0) return {AnyRange(anchored)};
  const oracle::Point at = {random_.Real(-120, 120), random_.Real(-120, 200)};
  Region other = random_.OneIn(2)            ? AnyRegion(anchored, boxes, depth - 1)
                 : random_.OneIn(3)          ? Region{oracle::AnyTag{1 + random_.Below(4)}}
                 : boxes && random_.OneIn(2) ? Region{oracle::Box{at, {at[0] + 150, at[1] + 150}}}
                                             : Region{oracle::Sphere{at, random_.Real(20, 200)}};
  Compound compound{random_.Pick({kAnd, kOr}), {AnyRegion(anchored, boxes, depth - 1), other}};
  for (Region& operand : compound.operands) {
    if (random_.OneIn(3)) operand = {Compound{kNot, {operand}}};
  }
  return {compound};
}

Reals RaceMaker::Column(size_t questions, double lo, double hi) {
  Reals column(random_.OneIn(2) ? 1 : questions);
  for (double& value : column) value = random_.Real(lo, hi);
  return column;
}

Query RaceMaker::AnyQuery(int kind) {
  Query query;
  const bool anchored = kind != kStandings && (kind != kRange || random_.OneIn(2));
  const size_t questions = random_.OneIn(3) ? 1 : std::min(ids_.size(), kMostQuestions);
  while (anchored && query.anchors.size() < questions) query.anchors.push_back(random_.Pick(ids_));
  const auto optional = [&](double lo, double hi) {
    return random_.OneIn(2) ? Reals() : Column(questions, lo, hi);
  };
  if (kind == kRange || (kind != kSteer && random_.OneIn(3))) {
    query.region = AnyRegion(anchored, true, random_.Whole(0, 2));
  } else if (kind != kSteer && random_.OneIn(3)) {
    query.region = {oracle::AnyTag{1 + random_.Below(4)}};
  }
  if (kind == kRange) return query;

  if (random_.OneIn(kind == kNeighbors ? 2 : 5)) query.limit = random_.Pick({0, 1, 1, 3, 20});
  query.count_only = random_.OneIn(10);
  if (kind == kStandings) query.race = Standings{random_.Pick({"ring", "pit", "road"})};
  if (kind == kGap) {
    Ids others(random_.OneIn(4) ? 1 : questions);
    for (Id& other : others) other = random_.Pick(ids_);
    query.race = Gap{others};
  }
  if (kind == kNeighbors)
    query.race = Neighbors{random_.OneIn(2), optional(0, 700), random_.OneIn(2)};
  if (kind == kOvertake) {
    query.race =
        Overtake{optional(0, 100), optional(0, random_.Pick({3, 3, 700})), optional(-5, 40)};
  }
  if (kind == kSteer) {
    Steer steer{.ahead = Column(questions, -100, 500), .cross = optional(-1.5, 1.5)};
    if (random_.OneIn(2)) {
      for (const double ahead : steer.ahead) steer.ahead_distances.push_back(ahead * 100);
      steer.ahead.clear();
    }
    steer.track = random_.Pick({"", "", "ring", "pit", "road"});
    query.race = steer;
  }
  return query;
}

std::vector<Query> RaceMaker::Queries() {
  constexpr int kCount = 3 * kKinds + 1;
  std::vector<Query> queries;
  queries.reserve(kCount);
  for (int i = 0; i < kCount; ++i) queries.push_back(AnyQuery(i % kKinds));
  return queries;
}

}  // namespace ambit::test::race
