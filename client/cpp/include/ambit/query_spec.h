// What a query has been told so far. Games use query.h, collision.h and race.h, not this.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ambit/parameter.h"
#include "ambit/region.h"
#include "ambit/track_distance.h"

namespace ambit::internal {

// In the order of the wire's values.
enum class Placement : uint8_t { kFixed, kAnchored, kTurned };
enum class Order : uint8_t { kAny, kId, kDistance };

struct CastSpec {
  PointParameter from;
  PointParameter to;
  std::optional<Parameter<double>> radius = {};
  std::optional<std::string> body = {};
  OrientationParameter orientation = {};
  Placement placement = Placement::kFixed;
};

struct LineOfSightSpec {
  IdParameter targets;
};

struct CourseSpec {
  PointParameter velocity;
  Parameter<double> seconds;
};

struct FitShapeSpec {
  Shape shape;
};

struct FitBodySpec {
  std::string body;
  PointParameter position;
  OrientationParameter orientation;
};

struct TouchSpec {
  IdParameter others;
};

struct PairsSpec {
  std::vector<std::pair<uint64_t, uint64_t>> layers;
  std::optional<double> seconds;
  uint64_t standing = 0;
  bool restart = false;
};

struct ProjectSpec {
  std::string track;
  std::vector<double> points;
  bool follow = false;
  std::optional<std::vector<double>> from_alongs = {};
};

struct LocateSpec {
  std::string track;
  bool in_world_units = false;
  std::vector<TrackDistance> distances;
  std::vector<double> alongs;
  std::vector<double> across;
};

struct StandingsSpec {
  std::string track;
};

struct GapSpec {
  IdParameter others;
};

struct NeighborsSpec {
  bool behind = false;
  std::optional<Parameter<double>> max_gap;
  bool whole_family = false;
};

struct OvertakeSpec {
  std::optional<Parameter<double>> max_gap;
  std::optional<Parameter<double>> clearance;
  std::optional<Parameter<double>> lead;
};

struct SteerSpec {
  std::optional<Parameter<double>> ahead = {};
  std::optional<Parameter<TrackDistance>> ahead_distances = {};
  std::optional<Parameter<double>> cross = {};
  std::optional<std::string> track = {};
};

struct QuerySpec {
  struct Version {
    uint64_t number;
  };
  struct Frame {
    uint64_t number;
  };
  struct Time {
    double seconds;
  };

  std::optional<Region> region;
  std::variant<std::monostate, CastSpec, LineOfSightSpec, CourseSpec, FitShapeSpec, FitBodySpec,
               TouchSpec, PairsSpec>
      collision;
  Placement fit_placement = Placement::kFixed;
  std::optional<IdParameter> anchors;
  std::optional<PointParameter> distance_from;
  std::optional<Parameter<double>> max_distance;
  std::optional<uint32_t> limit;
  std::variant<std::monostate, Version, Frame, Time> past;
  double ahead = 0;
  Order order = Order::kAny;
  bool include_anchor = false;
  bool conservative = false;
  bool count_only = false;
  bool positions = false;
  bool radii = false;
  bool tags = false;
  bool distances = false;
  bool velocities = false;
  bool orientations = false;
  bool bodies = false;
  bool contacts = false;
  bool groups = false;
  bool phases = false;
  bool sights = false;
  bool visible_ranges = false;
  bool tracks = false;
  bool places = false;
  bool line_offsets = false;
  std::variant<std::monostate, ProjectSpec, LocateSpec, StandingsSpec, GapSpec, NeighborsSpec,
               OvertakeSpec, SteerSpec>
      race;
};

}  // namespace ambit::internal
