#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/harness/race_subject.h"

namespace ambit::test::race {

// A subject, with short ways to say what tests often do. Each call is a tick, and all but Try()
// throw if it is refused. Those that take a Spot need a 2D world.
class RaceFixture {
 public:
  RaceFixture(const SubjectMaker& make, const std::vector<Track>& tracks,
              const oracle::Settings& settings = {2});

  Reply Try(const Tick& tick) { return subject_->Run(tick); }
  Reply Run(const Tick& tick);
  // The answer to a query's first question.
  Answer Ask(const Query& query) { return Run({.queries = {query}}).answers.at(0).at(0); }
  // The same, which must be one row.
  Row AskRow(const Query& query);
  Ids Select(const Range& range, const Ids& anchors = {});

  bool Has(const std::string& track) { return subject_->LengthOf(track).has_value(); }
  double LengthOf(const std::string& track) { return subject_->LengthOf(track).value(); }

  std::vector<Row> Rows(const Project& project);
  Row PlaceOf(const std::string& track, Spot point) { return Rows({track, {point}}).at(0); }
  Path SpotsOf(const std::string& track, const Places& places);

  // Each returns where the entity then is.
  Row Add(Id id, const std::string& track, const Places& place, const oracle::Entity& entity = {});
  Row AddAt(Id id, const std::string& track, Spot point, std::optional<int32_t> lap = {});
  Row Move(Id id, Spot point) {
    return After({.entities = {.moves = {{id, {point.x, point.y}}}}}, id);
  }
  Row Teleport(Id id, Spot point);
  Row After(Tick tick, Id id);

  // Moves the entity to each point in turn, and returns where it was each time.
  std::vector<Row> Drive(Id id, const Path& path);

 private:
  std::unique_ptr<Subject> subject_;
  int dimensions_;
};

inline Places AtDistance(int32_t distance, double cross = 0) { return {{distance}, {cross}}; }
inline Places AtAlong(double along, double offset = 0) { return {{}, {}, {along}, {offset}}; }

::testing::AssertionResult IsNear(Spot actual, Spot expected, double tolerance = 0.05);

// Whether `along` rises from each row to the next, by at most `most`.
::testing::AssertionResult RunsForward(const std::vector<Row>& rows, double most);

// Whether each point comes back from its `along` and `offset`, to within a centimetre.
::testing::AssertionResult RoundTrips(RaceFixture& fixture, const std::string& track,
                                      const Path& points);

// One test, for any way of reaching the product.
struct Case {
  std::string name;
  std::function<void(const SubjectMaker&)> run;
};

#define AMBIT_RACE_CASE(function) \
  Case { #function, function }

inline void PrintTo(const Case& test, std::ostream* out) { *out << test.name; }

std::vector<Case> GeometryCases();
std::vector<Case> CircuitCases();
std::vector<Case> VehicleCases();
std::vector<Case> QuestionCases();
std::vector<Case> DrivingCases();
std::vector<Case> RefusalCases();
std::vector<Case> Properties();
std::vector<Case> EveryCase();

}  // namespace ambit::test::race
