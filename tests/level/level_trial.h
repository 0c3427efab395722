// A level and its entities, kept alike in the oracle and in a world for each SIMD target.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "core/tick/tick.h"
#include "tests/core/core_subject.h"
#include "tests/oracle/level.h"

namespace ambit::test {

// One row of an answer. A column that it lacks is 0.
struct HitRow {
  // Compares bits.
  bool operator==(const HitRow& other) const;

  uint64_t id = 0;
  uint64_t is_obstacle = 0;
  double at = 0;  // The fraction, the time or the height.
  oracle::Corner point = {};
  oracle::Corner normal = {};
  double depth = 0;
  uint64_t sphere = 0;
  oracle::Corner position = {};
  std::array<double, 4> orientation = {};
  double radius = 0;
  uint64_t tags = 0;
  uint64_t phase = 0;
};
using HitRows = std::vector<HitRow>;

std::ostream& operator<<(std::ostream& out, const HitRow& row);
std::vector<oracle::Id> IdsIn(const HitRows& rows);

// `full` if AMBIT_LONG is set. Otherwise `usual`, or under a sanitizer far fewer.
size_t Cases(size_t usual, size_t full);

// Writes wait for the next Commit(), or question. Every world must give the same bits.
class LevelTrial {
 public:
  explicit LevelTrial(const oracle::Settings& settings = {}, const core::Limits& limits = {},
                      core::Convention convention = core::Convention::kUnnamed);

  const oracle::Level& level() const { return level_; }
  const oracle::World& entities() const { return entities_; }
  const oracle::Settings& settings() const { return level_.settings(); }
  core::World& world() { return *subjects_[0].world; }
  const core::TickResult& result() const { return subjects_[0].result; }

  void Define(const std::string& name, const oracle::Geometry& geometry);
  void Rewrite(const core::Heights& heights);
  void Put(oracle::Id id, const oracle::Obstacle& obstacle);
  // Defines a geometry for this obstacle alone.
  void Put(oracle::Id id, const oracle::Geometry& geometry, oracle::Obstacle obstacle);
  // Sends only the fields that differ.
  void Patch(oracle::Id id, const oracle::Obstacle& obstacle);
  void Remove(oracle::Id id);
  // These go to the worlds alone.
  void Send(core::LevelEdit edit) { tick_.writes.level.push_back(std::move(edit)); }
  void Watch(core::Watches watches) { tick_.watches.push_back(std::move(watches)); }
  void Drop(core::WatchKey key) { tick_.drop_watches.push_back(key); }

  void Spawn(oracle::Id id, const oracle::Entity& entity) {
    writes_.upserts.emplace_back(id, entity);
  }
  oracle::Writes& writes() { return writes_; }

  // If the tick is refused, the oracle takes its writes back too.
  absl::Status Commit();

  // The rows of each question. A count is that many blank rows.
  std::vector<HitRows> Ask(const core::Query& query);
  HitRows AskOne(const core::Query& query) { return Ask(query).at(0); }
  // Also checks that limits and counts, which take shorter ways, agree with the whole answers.
  std::vector<HitRows> AskEveryWay(core::Query query);

 private:
  struct Subject {
    Subject(const CoreSetup& given, const core::WorldSettings& settings,
            const core::Limits& limits);

    CoreSetup setup;
    core::ThreadPool pool;
    std::shared_ptr<core::World> world;
    core::TickRunner runner;
    core::TickResult result;
  };

  oracle::Level level_;
  oracle::Level committed_;
  oracle::World entities_;
  oracle::Writes writes_;
  core::Tick tick_;
  std::deque<Subject> subjects_;
};

}  // namespace ambit::test
