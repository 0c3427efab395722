// nearest, cast and pairs on a real map and real robots, against every ball tried on every ball.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tests/cli/ambit_process.h"
#include "tests/generators/random.h"
#include "tests/harness/shared_data.h"
#include "tests/harness/temp_dir.h"
#include "tests/oracle/solid.h"

namespace ambit::test {
namespace {

using oracle::Point;

// By the ids that start a line of output.
using Findings = std::map<std::vector<double>, oracle::Finding>;

std::string Text(const Point& values) {
  std::ostringstream text;
  text.precision(17);
  for (size_t i = 0; i < values.size(); ++i) text << (i > 0 ? "," : "") << values[i];
  return text.str();
}

// The output has each row that it must, and no other but those in doubt. A value after the ids is
// within its bounds.
void ExpectRows(const ProcessResult& result, Findings findings, size_t ids) {
  ASSERT_THAT(result, Prints(testing::Not("")));
  for (const std::vector<double>& row : ParseRows(result.out)) {
    const auto found = findings.extract(std::vector(row.begin(), row.begin() + ids));
    ASSERT_TRUE(found && found.mapped().truth != oracle::Truth::kNo) << "extra: " << Text(row);
    if (row.size() == ids) continue;
    EXPECT_GE(row.back(), found.mapped().lo) << Text(row);
    EXPECT_LE(row.back(), found.mapped().hi) << Text(row);
  }
  for (const auto& [key, finding] : findings) {
    EXPECT_NE(finding.truth, oracle::Truth::kYes) << "missing: " << Text(key);
  }
}

class RealDataTest : public testing::Test {
 protected:
  void SetUp() override {
    if (SharedMaps().empty() || SharedRobots().empty())
      GTEST_SKIP() << "no data in " << SharedDir();
  }

  Point AnyPoint(double extent) {
    return {random_.Real(-extent, extent), random_.Real(-extent, extent),
            random_.Real(-extent, extent)};
  }

  // Gives every entity a velocity, and holds each command to the oracle.
  void Check(oracle::World world, double speed, const oracle::Bodies& bodies,
             const Arguments& flags) {
    std::string file = "id,x,y,z,radius,vx,vy,vz,qw,qx,qy,qz,body\n";
    for (auto& [id, entity] : world) {
      entity.velocity = AnyPoint(speed);
      file += std::to_string(id) + "," + Text(entity.position) + "," + Text({entity.radius}) + "," +
              Text(entity.velocity) + "," + Text(oracle::OrientationOf(entity)) + "," +
              entity.body + "\n";
      solids_.emplace_back(id, oracle::SolidOf(entity, bodies, kBlur));
    }
    flags_ = Join({"--entities", folder_.Write("world.csv", file)}, flags);

    ExpectRows(Ask({"pairs"}), PairsWithin(0), 2);
    ExpectRows(Ask({"pairs", "--within", "0.5"}), PairsWithin(0.5), 2);
    for (auto& [id, solid] : solids_) solid.velocity = {0, 0, 0};
    for (int round = 0; round < 3; ++round) {
      const Point from = random_.Pick(solids_).second.origin;
      CheckCast(from, random_.Pick(random_.Pick(solids_).second.balls).center, 0.2 * round);
      CheckNearest(from);
    }
  }

  Random random_{1};

 private:
  static constexpr double kBlur = 1e-9;

  ProcessResult Ask(const Arguments& arguments) const { return Ambit(Join(arguments, flags_)); }

  Findings PairsWithin(double seconds) const {
    Findings findings;
    for (const auto& [a, first] : solids_) {
      for (const auto& [b, second] : solids_) {
        if (a >= b) continue;
        const oracle::Finding finding = oracle::FirstTouch(first, second, seconds);
        if (finding.truth != oracle::Truth::kNo) findings[{a, b}] = finding;
      }
    }
    return findings;
  }

  void CheckCast(const Point& from, const Point& to, double radius) const {
    const Point way = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const oracle::Solid ball =
        oracle::SolidOf({.position = from, .radius = radius, .velocity = way}, {}, kBlur);
    Findings findings;
    for (const auto& [id, solid] : solids_) findings[{id}] = oracle::FirstTouch(ball, solid, 1);
    ExpectRows(Ask({"cast", "--from", Text(from), "--to", Text(to), "--radius", Text({radius})}),
               findings, 1);
  }

  void CheckNearest(const Point& at) const {
    std::vector<std::pair<double, double>> by_distance;
    for (const auto& [id, solid] : solids_) {
      double least = std::numeric_limits<double>::infinity();
      for (const auto& [c, radius] : solid.balls) {
        least = std::min(least, std::hypot(c[0] - at[0], c[1] - at[1], c[2] - at[2]) - radius);
      }
      by_distance.emplace_back(std::max(least, 0.0), id);
    }
    std::ranges::sort(by_distance);
    const Rows rows = ParseRows(Ask({"nearest", "-k", "8", "--at", Text(at)}).out);
    ASSERT_EQ(rows.size(), 8);
    for (size_t i = 0; i < rows.size(); ++i) {
      EXPECT_THAT(rows[i], testing::ElementsAre(by_distance[i].second,
                                                testing::DoubleNear(by_distance[i].first, kBlur)));
    }
  }

  TempDir folder_;
  Arguments flags_;
  std::vector<std::pair<double, oracle::Solid>> solids_;  // By id, as ParseRows() reads it.
};

TEST_F(RealDataTest, AnswersOnAMapEqualBruteForce) {
  Check(ReadMap(std::ranges::min(
            SharedMaps(), {}, [](const auto& path) { return std::filesystem::file_size(path); })),
        10, {}, {});
}

TEST_F(RealDataTest, AnswersOnTurnedRobotsEqualBruteForce) {
  const oracle::Bodies robots = SharedRobots();
  oracle::World world;
  for (int copy = 0; copy < 6; ++copy) {
    for (const auto& [name, body] : robots) {
      Point orientation = AnyPoint(1);
      orientation.push_back(random_.Real(-1, 1));
      world.emplace(
          world.size(),
          oracle::Entity{.position = AnyPoint(0.8), .orientation = orientation, .body = name});
    }
  }
  Check(world, 1, robots, {"--bodies", SharedDir() / "data/bodies/robots.csv"});
}

}  // namespace
}  // namespace ambit::test
