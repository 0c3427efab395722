#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/bench/contender.h"

namespace ambit::bench {

inline constexpr const char* kTrackName = "circuit";
inline constexpr double kHalfWidth = 6;

// Vehicles that weave round a winding circuit at 40 to 80 units a second, and 60 steps a second.
// The circuit is about 5,100 long, with points about 5 apart, and the field is spread over three
// laps. A vehicle's id is its index, and says nothing about where it is.
class RaceScene {
 public:
  explicit RaceScene(size_t vehicles);

  void Step();

  // x, y, x, y...
  const std::vector<double>& center_line() const { return center_line_; }
  // How far round each point is, and then the length of a lap.
  std::span<const double> point_alongs() const { return point_alongs_; }
  double lap_length() const { return point_alongs_.back(); }

  std::span<const uint64_t> ids() const { return ids_; }
  // x, y, x, y...
  std::span<const float> coordinates() const { return coordinates_; }
  // For loading: the lap that each is in.
  std::vector<int32_t> Laps() const;

  // Ways of projecting differ a little in bends, and so may swap vehicles that are all but level.
  // So this throws if the order puts a vehicle ahead of one that truly leads it by more than half a
  // unit, and otherwise stands for the vehicles ranked.
  std::vector<Digest> Judge(std::span<const uint64_t> order) const;

 private:
  struct Vehicle {
    double along;
    double speed;
    double weave;
  };

  std::array<double, 2> Point(size_t i) const;
  std::array<double, 2> Right(size_t i) const;

  std::vector<double> center_line_;
  std::vector<double> point_alongs_;
  std::vector<Vehicle> vehicles_;
  std::vector<uint64_t> ids_;
  std::vector<float> coordinates_;
};

}  // namespace ambit::bench
