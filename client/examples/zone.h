// What the zone and its gateway agree on.
#pragma once

#include <array>
#include <cstdint>
#include <iostream>

#include "ambit/client.h"
#include "example.h"

namespace example {

inline constexpr const char* kZoneWorld = "example-zone";
inline constexpr ambit::WorldSettings kZoneSettings = {.dimensions = 2};

// A player's id is also the key of that player's watch.
inline constexpr std::array<ambit::EntityId, 8> kPlayers = {1, 2, 3, 4, 5, 6, 7, 8};

// After this frame, both print what every player sees.
inline constexpr uint64_t kLastFrame = 120;

inline void PrintSighting(ambit::EntityId player, ambit::EntityId id, int band, Vec2 position) {
  std::cout << "Player " << player << " sees " << id << " in band " << band << " at " << position.x
            << ", " << position.y << '\n';
}

}  // namespace example
