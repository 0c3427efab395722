// nanoflann's k-d tree of the centre line's points, built once. Each vehicle takes the nearest
// point, projects onto the segment before or after it, and counts its laps; then they are sorted.
// If `warm`, they are asked and sorted in last tick's order, which suits both the tree and the
// sort.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // nanoflann copies an unset box.

#include <algorithm>
#include <array>
#include <cmath>
#include <nanoflann.hpp>
#include <vector>

#include "tests/bench/track/contenders.h"

namespace ambit::bench {
namespace {

constexpr size_t kLeafSize = 8;

// Its member functions have the names that nanoflann calls.
struct Cloud {
  size_t kdtree_get_point_count() const { return values.size() / 2; }
  float kdtree_get_pt(uint32_t index, size_t axis) const {
    return values[2 * size_t{index} + axis];
  }
  bool kdtree_get_bbox(auto& /*box*/) const { return false; }

  std::vector<float> values;
};

class Nanoflann : public Contender {
 public:
  Nanoflann(const RaceScene& scene, bool warm)
      : scene_(scene),
        warm_(warm),
        cloud_{{scene.center_line().begin(), scene.center_line().end()}},
        tree_(2, cloud_, {kLeafSize}),
        order_(scene.ids().size()) {
    const std::vector<double>& line = scene.center_line();
    const auto alongs = scene.point_alongs();
    for (size_t i = 0; i < line.size() / 2; ++i) {
      const size_t next = (2 * i + 2) % line.size();
      const double length = alongs[i + 1] - alongs[i];
      segments_.push_back({line[2 * i], line[2 * i + 1], (line[next] - line[2 * i]) / length,
                           (line[next + 1] - line[2 * i + 1]) / length, alongs[i], length});
    }
    const std::vector<int32_t> laps = scene.Laps();
    for (uint32_t id = 0; id < laps.size(); ++id) {
      vehicles_.push_back({.id = id, .lap = laps[id]});
      vehicles_.back().along = laps[id] * scene.lap_length() + Project(vehicles_.back());
    }
  }

  [[gnu::flatten]] void RunTick() override {
    const double length = scene_.lap_length();
    for (Vehicle& vehicle : vehicles_) {
      const double rest = Project(vehicle);
      const double step = vehicle.lap * length + rest - vehicle.along;
      vehicle.lap += step < -length / 2 ? 1 : (step > length / 2 ? -1 : 0);
      vehicle.along = vehicle.lap * length + rest;
    }
    if (!warm_) sorted_ = vehicles_;
    std::vector<Vehicle>& ranked = warm_ ? vehicles_ : sorted_;
    std::ranges::sort(ranked, [](const Vehicle& a, const Vehicle& b) {
      return a.along != b.along ? a.along > b.along : a.id < b.id;
    });
    std::ranges::transform(ranked, order_.begin(), &Vehicle::id);
  }

  uint64_t ReadAnswers() const override { return SumOf(order_); }
  std::vector<Digest> Digests() const override { return scene_.Judge(order_); }

 private:
  struct Segment {
    double x, y, heading_x, heading_y, along, length;
  };
  struct Vehicle {
    double along = 0;
    double offset = 0;
    uint32_t id = 0;
    int32_t lap = 0;
  };

  // Sets the offset, and returns how far round its lap the vehicle is.
  double Project(Vehicle& vehicle) const {
    const float* point = &scene_.coordinates()[2 * size_t{vehicle.id}];
    uint32_t nearest = 0;
    float squared_distance = 0;
    tree_.knnSearch(point, 1, &nearest, &squared_distance);
    const auto lead = [point](const Segment& on) {
      return (point[0] - on.x) * on.heading_x + (point[1] - on.y) * on.heading_y;
    };
    if (lead(segments_[nearest]) < 0) nearest = (nearest == 0 ? segments_.size() : nearest) - 1;
    const Segment& on = segments_[nearest];
    vehicle.offset = (point[0] - on.x) * on.heading_y - (point[1] - on.y) * on.heading_x;
    return on.along + std::clamp(lead(on), 0.0, on.length);
  }

  const RaceScene& scene_;
  bool warm_;
  Cloud cloud_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 2> tree_;
  std::vector<Segment> segments_;
  std::vector<Vehicle> vehicles_;
  std::vector<Vehicle> sorted_;
  std::vector<uint64_t> order_;
};

}  // namespace

std::unique_ptr<Contender> MakeNanoflannRanker(const RaceScene& scene, const Options& /*options*/) {
  return std::make_unique<Nanoflann>(scene, false);
}

std::unique_ptr<Contender> MakeWarmNanoflannRanker(const RaceScene& scene,
                                                   const Options& /*options*/) {
  return std::make_unique<Nanoflann>(scene, true);
}

}  // namespace ambit::bench
