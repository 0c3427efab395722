// The oracle's world: a map, changed one write at a time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace ambit::oracle {

using Id = uint64_t;
using Point = std::vector<double>;

struct Entity {
  Point position;
  double radius = 0;
  uint64_t tags = 0;

  bool operator==(const Entity&) const = default;
};

using World = std::map<Id, Entity>;

struct Patch {
  Id id = 0;
  std::optional<double> radius;
  std::optional<uint64_t> tags;
  std::optional<uint64_t> clear_tags;
  std::optional<uint64_t> set_tags;
};

// Applied in the order of the members.
struct Writes {
  std::vector<Id> removes;
  std::vector<std::pair<Id, Entity>> upserts;
  std::vector<Patch> patches;
  std::vector<std::pair<Id, Point>> moves;

  bool empty() const {
    return removes.empty() && upserts.empty() && patches.empty() && moves.empty();
  }
};

// The ids that named no entity when their turn came.
struct UnknownIds {
  std::vector<Id> removes;
  std::vector<Id> patches;
  std::vector<Id> moves;
};

UnknownIds Apply(const Writes& writes, World& world);

// The writes that add all of `world`.
Writes UpsertsOf(const World& world);

// Ascending.
std::vector<Id> IdsOf(const World& world);

}  // namespace ambit::oracle
