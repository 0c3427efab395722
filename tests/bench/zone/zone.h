// The work of the zone cases: a game's scene, with towns, spawns and a changing set of movers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/bench/level/surface.h"
#include "tests/bench/scene.h"
#include "tests/generators/random.h"

namespace ambit::bench {

enum class ZoneQuestion : uint8_t { kViews, kNear, kAggro, kPairs, kBlasts, kRewind };

inline constexpr float kViewRadius = 60;
inline constexpr float kLeaveMargin = 8;
inline constexpr uint32_t kViewCap = 60;
inline constexpr uint32_t kViewBudget = 15;
inline constexpr float kTargetHeight = 1;
inline constexpr float kNearRadius = 40;
inline constexpr float kAggroRadius = 20;
inline constexpr float kLargestRadius = 2;
inline constexpr int kZoneHistory = 32;
inline constexpr uint64_t kPlayerTag = 1;

// The ground is x and z. The game keeps its entities in slots, which spawns reuse. An id has a type
// in its top 16 bits and a serial number below, by which the peers and the digests know it.
class Zone {
 public:
  struct Settings {
    ZoneQuestion question;
    size_t entities;
    size_t blasts = 0;
    // Shuffles the moves, and adds flyers and teleports.
    bool wild = false;
    // In place of the hills. It blocks the views, from kEyeHeight to kTargetHeight.
    const Surface* terrain = nullptr;
    // Gives the views kViewCap and kViewBudget.
    bool budgeted = false;
  };
  struct Entity {
    bool is_player() const { return serial % kEntitiesPerPlayer == 0; }
    uint64_t id() const { return uint64_t{is_player() ? 1U : 2U} << 48 | serial; }
    uint64_t tags() const { return is_player() ? kPlayerTag : 0; }
    // A player's. Keys count up from 0.
    uint64_t watch_key() const { return serial / kEntitiesPerPlayer; }

    Vec3 position;
    float radius;
    uint32_t serial;
  };
  struct Blast {
    Vec3 center;
    float radius;
    uint64_t frame;  // The one that it asks about.
  };
  // What a frame sends, in this order. In frame 0, everyone spawns.
  struct Frame {
    uint64_t number = 0;
    std::vector<uint64_t> despawned_ids;
    std::vector<uint32_t> spawned_slots;
    std::vector<uint64_t> moved_ids;
    std::vector<float> moved_coordinates;
    size_t teleports = 0;  // The last of the moves.

    // Those who ask for kNear or kAggro, or whose watches begin for kViews.
    std::vector<uint32_t> asker_slots;
    std::vector<uint64_t> asker_ids;
    std::vector<uint64_t> watch_keys;
    std::vector<Blast> blasts;
  };

  static float SideFor(size_t entities);

  explicit Zone(const Settings& settings);

  void Step();

  ZoneQuestion question() const { return settings_.question; }
  int history() const { return question() == ZoneQuestion::kRewind ? kZoneHistory : 0; }
  const Surface* terrain() const { return settings_.terrain; }
  bool budgeted() const { return settings_.budgeted; }
  float side() const { return side_; }
  std::span<const Entity> entities() const { return entities_; }
  const Frame& frame() const { return frame_; }
  // Each is above every one so far.
  uint32_t serial_bound() const { return next_serial_; }
  size_t watch_key_bound() const { return next_serial_ / kEntitiesPerPlayer + 1; }

 private:
  static constexpr uint32_t kEntitiesPerPlayer = 12;

  struct Gait {
    double heading;
    double speed;  // 0 while it stands.
    bool flies;
  };

  Vec3 OnGround(double x, double z) const;
  Vec3 DrawPlace();
  double DrawSpeed();
  // Returns distinct slots that are not yet busy in this frame, and makes them so.
  std::vector<uint32_t> DrawSlots(size_t count, bool players_only);
  void Spawn(uint32_t slot);
  void Walk(uint32_t slot);
  void Ask();

  const Settings settings_;
  const float side_;
  test::Random random_{1};
  std::vector<Vec<2>> towns_;
  std::vector<Entity> entities_;
  std::vector<Gait> gaits_;
  std::vector<bool> busy_;  // By slot: it spawns or teleports in this frame.
  uint32_t next_serial_ = 0;
  Frame frame_;
};

}  // namespace ambit::bench
