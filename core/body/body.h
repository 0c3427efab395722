#pragma once

#include <span>
#include <string>
#include <vector>

namespace ambit::core {

// A set of spheres about an origin. Immutable.
class Body {
 public:
  // Requires at least one sphere, and values that have been checked.
  Body(std::string name, int dimensions, std::vector<double> centers, std::vector<double> radii);

  const std::string& name() const { return name_; }
  // As given: a point and a radius for each sphere.
  std::span<const double> centers() const { return centers_; }
  std::span<const double> radii() const { return radii_; }

  // The radius of a sphere about the origin that holds every member at any orientation, with room
  // for rounding.
  double reach() const { return reach_; }

 private:
  std::string name_;
  std::vector<double> centers_;
  std::vector<double> radii_;
  double reach_ = 0;
};

}  // namespace ambit::core
