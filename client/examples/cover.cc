// Units take cover behind terrain. Enemy lookouts climb the hills, and every unit that one of them
// sees runs to the nearest spot that none of them does.
//
//   terrain                a height field, placed as one obstacle
//   standing on it         Ground, for every entity at once
//   who is exposed         SeenBy with Unblocked, from the lookouts' eyes
//   where to run           Nearest, among the spots that are free and hidden
//   did it work            LineOfSight, from each lookout to each unit that ran
//
//   ambit serve --listen unix:/tmp/ambit.sock &
//   ambit_cover unix:/tmp/ambit.sock                       # On a generated map.
//   ambit_cover unix:/tmp/ambit.sock troy.csv troy.png     # On one in files; see cover_map.h.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "cover_map.h"
#include "example.h"

namespace example {
namespace {

using ambit::EntityId;

// Tags, above those of a map.
constexpr uint64_t kLookout = uint64_t{1} << 32;
constexpr uint64_t kSpot = uint64_t{1} << 33;

constexpr EntityId kTerrainId = 1'000'000'000;  // The lookouts and the spots have the next.

// In metres.
constexpr double kEyeHeight = 1.7;
constexpr double kCrouchHeight = 1;
constexpr double kSpotSpacing = 6;
constexpr double kSpotRadius = 1;
constexpr double kLongestRun = 150;

constexpr double kLeastUpright = 0.8;  // Of the normal of ground that a unit can stand on.
constexpr uint32_t kSpotsPerUnit = 200;

struct Standing {
  Vec3 position;
  bool is_steep = false;
};

ambit::Region InView() {
  return ambit::SeenBy(ambit::AnyTag(kLookout),
                       ambit::Unblocked().Eye(kEyeHeight).Target(kCrouchHeight));
}

class Cover : Game {
 public:
  Cover(ambit::World world, Map map) : Game(std::move(world)), map_(std::move(map)) {}

  void Play() {
    const size_t units = LoadMap();
    const std::vector<Standing> ground = SurveyGround();
    PostLookouts(ground);
    const std::vector<EntityId> exposed = Select(ambit::AnyTag(kUnit) && InView());
    std::cout << lookouts_.size() << " lookouts on the hills see " << exposed.size() << " of "
              << units << " units.\n";
    if (exposed.empty()) return;

    MarkHiddenSpots(ground);
    const std::vector<EntityId> runners = RunForCover(exposed);
    const size_t left = Select(ambit::AnyTag(kUnit) && InView()).size();
    Require(left == exposed.size() - runners.size(), "a unit that took cover is still in view");
    if (!runners.empty()) CheckHidden(runners);
    std::cout << runners.size() << " took cover behind the terrain, and " << left
              << " found none within " << kLongestRun << " m.\n";
  }

 private:
  std::vector<EntityId> Select(const ambit::Region& region) {
    const ambit::Answer answer = Checked(Ask(ambit::Query(region).OrderById())[0]);
    return {answer.ids.begin(), answer.ids.end()};
  }

  // Drops each place from the sky. One that is off the terrain stays at a height of 0.
  std::vector<Standing> Stand(const std::vector<Vec2>& places) {
    const double sky = std::ranges::max(map_.heights) + 1;
    std::vector<double> points;
    for (const auto [x, y] : places) points.insert(points.end(), {x, y, sky});
    const ambit::Answers grounds = Ask(ambit::Ground(ambit::Each(points)));
    std::vector<Standing> result;
    for (size_t i = 0; i < places.size(); ++i) {
      const ambit::Answer ground = Checked(grounds[i]);
      const bool found = ground.count == 1;
      result.push_back({{places[i].x, places[i].y, found ? ground.ground_heights[0] : 0},
                        !found || ground.normals[2] < kLeastUpright});
    }
    return result;
  }

  // Returns the number of units.
  size_t LoadMap() {
    Check(tick_.DefineGeometry(
        ambit::Geometry::HeightField("terrain", map_.heights, map_.columns, kCell)));
    Check(tick_.UpsertObstacle({.id = kTerrainId, .geometry = "terrain"}));
    std::vector<Vec2> places;
    places.reserve(map_.things.size());
    for (const Thing& thing : map_.things) places.push_back(thing.place);
    const std::vector<Standing> standing = Stand(places);
    size_t units = 0;
    for (size_t i = 0; i < standing.size(); ++i) {
      const Thing& thing = map_.things[i];
      Check(tick_.Upsert({.id = thing.id,
                          .position = standing[i].position,
                          .radius = thing.radius,
                          .tags = thing.tags}));
      if ((thing.tags & kUnit) != 0) ++units;
    }
    return units;
  }

  // The points of a grid over the map at which a unit could stand.
  std::vector<Standing> SurveyGround() {
    std::vector<Vec2> places;
    for (int row = 1; row * kSpotSpacing < map_.size().y; ++row) {
      for (int column = 1; column * kSpotSpacing < map_.size().x; ++column) {
        places.push_back({column * kSpotSpacing, row * kSpotSpacing});
      }
    }
    std::vector<Standing> ground = Stand(places);
    std::erase_if(ground, [](const Standing& standing) { return standing.is_steep; });
    return ground;
  }

  // One on the highest ground of each quarter of the map. Only the terrain limits their sight.
  void PostLookouts(const std::vector<Standing>& ground) {
    const Vec2 size = map_.size();
    std::map<std::pair<bool, bool>, Vec3> summits;
    for (const Standing& standing : ground) {
      const Vec3 at = standing.position;
      Vec3& summit = summits.try_emplace({at.x < size.x / 2, at.y < size.y / 2}, at).first->second;
      if (at.z > summit.z) summit = at;
    }
    for (const auto& [quarter, summit] : summits) {
      lookouts_.push_back(next_id_++);
      Check(tick_.Upsert({.id = lookouts_.back(), .position = summit, .tags = kLookout}));
      Check(tick_.SetSight(lookouts_.back(), 2 * (size.x + size.y)));
    }
  }

  // A spot is an entity, so that it can be asked about as a unit would be.
  void MarkHiddenSpots(const std::vector<Standing>& ground) {
    for (const Standing& standing : ground) {
      spots_[next_id_] = standing.position;
      Check(tick_.Upsert({.id = next_id_++, .position = standing.position, .tags = kSpot}));
    }
    for (const EntityId seen : Select(ambit::AnyTag(kSpot) && InView())) tick_.Remove(seen);

    const std::vector<EntityId> hidden = Select(ambit::AnyTag(kSpot));
    if (hidden.empty()) return;
    const ambit::Answers occupants =
        Ask(ambit::Query(ambit::Around(kSpotRadius) && !ambit::AnyTag(kSpot))
                .ForEach(hidden)
                .CountOnly());
    for (size_t i = 0; i < hidden.size(); ++i) {
      if (Checked(occupants[i]).count > 0) tick_.Remove(hidden[i]);
    }
  }

  // Each unit takes the nearest spot that no other has. Returns those that found one.
  std::vector<EntityId> RunForCover(const std::vector<EntityId>& units) {
    const ambit::Answers nearest = Ask(ambit::Nearest(kSpotsPerUnit)
                                           .Where(ambit::AnyTag(kSpot))
                                           .Within(kLongestRun)
                                           .ForEach(units));
    std::set<EntityId> taken;
    std::vector<EntityId> runners;
    for (size_t i = 0; i < units.size(); ++i) {
      for (const EntityId spot : Checked(nearest[i]).ids) {
        if (!taken.insert(spot).second) continue;
        Check(tick_.Move(units[i], spots_.at(spot)));
        runners.push_back(units[i]);
        break;
      }
    }
    return runners;
  }

  void CheckHidden(const std::vector<EntityId>& units) {
    for (const EntityId lookout : lookouts_) {
      const ambit::Answers lines = Ask(ambit::LineOfSight(lookout, units)
                                           .Eye(kEyeHeight)
                                           .Target(kCrouchHeight)
                                           .Where(ambit::Nothing())
                                           .FirstHit());
      for (size_t i = 0; i < units.size(); ++i) {
        const ambit::Answer blocker = Checked(lines[i]);
        Require(blocker.count == 1 && blocker.ids[0] == kTerrainId,
                "the terrain does not hide a unit that took cover");
      }
    }
  }

  Map map_;
  std::vector<EntityId> lookouts_;
  std::map<EntityId, Vec3> spots_;
  EntityId next_id_ = kTerrainId + 1;
};

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  using namespace example;
  if (argc != 2 && argc != 4) return ShowUsage("ambit_cover ADDR [ENTITIES.csv HEIGHTS.png]");
  return Run("ambit_cover", [&] {
    Map map = argc == 4 ? ReadMap(argv[2], argv[3]) : GenerateMap();
    const ambit::Client client(argv[1]);
    // A world of its own, so that the server may be in use for other things.
    const std::string name = "cover-" + std::to_string(std::random_device()());
    Cover(Checked(client.CreateWorld(name, {.dimensions = 3})), std::move(map)).Play();
    Check(client.DeleteWorld(name));
  });
}
