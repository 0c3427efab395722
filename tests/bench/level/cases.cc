#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/level/triangle.h"
#include "tests/bench/case.h"
#include "tests/bench/level/contenders.h"
#include "tests/bench/lineup.h"
#include "tests/generators/random.h"

namespace ambit::bench {
namespace {

constexpr size_t kLines = 100'000;
constexpr double kLeastUpwardness = 0.7;  // Of a floor's normal.

constexpr auto kSightMakers = std::to_array<Maker<SightWork>>({
    {"ambit", Role::kCore, MakeSightAmbit},
    {"ambit-grpc", Role::kCppSdk, MakeSightAmbitGrpc},
    {"embree", Role::kLibrary, MakeSightEmbree},
    {"bullet", Role::kLibrary, MakeSightBullet},
});

// Spread evenly over the floors, at the height of an eye.
std::vector<core::Vec3> DrawEyes(const Surface& surface, size_t count, test::Random& random) {
  std::vector<core::Triangle> floors;
  std::vector<double> areas_so_far = {0};
  for (size_t i = 0; i < surface.triangles.size(); i += 3) {
    const auto corner = [&](size_t offset) {
      const Vec3& vertex = surface.vertices[surface.triangles[i + offset]];
      return core::Vec3{vertex[0], vertex[1], vertex[2]};
    };
    const core::Vec3 normal = Cross(corner(1) - corner(0), corner(2) - corner(0));
    if (normal[1] <= kLeastUpwardness * Length(normal)) continue;
    floors.push_back({corner(0), corner(1), corner(2)});
    areas_so_far.push_back(areas_so_far.back() + Length(normal));
  }
  std::vector<core::Vec3> eyes(count);
  for (core::Vec3& eye : eyes) {
    const auto after = std::ranges::upper_bound(areas_so_far, random.Real(0, areas_so_far.back()));
    const core::Triangle& floor = floors.at(after - areas_so_far.begin() - 1);
    const double out = std::sqrt(random.Real(0, 1));
    eye = floor[0] + (floor[1] - floor[0] + (floor[2] - floor[1]) * random.Real(0, 1)) * out;
    eye[1] += kEyeHeight;
  }
  return eyes;
}

// Each joins two eyes, in no order.
SightLines DrawLines(Surface surface, size_t count, double reach) {
  test::Random random(1);
  const std::vector<core::Vec3> eyes = DrawEyes(surface, kLines, random);
  const auto square_of = [reach](double x, double z) {
    return std::pair(std::floor(x / reach), std::floor(z / reach));
  };
  std::map<std::pair<double, double>, std::vector<core::Vec3>> squares;
  for (const core::Vec3& eye : eyes) squares[square_of(eye[0], eye[2])].push_back(eye);

  SightLines lines{std::move(surface)};
  while (lines.size() < count) {
    const core::Vec3& from = random.Pick(eyes);
    const double x = from[0] + random.Real(-reach, reach);
    const auto others = squares.find(square_of(x, from[2] + random.Real(-reach, reach)));
    if (others == squares.end()) continue;
    const core::Vec3& to = random.Pick(others->second);
    if (to == from || Length(to - from) > reach) continue;
    lines.from.insert(lines.from.end(), from.begin(), from.end());
    lines.to.insert(lines.to.end(), to.begin(), to.end());
  }
  return lines;
}

Case SightCase(const char* name, std::vector<Surface> (*load)(), double reach) {
  return {name, [=](const Options& options) {
            SightWork work;
            for (Surface& surface : load()) {
              work.push_back(DrawLines(std::move(surface), options.Shrunk(kLines), reach));
            }
            if (work.empty()) return SkipForData(name);
            struct {
              void Step() {}
            } still;
            RunLineup<SightWork>(name, kSightMakers, work, still, options);
          }};
}

}  // namespace

std::vector<Case> LevelCases() {
  return {SightCase("level-sight", SharedLevels, 30),
          SightCase("terrain-sight", SharedTerrains, 80),
          {"mesh-build", RunMeshBuild}};
}

std::vector<std::string> LevelContenders() { return NamesOf(kSightMakers); }

}  // namespace ambit::bench
