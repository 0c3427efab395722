#include <array>
#include <string>
#include <vector>

#include "tests/bench/case.h"
#include "tests/bench/lineup.h"
#include "tests/bench/sdks/other_sdk.h"
#include "tests/bench/zone/contenders.h"

namespace ambit::bench {
namespace {

constexpr const char* kTerrainViews = "terrain-views";
constexpr size_t kZoneEntities = 60'000;
constexpr size_t kBlastCount = 1'000;

constexpr auto kZoneMakers = std::to_array<Maker<Zone>>({
    {"ambit", Role::kCore, MakeZoneAmbit},
    {"ambit-grpc", Role::kCppSdk, MakeZoneAmbitGrpc},
    {"grid", Role::kGrid, MakeZoneGrid},
    {"ambit-no-recovery", Role::kNoRecovery, MakeZoneAmbitWithoutRecovery},
    {"ambit-wire", Role::kWire, OverTheWire<MakeZoneAmbitGrpc>},
    {"ambit-c", Role::kOtherSdk, MakeOtherSdk<Language::kC>},
    {"ambit-csharp", Role::kOtherSdk, MakeOtherSdk<Language::kCsharp>},
    {"ambit-python", Role::kOtherSdk, MakeOtherSdk<Language::kPython>},
});

constexpr auto kTerrainMakers = std::to_array<Maker<Zone>>({
    {"ambit", Role::kCore, MakeZoneAmbit},
    {"ambit-grpc", Role::kCppSdk, MakeZoneAmbitGrpc},
    {"grid-embree", Role::kGrid, MakeZoneGrid},
});

void RunTerrainViews(const Options& options) {
  const std::vector<Surface> terrains = SharedTerrains();
  if (terrains.empty()) return SkipForData(kTerrainViews);
  const size_t entities = options.Shrunk(kZoneEntities);
  const Surface terrain = Extended(terrains.front(), Zone::SideFor(entities));
  Zone zone({.question = ZoneQuestion::kViews, .entities = entities, .terrain = &terrain});
  RunLineup<Zone>(kTerrainViews, kTerrainMakers, zone, zone, options);
}

Case ZoneCase(const char* name, Zone::Settings settings) {
  return {name, [name, settings](Options options) {
            Zone::Settings shrunk = settings;
            shrunk.entities = options.Shrunk(settings.entities);
            if (settings.blasts > 0) shrunk.blasts = options.Shrunk(settings.blasts);
            // A game's history is full, and its buffers have grown.
            options.warm_up_ticks += kZoneHistory;
            std::vector<Maker<Zone>> makers(kZoneMakers.begin(), kZoneMakers.end());
            std::erase_if(makers, [&](const Maker<Zone>& maker) {
              if (maker.role == Role::kNoRecovery) return settings.question != ZoneQuestion::kViews;
              return (maker.role == Role::kWire || maker.role == Role::kOtherSdk) &&
                     name != std::string("zone-views") && name != std::string("zone-near");
            });
            Zone zone(shrunk);
            RunLineup<Zone>(name, makers, zone, zone, options);
          }};
}

}  // namespace

std::vector<Case> ZoneCases() {
  using enum ZoneQuestion;
  return {
      ZoneCase("zone-views", {kViews, kZoneEntities}),
      ZoneCase("zone-views-wild", {.question = kViews, .entities = kZoneEntities, .wild = true}),
      ZoneCase("zone-views-small", {kViews, 4'000}),
      ZoneCase("zone-views-large", {kViews, 10 * kZoneEntities}),
      ZoneCase("zone-budget", {.question = kViews, .entities = kZoneEntities, .budgeted = true}),
      ZoneCase("zone-near", {kNear, kZoneEntities}),
      ZoneCase("zone-aggro", {kAggro, kZoneEntities}),
      ZoneCase("zone-pairs", {kPairs, kZoneEntities}),
      ZoneCase("zone-blasts", {kBlasts, kZoneEntities, kBlastCount}),
      ZoneCase("zone-rewind", {kRewind, kZoneEntities, kBlastCount}),
      {kTerrainViews, RunTerrainViews}};
}

std::vector<std::string> ZoneContenders() {
  std::vector<std::string> names = NamesOf(kZoneMakers);
  names.emplace_back(kTerrainMakers.back().name);
  return names;
}

}  // namespace ambit::bench
