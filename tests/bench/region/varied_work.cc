#include "tests/bench/region/varied_work.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/bench/region/work.h"
#include "tests/generators/random.h"
#include "tests/harness/shared_data.h"

namespace ambit::bench {
namespace {

constexpr size_t kVariedEntities = 100'000;
constexpr size_t kVariedAskers = 10'000;

template <size_t kDimensions>
auto Scatter(size_t count, const Vec<kDimensions>& extent, test::Random& random) {
  std::vector<typename BasicScene<kDimensions>::Entity> entities(count);
  for (auto& entity : entities) {
    for (size_t axis = 0; axis < kDimensions; ++axis) {
      entity.position[axis] = random.Real(0, extent[axis]);
    }
  }
  return entities;
}

template <size_t kDimensions>
VariedWork UniformWork(size_t entities, size_t askers, const Vec<kDimensions>& extent,
                       float cell_size) {
  test::Random random(2);
  return {BasicScene<kDimensions>(Scatter(entities, extent, random), entities, extent),
          ChooseAskers(entities, askers),
          {{entities, cell_size}}};
}

float SlabSide(size_t entities) { return static_cast<float>(12 * std::sqrt(entities)); }

}  // namespace

VariedWork MapWork(const std::filesystem::path& map, const Options& options) {
  constexpr uint64_t kUnitsAnimalsAndShips = 0b111;
  std::vector<Scene::Entity> entities;
  std::vector<Scene::Entity> fixed;
  float side = 0;
  for (const auto& [id, entity] : test::ReadMap(map)) {
    Scene::Entity copy{.radius = static_cast<float>(entity.radius)};
    std::copy_n(entity.position.begin(), copy.position.size(), copy.position.begin());
    side = std::max(side, std::ranges::max(copy.position));
    ((entity.tags & kUnitsAnimalsAndShips) != 0 ? entities : fixed).push_back(copy);
  }
  const size_t movers = entities.size();
  const auto large = std::ranges::stable_partition(
      fixed, [](const Scene::Entity& entity) { return entity.radius <= 2; });
  entities.insert(entities.end(), fixed.begin(), fixed.end());
  return {Scene(entities, movers, {side, side, 1}),
          ChooseAskers(entities.size(), options.Shrunk(entities.size())),
          {{movers, 40}, {fixed.size() - large.size(), 16}, {large.size(), 60}}};
}

VariedWork MixedRadiiWork(const Options& options) {
  constexpr float kGroundRadius = 1e6;
  const size_t count = options.Shrunk(kVariedEntities);
  const Vec3 extent = {SlabSide(count), SlabSide(count), 10};
  test::Random random(2);
  std::vector<Scene::Entity> entities = Scatter(count, extent, random);
  const size_t large = count / 100;
  for (size_t i = 0; i < count; ++i) {
    const double power = i < count - large ? random.Real(-1, 0.5) : random.Real(0.5, 2);
    entities[i].radius = static_cast<float>(std::pow(10, power));
  }
  entities.push_back({{extent[0] / 2, extent[1] / 2, -kGroundRadius}, kGroundRadius});
  return {Scene(entities, count, extent),
          ChooseAskers(count, options.Shrunk(kVariedAskers)),
          {{count - large, 20}, {large, 90}, {1}}};
}

VariedWork PlazaWork(const Options& options) {
  const size_t players = options.Shrunk(5000);
  return UniformWork<3>(players, players, {100, 100, 2}, 3);
}

VariedWork PlaneWork(const Options& options) {
  const size_t count = options.Shrunk(kVariedEntities);
  return UniformWork<2>(count, options.Shrunk(kVariedAskers), {SlabSide(count), SlabSide(count)},
                        20);
}

VariedWork EightDimensionsWork(const Options& options) {
  const size_t count = options.Shrunk(kVariedEntities);
  Vec<8> extent;
  extent.fill(static_cast<float>(24 * std::pow(count, 1.0 / 8)));
  return UniformWork(count, options.Shrunk(kVariedAskers), extent, 10);
}

}  // namespace ambit::bench
