#include "tests/generators/scenes.h"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

namespace ambit::test {
namespace {

constexpr double kDenormal = std::numeric_limits<double>::denorm_min();

double Spread(Random& random) { return random.Real(-500, 500); }
double Small(Random& random) { return random.Real(0, 2); }
double Whole(Random& random) { return random.Whole(0, 2); }
double Cell(Random& random) { return random.Whole(-8, 8); }
double PowerOfTen(Random& random, int lo, int hi) { return std::pow(10.0, random.Real(lo, hi)); }

constexpr Scene kScenes[] = {
    {"uniform", Spread, Small},
    {"crowds", [](Random& r) { return 300 * r.Whole(0, 1) + r.Real(-3, 3) * r.Real(0, 3); },
     [](Random&) { return 0.5; }},
    // Exact tangents and shared positions abound.
    {"lattice", Cell, Whole},
    // Tangents in decimal, which rounding sends either way.
    {"tenths", [](Random& r) { return Cell(r) * 0.1; }, [](Random& r) { return Whole(r) * 0.1; }},
    // Floats are 64 apart here.
    {"billion", [](Random& r) { return 1e9 + r.Real(-40, 40); }, Small},
    // At both ends of the range, where doubles are 0.125 apart.
    {"limit", [](Random& r) { return (r.OneIn(8) ? -1 : 1) * (1e15 - r.Whole(0, 99) / 8); }, Small},
    // Squares underflow: in double here, and in float in the next.
    {"denormal", [](Random& r) { return Cell(r) * r.Pick({kDenormal, 1e-162}); },
     [](Random& r) { return Whole(r) * r.Pick({kDenormal, 1e-162}); }},
    {"tiny", [](Random& r) { return Cell(r) * r.Pick({1e-45, 1e-23, 1e-20}); },
     [](Random& r) { return Whole(r) * 1e-23; }},
    {"mixed_radii", Spread,
     [](Random& r) { return r.OneIn(4) ? 0 : PowerOfTen(r, -3, r.OneIn(8) ? 6 : 1); }},
    {"every_scale", [](Random& r) { return r.Pick({-1, 1}) * PowerOfTen(r, -15, 15); },
     [](Random& r) { return PowerOfTen(r, -15, r.OneIn(20) ? 15 : 0); }},
    {"outlier", [](Random& r) { return r.Real(0, 10); }, [](Random&) { return 0.01; }, 1e15},
    {"one_point", [](Random&) { return 1.0; }, Whole},
};

}  // namespace

oracle::Point Scene::MakePoint(Random& random, int dimensions) const {
  oracle::Point point(dimensions);
  for (double& value : point) value = coordinate(random);
  if (outlier != 0 && random.OneIn(300)) point[0] = outlier;
  return point;
}

oracle::Entity Scene::MakeEntity(Random& random, int dimensions) const {
  return {MakePoint(random, dimensions), radius(random), RandomTags(random)};
}

oracle::World Scene::MakeWorld(Random& random, int dimensions, size_t count) const {
  oracle::World world;
  for (oracle::Id id = 0; id < count; ++id) world[id] = MakeEntity(random, dimensions);
  return world;
}

std::span<const Scene> AllScenes() { return kScenes; }

const Scene& SceneNamed(std::string_view name) {
  for (const Scene& scene : kScenes) {
    if (scene.name == name) return scene;
  }
  throw std::invalid_argument("no scene is named " + std::string(name));
}

uint64_t RandomTags(Random& random) { return random.Bits() & 0x8000'0000'0000'0007; }

}  // namespace ambit::test
