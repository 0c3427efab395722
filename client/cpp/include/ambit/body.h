#pragma once

#include <string>
#include <vector>

namespace ambit {

// A set of 1 to 65,536 spheres, shared by the entities that name it. Such an entity touches a shape
// if any sphere does, and is inside it if all are; its own radius is not used.
struct Body {
  std::string name;             // 1 to 256 bytes.
  std::vector<double> centers;  // From the entity's position, unturned: x, y, z, x, y, z...
  std::vector<double> radii;

  bool operator==(const Body&) const = default;
};

}  // namespace ambit
