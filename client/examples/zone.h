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

// The tags. Two creatures see each other only if they share a phase.
inline constexpr uint64_t kBeforeTheQuest = 1;
inline constexpr uint64_t kAfterTheQuest = 2;
inline constexpr uint64_t kPhases = kBeforeTheQuest | kAfterTheQuest;
inline constexpr uint64_t kEnraged = 4;

// After this frame, both print what every player sees.
inline constexpr uint64_t kLastFrame = 200;

struct Motion {
  Vec2 position;
  Vec2 velocity;  // In a frame.
};

inline void PrintSighting(ambit::EntityId player, ambit::EntityId id, const Motion& motion) {
  std::cout << "Player " << player << " sees " << id << " at " << motion.position.x << ", "
            << motion.position.y << " heading " << motion.velocity.x << ", " << motion.velocity.y
            << '\n';
}

}  // namespace example
