// Bad input gets an error that names the field, and changes nothing.
#include <limits>
#include <string>

#include "tests/generators/track_shapes.h"
#include "tests/harness/race_fixture.h"

namespace ambit::test::race {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Steward {
 public:
  explicit Steward(const SubjectMaker& make) : fixture_(make, {Ring(), Pit()}) {
    fixture_.Add(1, "ring", AtDistance(0x14000));
    fixture_.Add(2, "pit", AtDistance(0x100));
    before_ = fixture_.Run(audit_);
  }

  // The tick also carries good writes, which must not happen either.
  void Refuses(Tick tick, const std::string& word) {
    SCOPED_TRACE("refusal " + std::to_string(count_++) + ", of " + word);
    tick.tracks.insert(tick.tracks.begin(), Road());
    tick.entities.moves = {{2, {0, 0}}};
    const std::string error = fixture_.Try(tick).error;
    EXPECT_NE(error.find(word), std::string::npos) << "the error is \"" << error << "\"";
    const Reply after = fixture_.Run(audit_);
    EXPECT_EQ(after.version, before_.version);
    EXPECT_TRUE(after.answers == before_.answers);
    EXPECT_FALSE(fixture_.Has("road"));
    before_ = after;
  }

 private:
  const Tick audit_{.queries = {{.fields = true}, {Locate{"ring", {{0x1234}, {1}}}}}};
  RaceFixture fixture_;
  Reply before_;
  int count_ = 0;
};

void BadTracksAreRefused(const SubjectMaker& make) {
  Steward steward(make);
  const auto refuses = [&](Track track, void (*spoil)(Track&), const std::string& word) {
    spoil(track);
    steward.Refuses({.tracks = {track}}, word);
  };
  refuses(Ring(), [](Track& t) { t.name = ""; }, "name");
  refuses(Ring(), [](Track& t) { t.name.assign(257, 'x'); }, "name");
  refuses(Ring(), [](Track& t) { t.points = {}; }, "points");
  refuses(Ring(), [](Track& t) { t.points.resize(2); }, "points");
  refuses(Ring(), [](Track& t) { t.points = {{0, 0}, {1, 1}, {1, 1}, {0, 0}}; }, "points");
  refuses(Road(), [](Track& t) { t.points[1] = t.points[0]; }, "points");
  refuses(Ring(), [](Track& t) { t.points[199].y = kNan; }, "points");
  refuses(Ring(), [](Track& t) { t.points[7].x = 1e23; }, "points");
  refuses(Ring(), [](Track& t) { t.bezier = Line({0, 0}, {9, 9}, 3); }, "bezier");
  refuses(Ring(), [](Track& t) { t.points.swap(t.bezier); }, "bezier");
  refuses(Ring(), [](Track& t) { t.left = {0}; }, "left");
  refuses(Ring(), [](Track& t) { t.left = {}; }, "left");
  refuses(Ring(), [](Track& t) { t.left = {kInfinity}; }, "left");
  refuses(Road(), [](Track& t) { t.right[1] = -1; }, "right");
  refuses(Ring(), [](Track& t) { t.right = {kNan}; }, "right");
  refuses(Ring(), [](Track& t) { t.right = {1, 2}; }, "right");
  refuses(Ring(), [](Track& t) { t.spacing = -1; }, "spacing");
  refuses(Ring(), [](Track& t) { t.spacing = 1e-300; }, "spacing");
  refuses(Ring(), [](Track& t) { t.racing_line = {{0, 0}, {1, kNan}, {2, 5}}; }, "racing_line");
  refuses(Pit(), [](Track& t) { t.parent = ""; }, "parent");
  refuses(Pit(), [](Track& t) { t.parent_alongs = {1}; }, "parent_alongs");
  refuses(Pit(), [](Track& t) { t.parent_alongs = {1, kNan}; }, "parent_alongs");
  refuses(Hairpin(), [](Track& t) { t.parent = "never"; }, "parent");
  refuses(Hairpin(), [](Track& t) { t.parent = "pit"; }, "parent");
  refuses(Hairpin(), [](Track& t) { t.parent = t.name; }, "parent");
}

void BadPlacingsAreRefused(const SubjectMaker& make) {
  Steward steward(make);
  steward.Refuses({.placings = {{"never", 1, AtAlong(0)}}}, "never");
  steward.Refuses({.placings = {{"ring", 1, AtAlong(kNan)}}}, "along");
  steward.Refuses({.placings = {{"ring", 1, AtAlong(0, 1e23)}}}, "offset");
  steward.Refuses({.placings = {{"ring", 1, AtDistance(0, kInfinity)}}}, "cross");
  // Each value is within bounds, but the centre would not be.
  steward.Refuses({.placings = {{"ring", 1, AtDistance(0, 1e15)}}}, "place");
  steward.Refuses({.remove_tracks = {"pit"}}, "pit");
}

void BadQuestionsAreRefused(const SubjectMaker& make) {
  Steward steward(make);
  const auto refuses = [&](const Query& query, const std::string& word) {
    steward.Refuses({.queries = {query}}, word);
  };
  refuses({Project{"ring", {{kNan, 0}}}}, "points");
  refuses({Project{"ring", {{0, 0}}, false, {1, 2}}}, "along");
  refuses({Project{"ring", {{0, 0}}, false, {kInfinity}}}, "along");
  refuses({Locate{"ring", AtAlong(kNan)}}, "along");
  refuses({Locate{"ring", AtDistance(0, kNan)}}, "cross");
  refuses({Neighbors{false, {-1}}, {1}}, "max_gap");
  refuses({Overtake{.max_gap = {kNan}}, {1}}, "max_gap");
  refuses({Overtake{.clearance = {-1}}, {1}}, "clearance");
  refuses({Overtake{.lead = {kInfinity}}, {1}}, "lead");
  refuses({Steer{.ahead = {kNan}}, {1}}, "ahead");
  refuses({Steer{.ahead = {1}, .cross = {1e23}}, {1}}, "cross");
  refuses({.region = Region{Range{.track = "ring", .alongs = {0, kNan}}}}, "along");
  refuses({.region = Region{Range{.track = "ring", .cross = {1, -1}}}}, "cross");
  refuses({.region = Region{Range{.alongs = {0, 1}, .anchored = true}}}, "anchor");
}

}  // namespace

std::vector<Case> RefusalCases() {
  return {AMBIT_RACE_CASE(BadTracksAreRefused), AMBIT_RACE_CASE(BadPlacingsAreRefused),
          AMBIT_RACE_CASE(BadQuestionsAreRefused)};
}

}  // namespace ambit::test::race
