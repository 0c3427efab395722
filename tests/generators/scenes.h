// Ways to scatter entities, each hard for an index in its own way.
#pragma once

#include <cstddef>
#include <ostream>
#include <span>
#include <string_view>

#include "tests/generators/random.h"
#include "tests/oracle/entities.h"

namespace ambit::test {

struct Scene {
  std::string_view name;
  double (*coordinate)(Random&);
  double (*radius)(Random&);
  // If not 0, the first coordinate of a rare entity.
  double outlier = 0;

  oracle::Point MakePoint(Random& random, int dimensions) const;
  oracle::Entity MakeEntity(Random& random, int dimensions) const;
  // Has the ids 0 to count - 1.
  oracle::World MakeWorld(Random& random, int dimensions, size_t count) const;
};

inline void PrintTo(const Scene& scene, std::ostream* out) { *out << scene.name; }

std::span<const Scene> AllScenes();

// Throws if there is no such scene.
const Scene& SceneNamed(std::string_view name);

// A few low bits and the top one, so that masks often overlap and truncation shows.
uint64_t RandomTags(Random& random);

}  // namespace ambit::test
