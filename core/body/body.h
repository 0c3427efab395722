#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ambit::core {

// A set of spheres about an origin. Immutable.
class Body {
 public:
  // A node of the hierarchy: a member, or a sphere that holds two nodes up to rounding. The root is
  // node 0, and a node's first child follows it. Of equal members, only the first has a node.
  struct Node {
    bool is_member() const { return second_child == 0; }

    double radius = 0;
    uint32_t second_child = 0;
    uint32_t member = 0;  // Its index, if it is one.
  };

  // Requires at least one sphere, and values that have been checked.
  Body(std::string name, int dimensions, std::vector<double> centers, std::vector<double> radii);

  const std::string& name() const { return name_; }
  // As given: a point and a radius for each sphere.
  std::span<const double> centers() const { return centers_; }
  std::span<const double> radii() const { return radii_; }

  // The radius of a sphere about the origin that holds every member at any orientation, with room
  // for rounding.
  double reach() const { return reach_; }

  const Node& node(uint32_t index) const { return nodes_[index]; }
  const double* node_center(uint32_t index) const { return &node_centers_[index * dimensions_]; }

 private:
  // A member's coordinate, or its radius for the axis after the last.
  double ValueOf(uint32_t member, size_t axis) const;
  std::vector<uint32_t> DistinctMembers() const;
  double RadiusAbout(const double* center, std::span<const uint32_t> members) const;
  void AddNodes(std::span<uint32_t> members);

  std::string name_;
  size_t dimensions_;
  std::vector<double> centers_;
  std::vector<double> radii_;
  double reach_ = 0;
  std::vector<Node> nodes_;
  std::vector<double> node_centers_;
};

}  // namespace ambit::core
