// A race between AI riders, who know nothing of the circuit's shape. Each tick is one round trip,
// which moves them in world coordinates and asks:
//
//   Overtake   who is ahead, how much room is on each side, and the point to steer at on each
//   Neighbors  whether someone is close behind
//   Steer      the point that keeps a rider in its lane
//   Standings  the race order, with laps and each rider's place on the track
//
//   ambit serve --listen unix:/tmp/ambit.sock &
//   ambit_race unix:/tmp/ambit.sock race.svg

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <functional>
#include <iostream>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "example.h"
#include "race_picture.h"

namespace example {
namespace {

using ambit::EntityId;

constexpr const char* kTrack = "circuit";
constexpr int kLaps = 3;
constexpr int kMaxTicks = 3000;
constexpr double kTickSeconds = 0.08;

// In metres.
constexpr double kRadius = 0.8;
constexpr double kRoomToPass = 2 * kRadius + 1;
constexpr double kLookAhead = 5;
constexpr double kAttackGap = 13;
constexpr double kAlongsideGap = 4;

struct Rider {
  RiderRecord record;
  double top_speed = 0;
  double speed = 0;
  double lane = 0;  // The cross that it holds.
  bool attacking = false;
  Spot now;
};

// Bezier curves through knots, each of which is a point and the handle that leaves it.
ambit::Track Circuit() {
  constexpr std::array<std::array<double, 4>, 9> kKnots = {{{110, 0, 50, 0},
                                                            {270, 0, 36, 0},
                                                            {335, 62, 0, 34},
                                                            {272, 122, -34, 2},
                                                            {218, 182, -4, 30},
                                                            {140, 246, -42, 0},
                                                            {50, 178, -16, -26},
                                                            {-14, 66, -8, -38},
                                                            {110, 0, 75, 0}}};
  ambit::Track track{
      .name = kTrack, .left = {7, 9, 9, 7, 7, 7, 9, 9, 7}, .right = {8, 7, 7, 9, 9, 9, 7, 7, 8}};
  for (const auto& [x, y, dx, dy] : kKnots) {
    track.bezier.insert(track.bezier.end(), {x - dx, y - dy, x, y, x + dx, y + dy});
  }
  // No curve comes before the first knot, or after the last.
  track.bezier = {track.bezier.begin() + 2, track.bezier.end() - 2};
  return track;
}

class Race {
 public:
  explicit Race(ambit::World world) : world_(std::move(world)), tick_(world_.NewTick()) {
    Check(tick_.DefineTrack(Circuit()));
    // It is a handicap: the faster start farther behind the line, where distances are negative.
    Enter("Ada", "#7c3aed", 26.0, -0x200);
    Enter("Bo", "#0891b2", 28.5, -0x980);
    Enter("Cy", "#16a34a", 31.0, -0x2000);
    Enter("Di", "#f08c00", 33.5, -0x4580);
    Enter("Ed", "#dc2626", 36.0, -0x7A00);
  }

  void Play() {
    for (int ticks = 0; order_.empty() || Lap(order_.back()) < kLaps; ++ticks) {
      Require(ticks < kMaxTicks, "the race never ended");
      Step();
    }
    for (size_t place = 0; place < order_.size(); ++place) {
      std::cout << place + 1 << ". " << riders_[order_[place]].record.name << '\n';
    }
    std::cout << passes_on_left_ << " passes on the left and " << passes_on_right_
              << " on the right. No one crashed or left the track.\n";
    Require(std::ranges::is_sorted(order_, std::greater()),
            "the faster should have finished first");
    Require(passes_on_left_ > 0 && passes_on_right_ > 0, "both sides should have been used");
  }

  std::string Draw() {
    std::vector<RiderRecord> records;
    records.reserve(order_.size());
    for (const EntityId id : order_) records.push_back(riders_[id].record);
    return DrawRace({Edge(-1), Edge(1)}, records, kLaps);
  }

 private:
  void Enter(const char* name, const char* color, double top_speed, ambit::TrackDistance start) {
    const EntityId id = ids_.emplace_back(riders_.size());
    riders_.push_back({.record = {name, color}, .top_speed = top_speed});
    Check(tick_.Upsert({.id = id, .position = {0, 0}, .radius = kRadius}));
    Check(tick_.MoveOnTrack(id, kTrack, ambit::AtDistance(start)));
  }

  // Sends the moves of the last step, and makes the next from the answers.
  void Step() {
    std::vector<double> lanes;
    lanes.reserve(riders_.size());
    for (const Rider& rider : riders_) lanes.push_back(rider.lane);
    const auto ahead =
        Checked(tick_.Ask(ambit::Overtake(ids_).Within(kAttackGap).Clearance(kAttackGap).Lead(2)));
    const auto behind =
        Checked(tick_.Ask(ambit::Neighbors(ids_).Behind().Within(kAttackGap).Limit(1)));
    const auto onward =
        Checked(tick_.Ask(ambit::Steer(ids_, kLookAhead).Cross(ambit::Each(lanes))));
    const auto standings =
        Checked(tick_.Ask(ambit::Standings(kTrack).WithPlaces().WithPositions()));
    const auto crashes = Checked(tick_.Ask(ambit::Pairs()));
    const ambit::Reply reply = Checked(world_.Run(tick_));
    tick_.Clear();

    Require(Checked(reply[crashes][0]).count == 0, "two riders crashed");
    Rank(Checked(reply[standings][0]));
    for (const EntityId id : ids_) {
      Drive(id, Checked(reply[ahead][id]).passing(), Checked(reply[behind][id]),
            Checked(reply[onward][id]).ground_point());
    }
  }

  void Drive(EntityId id, const std::optional<ambit::Passing>& passing, const ambit::Answer& behind,
             ambit::GroundPoint target) {
    Rider& rider = riders_[id];
    const bool pursued = behind.count > 0;
    const bool alongside =
        (pursued && behind.gaps[0] > -kAlongsideGap) || (passing && passing->gap < kAlongsideGap);
    rider.speed = rider.top_speed;
    rider.attacking = passing && !alongside &&
                      riders_[passing->ahead].top_speed < rider.top_speed &&
                      passing->roomier().free_width >= kRoomToPass;
    if (rider.attacking) target = passing->roomier().steering_point;
    if (passing && passing->gap < 2 * kAlongsideGap) {
      const Rider& other = riders_[passing->ahead];
      const bool blocked = std::abs(other.now.place.offset - rider.now.place.offset) < kRoomToPass;
      if (blocked) rider.speed = std::min(rider.speed, 0.95 * other.speed);
    }
    // Alone, it eases back to the middle.
    if (!passing && !pursued) rider.lane *= 0.95;

    const Vec2 from = rider.now.position;
    const double share =
        rider.speed * kTickSeconds / std::hypot(target.x - from.x, target.y - from.y);
    Check(tick_.Move(id, {std::lerp(from.x, target.x, share), std::lerp(from.y, target.y, share)}));
  }

  void Rank(const ambit::Answer& standings) {
    Require(standings.count == riders_.size(), "a rider is missing from the standings");
    for (size_t row = 0; row < standings.count; ++row) {
      Rider& rider = riders_[standings.ids[row]];
      const ambit::TrackPosition place = standings.place(row);
      Require(place.surface == ambit::Surface::kOnTrack, "a rider left the track");
      // Only a lap miscounted, or a jump to another stretch, would be as far out as this.
      const double driven = rider.speed * kTickSeconds;
      Require(order_.empty() || std::abs(place.along - rider.now.place.along - driven) < driven,
              "a rider's progress is not what it drove");
      rider.now = {{standings.positions[2 * row], standings.positions[2 * row + 1]}, place};
      rider.record.trail.push_back(rider.now);
      if (rider.attacking) rider.lane = place.cross;
    }
    for (size_t row = 1; row < order_.size(); ++row) {
      if (standings.ids[row - 1] != order_[row]) continue;
      Rider& rider = riders_[order_[row]];
      rider.record.passes.push_back(rider.now);
      const bool on_left = rider.now.place.offset < riders_[standings.ids[row]].now.place.offset;
      ++(on_left ? passes_on_left_ : passes_on_right_);
    }
    order_.assign(standings.ids.begin(), standings.ids.end());
  }

  int Lap(EntityId id) const { return ambit::LapOf(riders_[id].now.place.distance); }

  // From the track to the world, and back for the widths.
  std::vector<Spot> Edge(double cross) {
    std::vector<ambit::TrackDistance> distances;
    for (int distance = 0; distance <= ambit::kOneLap; distance += 0x100)
      distances.push_back(distance);
    const ambit::Reply located =
        Ask(ambit::Locate(kTrack, ambit::AtDistances(distances, {&cross, 1})));
    const std::span<const double> points = Checked(located[{}][0]).ground_points;
    const ambit::Reply projected = Ask(ambit::Project(kTrack, points).Follow());
    std::vector<Spot> edge;
    for (size_t i = 0; i < distances.size(); ++i) {
      const ambit::TrackPosition place = Checked(projected[{}][0]).place(i);
      Require(std::abs(place.distance - distances[i]) <= 1 && std::abs(place.cross - cross) < 1e-3,
              "a point of the edge did not project to where it was placed");
      edge.push_back(
          {{points[2 * i], points[2 * i + 1]}, {.distance = distances[i], .offset = place.offset}});
    }
    return edge;
  }

  // In a tick of its own, whose first ticket is the default one.
  ambit::Reply Ask(const ambit::Query& query) {
    ambit::Tick tick = world_.NewTick();
    Checked(tick.Ask(query));
    return Checked(world_.Run(tick));
  }

  ambit::World world_;
  ambit::Tick tick_;
  std::vector<Rider> riders_;  // By id.
  std::vector<EntityId> ids_;
  std::vector<EntityId> order_;
  int passes_on_left_ = 0;
  int passes_on_right_ = 0;
};

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  using namespace example;
  if (argc != 3) return ShowUsage("ambit_race ADDR PICTURE.svg");
  return Run("ambit_race", [&] {
    const ambit::Client client(argv[1]);
    // A world of its own, so that the server may be in use for other things.
    const std::string name = "race-" + std::to_string(std::random_device()());
    Race race(Checked(client.CreateWorld(name, {.dimensions = 2})));
    race.Play();
    std::ofstream picture(argv[2]);
    picture << race.Draw() << std::flush;
    Check(client.DeleteWorld(name));
    Require(picture.good(), std::string("cannot write ") + argv[2]);
  });
}
