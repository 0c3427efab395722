#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <set>

#include "tests/oracle/entities.h"
#include "tests/oracle/stage.h"

namespace ambit::oracle {

struct Settings {
  int dimensions = 3;
  uint32_t history = 0;
  GroundAxes ground = {0, 1};
};

// At most one of the first three is set.
struct Moment {
  std::optional<uint64_t> version;
  std::optional<uint64_t> frame;
  std::optional<double> time;
  double ahead = 0;
};

// A world and its bodies, with a whole copy for each tick that is kept.
class Timeline {
 public:
  explicit Timeline(const Settings& settings) : settings_(settings) {}

  const World& world() const { return *ticks_.back().world; }
  uint64_t version() const { return ticks_.back().version; }

  // Invalidates every stage. Requires that times rise from tick to tick.
  UnknownIds Apply(const Writes& writes);

  // Nothing, if the moment is not held.
  std::optional<Stage> At(const Moment& moment) const;

 private:
  struct Tick {
    uint64_t version = 0;
    std::optional<uint64_t> frame;
    std::optional<double> time;
    std::shared_ptr<World> world = std::make_shared<World>();
    Bodies bodies;
    std::set<Id> jumped;  // Teleported or removed by this tick.
  };

  Settings settings_;
  std::list<Tick> ticks_{1};  // Oldest first.
};

}  // namespace ambit::oracle
