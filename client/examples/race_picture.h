#pragma once

#include <span>
#include <string>
#include <vector>

#include "ambit/client.h"
#include "example.h"

namespace example {

// One spot, both ways.
struct Spot {
  Vec2 position;
  ambit::TrackPosition place;
};

struct RiderRecord {
  std::string name;
  const char* color = "";
  std::vector<Spot> trail;
  std::vector<Spot> passes;  // Where it took a place from another.
};

// A lap of each edge, at the same evenly spaced distances, from 0 to 0x10000.
struct Edges {
  std::vector<Spot> left;
  std::vector<Spot> right;
};

// An SVG of the circuit with the first lap on it, and beside it every lap on the straightened
// track. `riders` are in finishing order.
std::string DrawRace(const Edges& edges, std::span<const RiderRecord> riders, int laps);

}  // namespace example
