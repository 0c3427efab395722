// The levels and terrain of real games, against the oracle. y is up.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "client/cli/level/level_files.h"
#include "tests/harness/effort.h"
#include "tests/harness/shared_data.h"
#include "tests/level/level_checks.h"
#include "tests/level/level_maker.h"

namespace ambit::test {
namespace {

using oracle::Vector;

constexpr size_t kFullCount = 100'000;

oracle::Point PointAt(const Vector& vector) {
  const oracle::Corner corner = vector.Rounded();
  return {corner.begin(), corner.end()};
}

Vector AnyDirection(Random& random) {
  return Vector{random.Real(-1, 1), random.Real(-1, 1), random.Real(-1, 1)}.Unit();
}

// Makes rays through the edges and corners that a level's triangles share.
class SeamAimer {
 public:
  explicit SeamAimer(const oracle::Level& level) : barriers_(level.Met()) {
    for (const auto& [id, barrier] : barriers_) all_.push_back(barrier);
  }

  // Adds a ray whose middle is on a seam, unless that is a rim or an outline as the ray sees it.
  // With `between`, the seam must join two obstacles.
  void TryToAim(Random& random, bool between, core::Cast& cast) const {
    const oracle::Facet& facet = random.Pick(random.Pick(all_)->tree().facets());
    const size_t first = random.Below(3);
    const oracle::Corner& corner = facet[first];
    std::optional<oracle::Corner> other;
    if (random.OneIn(2)) other = facet[(first + 1) % 3];
    const Vector way = AnyDirection(random);
    const std::optional<long double> room = RoomAround(corner, other, way, between);
    if (!room) return;
    Vector target = Vector::Of(corner);
    if (other)
      target = target + (Vector::Of(*other) - target) * random.Pick({0.5, random.Real(0.1, 0.9)});
    // Most are short, so that little else can stop them.
    const Vector half = way * (*room * random.Pick({0.01, 0.01, 1.0, 30.0}));
    Extend(cast.from, PointAt(target - half));
    Extend(cast.to, PointAt(target + half));
  }

 private:
  // The least width of the triangles about a corner or an edge, if they close around it and all
  // face the same side of `way`.
  std::optional<long double> RoomAround(const oracle::Corner& corner,
                                        const std::optional<oracle::Corner>& other,
                                        const Vector& way, bool between) const {
    std::map<oracle::Corner, int> unpaired;
    long double room = 1e9;
    long double side = 0;
    int obstacles = 0;
    for (const oracle::Barrier* barrier : all_) {
      bool joins = false;
      for (const oracle::Facet* facet : barrier->tree().Near(corner, corner, 0)) {
        const auto at = std::ranges::find(*facet, corner) - facet->begin();
        if (at == 3 || (other && std::ranges::count(*facet, *other) == 0)) continue;
        joins = true;
        ++unpaired[(*facet)[(at + 1) % 3]];
        --unpaired[(*facet)[(at + 2) % 3]];
        const Vector area = Vector::Of(oracle::AreaVectorOf(*facet));
        const long double facing = area.Unit().Dot(way);
        if (std::abs(facing) < 0.05 || facing * side < 0) return std::nullopt;
        side = facing;
        for (int i = 0; i < 3; ++i) {
          const Vector edge = Vector::Of((*facet)[i]) - Vector::Of((*facet)[(i + 1) % 3]);
          room = std::min(room, area.Length() / edge.Length());
        }
      }
      obstacles += joins ? 1 : 0;
    }
    const bool closed = std::ranges::all_of(unpaired, [&](const auto& end) {
      return end.second == 0 || (other && end.first != *other);
    });
    if (!closed || room < 1e-3 || (between && obstacles < 2)) return std::nullopt;
    return room;
  }

  const oracle::Barriers barriers_;
  std::vector<const oracle::Barrier*> all_;
};

void ExpectWatertight(LevelTrial& trial, size_t rays, bool between) {
  const SeamAimer aimer(trial.level());
  Random random(rays);
  core::Cast cast;
  for (size_t tries = 0; cast.from.size() < 3 * rays; ++tries) {
    ASSERT_LT(tries, 1000 * rays) << "the level has too few seams";
    aimer.TryToAim(random, between, cast);
  }
  const std::vector<HitRows> answers = trial.AskEveryWay(OfLevel(cast, rays));
  const auto passes = [](const HitRows& rows) { return rows.empty() || rows[0].at > 0.501; };
  EXPECT_EQ(std::ranges::count_if(answers, passes), 0);
}

class RealLevelTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::filesystem::path path = SharedDir() / "data" / GetParam();
    if (!std::filesystem::exists(path)) GTEST_SKIP() << "there is no " << path;
    const absl::StatusOr<core::GeometryDefinition> read =
        path.extension() == ".png" ? cli::ReadHeightMap(path, 4, 1.0 / 92)
                                   : cli::ReadMeshFile(path);
    ASSERT_EQ(read.status(), absl::OkStatus());
    geometry_ = {read->vertices, read->triangles, read->heights, read->columns, read->cell};
  }

  // Also finds `size_`, the width of a typical triangle.
  void Load() {
    trial_.Put(1, geometry_, {});
    facets_ = &trial_.level().Met().at(1)->tree().facets();
    std::vector<long double> widths(101);
    for (long double& width : widths)
      width = std::sqrt(Vector::Of(oracle::AreaVectorOf(random_.Pick(*facets_))).Length());
    std::ranges::sort(widths);
    size_ = static_cast<double>(widths[50]);
  }

  // Near some triangle, and now and then just above one of its corners.
  Vector Spot() {
    const oracle::Facet& facet = random_.Pick(*facets_);
    const Vector corner = Vector::Of(facet[0]);
    if (random_.OneIn(8)) return corner + Vector{0, random_.Whole(0, 2)};
    const double along = random_.Real(0, 1);
    return corner + (Vector::Of(facet[1]) - corner) * along +
           (Vector::Of(facet[2]) - corner) * random_.Real(0, 1 - along) +
           AnyDirection(random_) * random_.Real(0, 4 * size_);
  }

  core::Cast Rays(size_t count, bool across) {
    core::Cast cast;
    for (size_t i = 0; i < count; ++i) {
      const Vector from = Spot();
      Vector way = AnyDirection(random_) * random_.Real(0, 20 * size_);
      if (random_.OneIn(4)) way.y = 0;
      if (random_.OneIn(8)) way.x = 0;
      Extend(cast.from, PointAt(from));
      Extend(cast.to, PointAt(across && random_.OneIn(4) ? Spot() : from + way));
    }
    return cast;
  }

  void ExpectBothVerdicts(const VerdictTally& tally, size_t count) {
    if (HasFailure() || kSanitized) return;
    EXPECT_GT(tally.met, count / 20);
    EXPECT_GT(tally.clear, 0);
    EXPECT_LT(tally.in_doubt, count / 3);
  }

  LevelTrial trial_{{.ground = {0, 2}}, {}, core::Convention::kGodot};
  oracle::Geometry geometry_;
  Random random_{18};
  const std::vector<oracle::Facet>* facets_ = nullptr;
  double size_ = 0;
};

TEST_P(RealLevelTest, MatchesTheOracleAndIsWatertight) {
  Load();
  const size_t rays = Cases(2000, kFullCount);
  VerdictTally of_rays;
  CheckCasts(trial_, trial_.level(), OfLevel(Rays(rays, true), rays), of_rays);
  ExpectBothVerdicts(of_rays, rays);

  VerdictTally of_ground;
  CheckGround(trial_, trial_.level(), OfLevel(core::Ground{Rays(rays, false).from}, rays),
              of_ground);
  ExpectBothVerdicts(of_ground, rays);

  const size_t sweeps = Cases(800, kFullCount);
  core::Cast cast = Rays(sweeps, false);
  for (size_t i = 0; i < sweeps; ++i) cast.radius.push_back(size_ * random_.Real(0.02, 0.7));
  VerdictTally of_sweeps;
  CheckCasts(trial_, trial_.level(), OfLevel(cast, sweeps), of_sweeps);
  ExpectBothVerdicts(of_sweeps, sweeps);

  ExpectWatertight(trial_, rays, false);
}

// A mesh is dealt out among three obstacles, so that most of its seams lie between two of them.
TEST_P(RealLevelTest, IsWatertightWhenTurnedAndScaled) {
  const oracle::Obstacle pose = {
      .position = {1e4 / 3, -7.1, 0.3}, .orientation = {0.9, 0.1, -0.5, 0.3}, .scale = 1.37};
  const bool is_mesh = geometry_.heights.empty();
  for (size_t share = 0; share < (is_mesh ? 3 : 1); ++share) {
    oracle::Geometry part = geometry_;
    part.triangles.clear();
    for (size_t i = 0; i < geometry_.triangles.size(); ++i) {
      if (i / 3 % 3 == share) part.triangles.push_back(geometry_.triangles[i]);
    }
    trial_.Put(share, part, pose);
  }
  ExpectWatertight(trial_, Cases(1000, kFullCount), is_mesh);
}

std::vector<std::string> LevelFiles() {
  std::vector<std::string> files = {"levels/nav_test.obj", "levels/track-corner.glb",
                                    "levels/track-straight.glb"};
  if (kSanitized) return files;
  files.insert(files.end(), {"levels/dungeon.obj", "levels/pandora.obj", "levels/town_model.gltf",
                             "levels/zdm2.glb", "terrain/cliffs_of_carnage_6p.png",
                             "terrain/coastline_2.png", "terrain/troy_2p.png"});
  return files;
}

INSTANTIATE_TEST_SUITE_P(Files, RealLevelTest, ::testing::ValuesIn(LevelFiles()),
                         [](const auto& file) {
                           std::string name = std::filesystem::path(file.param).stem();
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

// Each tile is a field or a mesh whose rim is level, turned by some quarters and scaled.
TEST(TileTest, NoRayPassesBetweenPlacedTiles) {
  for (const double offset : {0.0, 1e6}) {
    LevelTrial trial;
    oracle::Geometry mesh = TiledFloor(2);
    mesh.vertices[14] = 0.7;
    trial.Define("mesh", mesh);
    trial.Define("field", {.heights = {0, 0, 0, 0, -0.9, 0, 0, 0, 0}, .columns = 3, .cell = 2});
    const std::vector<oracle::Point> turns = {
        {1, 0, 0, 0}, {1, 0, 0, 1}, {0, 0, 0, 1}, {1, 0, 0, -1}};
    Random random(2);
    for (int row = 0; row < 4; ++row) {
      for (int column = 0; column < 4; ++column) {
        const oracle::Point& turn = random.Pick(turns);
        const oracle::Point middle = {offset + 6 * column, offset + 6 * row, 0.1};
        const bool is_mesh = random.OneIn(2);
        trial.Put(4 * row + column,
                  {is_mesh ? "mesh" : "field", oracle::Minus(middle, oracle::Turn(turn, {3, 3, 0})),
                   turn, is_mesh ? 3 : 1.5});
      }
    }
    ExpectWatertight(trial, Cases(2000, kFullCount), true);
  }
}

}  // namespace
}  // namespace ambit::test
