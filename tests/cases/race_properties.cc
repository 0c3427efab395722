// Seeded races, in which every answer and event is compared with the oracle's.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>

#include "tests/generators/race_maker.h"
#include "tests/generators/track_shapes.h"
#include "tests/harness/effort.h"
#include "tests/harness/race_fixture.h"
#include "tests/oracle/race_oracle.h"

namespace ambit::test::race {
namespace {

// The oracle takes the ring and the pit for true circles when it moves a vehicle between them,
// which only an Overtake does.
void ExpectSame(const Answer& actual, const Answer& expected, bool overtake) {
  const double tolerance = overtake ? 0.005 : 1e-8;
  ASSERT_EQ(actual.code, expected.code);
  ASSERT_EQ(actual.count, expected.count);
  ASSERT_EQ(actual.ids(), expected.ids());
  for (size_t i = 0; i < actual.rows.size(); ++i) {
    const Row& row = actual.rows[i];
    const Row& wanted = expected.rows[i];
    ASSERT_NEAR(row.gap, wanted.gap, tolerance);
    ASSERT_NEAR(row.gap_distance, wanted.gap_distance, overtake ? 1 : 0);
    ASSERT_TRUE(IsNear(row.ground_point, wanted.ground_point));
    for (const int side : {0, 1}) {
      ASSERT_NEAR(row.free_widths[side], wanted.free_widths[side], tolerance);
      ASSERT_TRUE(IsNear(row.steering_points[side], wanted.steering_points[side]));
    }
  }
}

bool TagsChangeAVerdict(const Region& region, uint64_t before, uint64_t after) {
  if (const auto* test = std::get_if<oracle::AnyTag>(&region.part)) {
    return ((before & test->mask) == 0) != ((after & test->mask) == 0);
  }
  const auto* compound = std::get_if<Compound>(&region.part);
  return compound != nullptr && std::ranges::any_of(compound->operands, [&](const Region& operand) {
           return TagsChangeAVerdict(operand, before, after);
         });
}

class Property {
 public:
  Property(const SubjectMaker& make, uint64_t seed, size_t vehicles)
      : fixture_(make, {Ring(1000), Pit(), Road()}),
        oracle_{fixture_.LengthOf("ring")},
        maker_(seed, vehicles, oracle_) {}

  void Run(size_t ticks) {
    for (size_t round = 0; round < ticks && !::testing::Test::HasFailure(); ++round) {
      SCOPED_TRACE("tick " + std::to_string(round));
      for (const auto& [id, vehicle] : oracle_.vehicles) earlier_tags_[id] = vehicle.entity.tags;
      Tick tick = round == 0 ? maker_.Start() : maker_.Stir(round % 3 == 0);
      if (round == 0) watches_ = tick.watches;
      tick.queries = maker_.Queries();
      tick.queries.push_back({.fields = true});
      Reply reply = fixture_.Run(tick);
      ASSERT_NO_FATAL_FAILURE(TakePlaces(reply.answers.back()[0].rows));
      for (size_t i = 0; i + 1 < tick.queries.size(); ++i) {
        SCOPED_TRACE("query " + std::to_string(i) + ", of kind " +
                     std::to_string(tick.queries[i].race.index()));
        Judge(tick.queries[i], reply.answers[i]);
      }
      for (const Watch& watch : watches_)
        Judge(watch, reply.entered[watch.key], reply.left[watch.key]);
    }
  }

  // The rows of ranges, the rows of race questions, and the members that only a margin kept.
  size_t least_tally() const { return std::min({selected_, race_rows_, lingering_}); }

 private:
  // Places are checked against the geometry, and then believed, so that order can be exact.
  void TakePlaces(const std::vector<Row>& rows) {
    ASSERT_EQ(rows.size(), oracle_.vehicles.size());
    for (const Row& row : rows) {
      Vehicle& vehicle = oracle_.vehicles.at(row.id);
      ASSERT_EQ(row.track, vehicle.track) << row.id;
      ASSERT_NEAR(row.along, vehicle.along, 0.05) << row.id;
      ASSERT_NEAR(row.offset, vehicle.offset, 0.05) << row.id;
      const oracle::Point& position = vehicle.entity.position;
      ASSERT_TRUE(IsNear({row.position[0], row.position[1]}, {position[0], position[1]}));
      vehicle.along = row.along;
      vehicle.offset = row.offset;
      vehicle.entity.position = row.position;
    }
  }

  void Judge(const Query& query, const std::vector<Answer>& answers) {
    ASSERT_EQ(answers.size(), std::max<size_t>(query.anchors.size(), 1));
    for (size_t question = 0; question < answers.size(); ++question) {
      if (!std::holds_alternative<std::monostate>(query.race)) {
        ASSERT_NO_FATAL_FAILURE(ExpectSame(answers[question], oracle_.AnswerTo(query, question),
                                           std::holds_alternative<Overtake>(query.race)))
            << "question " << question;
        race_rows_ += answers[question].rows.size();
        continue;
      }
      const Ids ids = answers[question].ids();
      const std::optional<Id> anchor =
          query.anchors.empty() ? std::optional<Id>() : query.anchors[question];
      if (anchor && !oracle_.vehicles.contains(*anchor)) {
        ASSERT_EQ(answers[question].code, Code::kNotFound);
      } else {
        JudgeMembers({.region = *query.region, .anchor = anchor}, {}, {ids.begin(), ids.end()});
        selected_ += ids.size();
      }
    }
  }

  void Judge(const Watch& watch, const std::set<Id>& entered, const std::set<Id>& left) {
    SCOPED_TRACE("watch " + std::to_string(watch.key));
    std::set<Id>& members = members_[watch.key];
    const std::set<Id> earlier = members;
    for (const Id id : entered) ASSERT_TRUE(members.insert(id).second) << id;
    for (const Id id : left) ASSERT_EQ(members.erase(id), 1U) << id;
    JudgeMembers(watch, earlier, members);
  }

  void JudgeMembers(const Watch& watch, const std::set<Id>& earlier, const std::set<Id>& members) {
    const Vehicle* anchor = watch.anchor ? &oracle_.vehicles.at(*watch.anchor) : nullptr;
    size_t found = 0;
    for (const auto& [id, vehicle] : oracle_.vehicles) {
      if (id == watch.anchor) continue;
      const bool member = members.contains(id);
      const bool forgiven =
          earlier.contains(id) &&
          !TagsChangeAVerdict(watch.region, earlier_tags_.at(id), vehicle.entity.tags);
      const double margin = forgiven ? watch.margin : 0;
      const bool in_phase =
          anchor == nullptr || oracle::SharePhase(anchor->entity.phase, vehicle.entity.phase);
      ASSERT_EQ(member,
                in_phase && oracle_.Selects(watch.region, vehicle, anchor, margin, member ? 1 : -1))
          << "id " << id << " on " << vehicle.track << " at " << vehicle.along << ", "
          << vehicle.offset << " with radius " << vehicle.entity.radius << " and margin " << margin;
      found += member;
      lingering_ += member && margin > 0 && !oracle_.Selects(watch.region, vehicle, anchor, 0, 1);
    }
    ASSERT_EQ(found, members.size());
  }

  RaceFixture fixture_;
  RaceOracle oracle_;
  RaceMaker maker_;
  std::vector<Watch> watches_;
  std::map<Id, uint64_t> earlier_tags_;
  std::map<uint64_t, std::set<Id>> members_;
  size_t selected_ = 0;
  size_t race_rows_ = 0;
  size_t lingering_ = 0;
};

}  // namespace

std::vector<Case> Properties() {
  const struct {
    const char* name;
    size_t vehicles;
    size_t ticks;
  } sizes[] = {{"FewVehicles", 12, 120}, {"FullGrids", 90, 30}, {"Crowds", 900, 4}};
  std::vector<Case> properties;
  for (const auto& size : sizes) {
    const auto run = [size](const SubjectMaker& make) {
      Property property(make, /*seed=*/size.vehicles, size.vehicles);
      property.Run(3 + Repeats(size.ticks));
      EXPECT_GT(property.least_tally(), 0U);
    };
    properties.push_back({std::string(size.name) + "MatchTheOracle", run});
  }
  return properties;
}

std::vector<Case> EveryCase() {
  std::vector<Case> cases;
  for (const auto list : {GeometryCases, CircuitCases, VehicleCases, QuestionCases, DrivingCases,
                          RefusalCases, Properties}) {
    for (Case& test : list()) cases.push_back(std::move(test));
  }
  return cases;
}

}  // namespace ambit::test::race
