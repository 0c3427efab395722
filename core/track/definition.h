// Tracks and places on them, as they are given. proto/ambit/v1/track.proto states what each means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace ambit::core {

struct TrackDefinition {
  std::string name;
  std::vector<double> points;
  std::vector<double> bezier;
  std::vector<double> left;
  std::vector<double> right;
  bool open = false;
  double spacing = 0;
  std::vector<double> racing_line;
  std::string parent;
  std::vector<double> parent_alongs;

  bool has_ends() const { return open || !parent.empty(); }
};

struct Places {
  std::vector<int32_t> distances;
  std::vector<double> crosses;
  std::vector<double> alongs;
  std::vector<double> offsets;

  size_t size() const { return distances.size() + alongs.size(); }
};

// The points of a line, less repeats and a circuit's closing point.
size_t CountCorners(const std::vector<double>& values, bool has_ends);

// Each checks sizes and values. An error starts with the field.
absl::Status CheckTrack(const TrackDefinition& track);
absl::Status CheckPlaces(const Places& places);

}  // namespace ambit::core
