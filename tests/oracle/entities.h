// The oracle's world: a map, changed one write at a time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace ambit::oracle {

using Id = uint64_t;
using Point = std::vector<double>;

struct Ball {
  Point center;
  double radius = 0;
};

using Body = std::vector<Ball>;
using Bodies = std::map<std::string, Body>;

struct Entity {
  Point position;
  double radius = 0;
  uint64_t tags = 0;
  Point velocity;     // Empty for 0.
  Point orientation;  // Empty for unturned.
  std::string body;   // Empty for none.
  uint64_t group = 0;
  uint32_t phase = 0;
  double sight = 0;
  double visible_range = 0;
  double priority = 1;
  double concealment = 0;
  double detection = 0;

  bool operator==(const Entity&) const = default;
};

using World = std::map<Id, Entity>;

struct Patch {
  Id id = 0;
  std::optional<double> radius;
  std::optional<uint64_t> tags;
  std::optional<uint64_t> clear_tags;
  std::optional<uint64_t> set_tags;
  std::optional<Point> velocity;
  std::optional<Point> orientation;
  std::optional<std::string> body;
  std::optional<uint64_t> group;
  std::optional<uint32_t> phase;
  std::optional<double> sight;
  std::optional<double> visible_range;
  std::optional<double> priority;
  std::optional<double> concealment;
  std::optional<double> detection;
};

// Applied in the order of the members.
struct Writes {
  Bodies bodies;
  std::vector<Id> removes;
  std::vector<std::pair<Id, Entity>> upserts;
  std::vector<Patch> patches;
  std::vector<std::pair<Id, Point>> moves;
  std::vector<Id> teleports;
  std::vector<std::string> remove_bodies;
  std::optional<uint64_t> frame;
  std::optional<double> time;

  // Leaves the clock aside.
  bool empty() const {
    return bodies.empty() && removes.empty() && upserts.empty() && patches.empty() &&
           moves.empty() && teleports.empty() && remove_bodies.empty();
  }
};

// The ids that named no entity when their turn came.
struct UnknownIds {
  std::vector<Id> removes;
  std::vector<Id> patches;
  std::vector<Id> moves;
};

// Applies the writes to entities. A Timeline applies the rest too.
UnknownIds Apply(const Writes& writes, World& world);

// The writes that add all of `world`.
Writes UpsertsOf(const World& world);

// Each spells out a field that is empty for its default.
Point VelocityOf(const Entity& entity);
Point OrientationOf(const Entity& entity);

constexpr bool SharePhase(uint32_t a, uint32_t b) { return a == b || a == 0 || b == 0; }

// Ascending.
std::vector<Id> IdsOf(const World& world);

}  // namespace ambit::oracle
