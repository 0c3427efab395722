#include "tests/bench/zone/zone.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace ambit::bench {
namespace {

constexpr double kZoneSpacing = 14;
constexpr double kHillHeight = 40;
constexpr size_t kTownSize = 250;
constexpr double kTownDeviation = 70;
constexpr double kShareWalking = 0.6;
constexpr uint64_t kFramesPerGait = 60;  // Two seconds.
constexpr size_t kEntitiesPerSpawn = 500;
constexpr size_t kEntitiesPerFlyer = 100;
constexpr double kFlyingSpeed = 8;
constexpr size_t kEntitiesPerTeleport = 3000;
constexpr double kFullTurn = 2 * std::numbers::pi;

}  // namespace

float Zone::SideFor(size_t entities) { return kZoneSpacing * std::sqrt(entities); }

Zone::Zone(const Settings& settings)
    : settings_(settings),
      side_(SideFor(settings.entities)),
      towns_(settings.entities / (2 * kTownSize) + (settings.entities < 2 * kTownSize ? 1 : 0)),
      entities_(settings.entities),
      gaits_(settings.entities) {
  for (Vec<2>& town : towns_) {
    for (float& coordinate : town) coordinate = random_.Real(0, side_);
  }
  for (uint32_t slot = 0; slot < entities_.size(); ++slot) Spawn(slot);
  Ask();
}

void Zone::Step() {
  frame_.despawned_ids.clear();
  frame_.spawned_slots.clear();
  ++frame_.number;
  busy_.assign(entities_.size(), false);
  for (const uint32_t slot : DrawSlots(entities_.size() / kEntitiesPerSpawn, false)) {
    frame_.despawned_ids.push_back(entities_[slot].id());
    Spawn(slot);
  }
  const std::vector<uint32_t> teleported = DrawSlots(
      settings_.wild ? std::ceil(1.0 * entities_.size() / kEntitiesPerTeleport) : 0, true);
  for (const uint32_t slot : teleported) entities_[slot].position = DrawPlace();

  std::vector<uint32_t> movers;
  for (uint32_t slot = 0; slot < entities_.size(); ++slot) {
    Gait& gait = gaits_[slot];
    if (!gait.flies && (frame_.number + slot) % kFramesPerGait == 0) gait.speed = DrawSpeed();
    if (gait.speed == 0 || busy_[slot]) continue;
    Walk(slot);
    movers.push_back(slot);
    if (settings_.wild) std::swap(movers.back(), movers[random_.Below(movers.size())]);
  }
  movers.insert(movers.end(), teleported.begin(), teleported.end());

  frame_.teleports = teleported.size();
  frame_.moved_ids.clear();
  frame_.moved_coordinates.clear();
  for (const uint32_t slot : movers) {
    frame_.moved_ids.push_back(entities_[slot].id());
    for (const float value : entities_[slot].position) frame_.moved_coordinates.push_back(value);
  }
  Ask();
}

// A place beyond an edge is folded back.
Vec3 Zone::OnGround(double x, double z) const {
  const auto fold = [this](double value) {
    return static_cast<float>(std::abs(std::remainder(value, 2.0 * side_)));
  };
  const float east = fold(x);
  const float north = fold(z);
  const double height = terrain() != nullptr
                            ? terrain()->HeightAt(east, north)
                            : kHillHeight * std::sin(east / 150) * std::cos(north / 190);
  return {east, static_cast<float>(height), north};
}

Vec3 Zone::DrawPlace() {
  if (random_.OneIn(2)) {
    const double x = random_.Real(0, side_);
    return OnGround(x, random_.Real(0, side_));
  }
  const Vec<2>& town = random_.Pick(towns_);
  const double distance = kTownDeviation * std::sqrt(-2 * std::log(1 - random_.Real(0, 1)));
  const double angle = random_.Real(0, kFullTurn);
  return OnGround(town[0] + distance * std::cos(angle), town[1] + distance * std::sin(angle));
}

double Zone::DrawSpeed() { return random_.Real(0, 1) < kShareWalking ? random_.Real(0.1, 0.5) : 0; }

std::vector<uint32_t> Zone::DrawSlots(size_t count, bool players_only) {
  std::vector<uint32_t> slots;
  // The tries are bounded, since a tiny zone may have no player.
  for (size_t tries = 1000 * count; tries > 0 && slots.size() < count; --tries) {
    const uint32_t slot = random_.Below(entities_.size());
    if (busy_[slot] || (players_only && !entities_[slot].is_player())) continue;
    busy_[slot] = true;
    slots.push_back(slot);
  }
  return slots;
}

void Zone::Spawn(uint32_t slot) {
  entities_[slot] = {DrawPlace(), static_cast<float>(random_.Real(0.25, kLargestRadius)),
                     next_serial_++};
  const bool flies = settings_.wild && random_.OneIn(kEntitiesPerFlyer);
  gaits_[slot] = {random_.Real(0, kFullTurn), flies ? kFlyingSpeed : DrawSpeed(), flies};
  frame_.spawned_slots.push_back(slot);
}

void Zone::Walk(uint32_t slot) {
  Gait& gait = gaits_[slot];
  Vec3& position = entities_[slot].position;
  gait.heading += random_.Real(-0.05, 0.05);
  const double x = position[0] + gait.speed * std::cos(gait.heading);
  const double z = position[2] + gait.speed * std::sin(gait.heading);
  if (std::min(x, z) < 0 || std::max(x, z) > side_) gait.heading += std::numbers::pi;
  position = OnGround(x, z);
}

void Zone::Ask() {
  using enum ZoneQuestion;
  frame_.asker_slots.clear();
  frame_.asker_ids.clear();
  frame_.watch_keys.clear();
  const auto add_asker = [this](uint32_t slot) {
    const Entity& entity = entities_[slot];
    if (entity.is_player() == (question() == kAggro)) return;
    frame_.asker_slots.push_back(slot);
    frame_.asker_ids.push_back(entity.id());
    if (question() == kViews) frame_.watch_keys.push_back(entity.watch_key());
  };
  if (question() == kViews) std::ranges::for_each(frame_.spawned_slots, add_asker);
  if (question() == kNear || question() == kAggro) {
    for (uint32_t slot = 0; slot < entities_.size(); ++slot) add_asker(slot);
  }
  frame_.blasts.resize(settings_.blasts);
  for (Blast& blast : frame_.blasts) {
    const uint64_t ago = question() == kRewind ? 2 + random_.Below(7) : 0;
    blast = {random_.Pick(entities_).position, static_cast<float>(random_.Real(5, 25)),
             frame_.number - std::min(ago, frame_.number)};
  }
}

}  // namespace ambit::bench
