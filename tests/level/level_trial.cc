#include "tests/level/level_trial.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <iomanip>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "tests/core/property_setups.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

HitRow RowAt(const core::Answer& answer, size_t index) {
  HitRow row;
  const auto read = [&](const auto& column, auto* into) {
    const size_t width = column.size() / answer.count;
    if (width * answer.count != column.size()) throw std::logic_error("a column is ragged");
    std::copy_n(column.begin() + static_cast<ptrdiff_t>(index * width), width, into);
  };
  read(answer.ids, &row.id);
  read(answer.obstacles, &row.is_obstacle);
  for (const auto& column : {answer.fractions, answer.times, answer.ground_heights})
    read(column, &row.at);
  read(answer.contact_points, row.point.data());
  read(answer.normals, row.normal.data());
  read(answer.depths, &row.depth);
  read(answer.first_spheres, &row.sphere);
  read(answer.positions, row.position.data());
  read(answer.orientations, row.orientation.data());
  read(answer.radii, &row.radius);
  read(answer.tags, &row.tags);
  read(answer.phases, &row.phase);
  return row;
}

std::vector<HitRows> RowsIn(const core::Answers& answers) {
  if (!answers.status().ok()) throw std::runtime_error(answers.status().ToString());
  std::vector<HitRows> all(answers.size());
  for (size_t question = 0; question < all.size(); ++question) {
    const core::Answer answer = answers[question];
    if (answer.outcome != core::Outcome::kAnswered) throw std::runtime_error("a question failed");
    for (size_t row = 0; row < answer.count; ++row) all[question].push_back(RowAt(answer, row));
  }
  return all;
}

auto EventsByKey(const core::Events& events) {
  std::map<uint64_t, std::vector<std::tuple<uint64_t, core::Change, int>>> rows;
  for (size_t watch = 0, row = 0; watch < events.keys.size(); ++watch) {
    for (const size_t end = row + events.counts[watch]; row < end; ++row) {
      rows[events.keys[watch]].emplace_back(events.ids[row], events.changes[row],
                                            events.bands.empty() ? 0 : events.bands[row]);
    }
  }
  return rows;
}

core::Obstacles ObstacleRow(oracle::Id id, const oracle::Obstacle& obstacle) {
  return {{id},
          {obstacle.geometry},
          obstacle.position,
          obstacle.orientation,
          {obstacle.scale},
          {obstacle.tags},
          {obstacle.phase}};
}

}  // namespace

bool HitRow::operator==(const HitRow& other) const {
  using Bits = std::array<uint64_t, sizeof(HitRow) / sizeof(uint64_t)>;
  return std::bit_cast<Bits>(*this) == std::bit_cast<Bits>(other);
}

std::ostream& operator<<(std::ostream& out, const HitRow& row) {
  out << std::setprecision(17) << (row.is_obstacle != 0 ? "obstacle " : "entity ") << row.id
      << " at " << row.at << ", point";
  for (const double value : row.point) out << " " << value;
  out << ", normal";
  for (const double value : row.normal) out << " " << value;
  return out << ", depth " << row.depth;
}

std::vector<oracle::Id> IdsIn(const HitRows& rows) {
  std::vector<oracle::Id> ids(rows.size());
  std::ranges::transform(rows, ids.begin(), &HitRow::id);
  return ids;
}

size_t Cases(size_t usual, size_t full) {
  if (kSanitized) return (usual + 19) / 20;
  return std::getenv("AMBIT_LONG") != nullptr ? full : usual;
}

LevelTrial::Subject::Subject(const CoreSetup& given, const core::WorldSettings& settings,
                             const core::Limits& limits)
    : setup(given),
      pool(given.threads),
      world(std::make_shared<core::World>(settings)),
      runner(pool, {.limits = limits}) {}

LevelTrial::LevelTrial(const oracle::Settings& settings, const core::Limits& limits,
                       core::Convention convention)
    : level_(settings), committed_(settings) {
  const core::WorldSettings own = {settings.dimensions, settings.history, settings.ground,
                                   convention};
  for (const CoreSetup& setup : PropertySetups(settings.dimensions)) {
    if (setup.kernel == core::Kernel::kSquared) subjects_.emplace_back(setup, own, limits);
  }
}

void LevelTrial::Define(const std::string& name, const oracle::Geometry& geometry) {
  level_.Define(name, geometry);
  Send({.geometry =
            core::GeometryDefinition{name, geometry.vertices, geometry.triangles, geometry.heights,
                                     geometry.columns, geometry.cell, geometry.half_extents,
                                     geometry.corners, geometry.height, geometry.flipped}});
}

void LevelTrial::Rewrite(const core::Heights& heights) {
  level_.Rewrite(heights.geometry, heights.first_column, heights.first_row, heights.columns,
                 heights.heights);
  Send({.heights = heights});
}

void LevelTrial::Put(oracle::Id id, const oracle::Obstacle& obstacle) {
  level_.Put(id, obstacle);
  Send({.upserts = ObstacleRow(id, obstacle)});
}

void LevelTrial::Put(oracle::Id id, const oracle::Geometry& geometry, oracle::Obstacle obstacle) {
  obstacle.geometry = "of " + std::to_string(id);
  obstacle.position.resize(settings().dimensions);
  Define(obstacle.geometry, geometry);
  Put(id, obstacle);
}

void LevelTrial::Patch(oracle::Id id, const oracle::Obstacle& obstacle) {
  const core::Obstacles old = ObstacleRow(id, level_.obstacles().at(id));
  core::Obstacles row = ObstacleRow(id, obstacle);
  const auto keep_changed = [&](auto... column) {
    ((row.*column == old.*column ? (row.*column).clear() : void()), ...);
  };
  using core::Obstacles;
  keep_changed(&Obstacles::geometries, &Obstacles::positions, &Obstacles::orientations,
               &Obstacles::scales, &Obstacles::tags, &Obstacles::phases);
  level_.Put(id, obstacle);
  Send({.patch = std::move(row)});
}

void LevelTrial::Remove(oracle::Id id) {
  level_.Remove(id);
  Send({.removes = {id}});
}

absl::Status LevelTrial::Commit() {
  core::Tick tick = std::exchange(tick_, {});
  const oracle::Writes writes = std::exchange(writes_, {});
  std::vector<core::LevelEdit> edits = std::move(tick.writes.level);
  tick.writes = ToCore(writes);
  tick.writes.level = std::move(edits);

  absl::Status first;
  for (Subject& subject : subjects_) {
    const ForcedTarget target(subject.setup.target);
    const absl::Status status = subject.runner.Run(*subject.world, tick, subject.result);
    if (&subject == &subjects_.front()) first = status;
    EXPECT_EQ(status, first) << subject.setup.Name();
    if (!status.ok() || &subject == &subjects_.front()) continue;
    EXPECT_TRUE(EventsByKey(subject.result.events) == EventsByKey(result().events))
        << subject.setup.Name();
    if (tick.queries.empty()) continue;
    EXPECT_TRUE(RowsIn(subject.result.answers.at(0)) == RowsIn(result().answers.at(0)))
        << subject.setup.Name();
  }
  if (!first.ok()) level_ = committed_;
  if (first.ok() && !tick.writes.level.empty()) committed_ = level_;
  if (first.ok()) oracle::Apply(writes, entities_);
  return first;
}

std::vector<HitRows> LevelTrial::Ask(const core::Query& query) {
  tick_.queries = {query};
  if (const absl::Status status = Commit(); !status.ok())
    throw std::runtime_error(status.ToString());
  return RowsIn(result().answers.at(0));
}

std::vector<HitRows> LevelTrial::AskEveryWay(core::Query query) {
  std::vector<HitRows> whole = Ask(query);
  const auto expect_first = [&](std::optional<uint32_t> limit) {
    query.limit = limit;
    const std::vector<HitRows> cut = Ask(query);
    for (size_t i = 0; i < whole.size(); ++i) {
      HitRows first = query.count_only ? HitRows(whole[i].size()) : whole[i];
      first.resize(std::min<size_t>(first.size(), limit.value_or(UINT32_MAX)));
      ASSERT_EQ(cut.at(i), first) << "question " << i << ", limit " << limit.value_or(0)
                                  << (query.count_only ? ", counted" : "");
    }
  };
  expect_first(1);
  expect_first(2);
  query.count_only = true;
  query.fields = {};
  query.order = core::Order::kAny;
  expect_first(1);
  expect_first(std::nullopt);
  return whole;
}

}  // namespace ambit::test
