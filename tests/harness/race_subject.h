// What tests of tracks say to the product, and hear back. The types mirror the protocol, which
// states what each member means.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "tests/oracle/entities.h"
#include "tests/oracle/regions.h"
#include "tests/oracle/timeline.h"

namespace ambit::test::race {

using oracle::Id;
using oracle::Match;
using Ids = std::vector<Id>;
using Reals = std::vector<double>;
using Steps = std::vector<int32_t>;

inline constexpr int32_t kLap = 0x10000;

// A point on the ground.
struct Spot {
  double x = 0;
  double y = 0;

  bool operator==(const Spot&) const = default;
};
using Path = std::vector<Spot>;

Reals Flat(const Path& path);

struct Track {
  std::string name;
  Path points;
  Path bezier;
  Reals left;
  Reals right;
  bool open = false;
  double spacing = 0;
  Path racing_line;
  std::string parent;
  Reals parent_alongs;
};

struct Places {
  Steps distances;
  Reals crosses;
  Reals alongs;
  Reals offsets;
};

struct Placing {
  std::string track;
  Id id = 0;
  Places places;  // One, or none.
  std::optional<int32_t> lap;
};

struct Range {
  std::string track;
  Steps distances;
  Reals alongs;
  Reals cross;
  bool whole_family = false;
  Match match = Match::kTouches;
  bool anchored = false;
};

struct Region;

struct Compound {
  oracle::Operator op = oracle::Operator::kAnd;
  std::vector<Region> operands;
};

// Spheres and boxes are fixed, and test by touching.
struct Region {
  std::variant<Compound, Range, oracle::Sphere, oracle::Box, oracle::AnyTag> part;
};

struct Project {
  std::string track;
  Path points;
  bool follow = false;
  Reals from_alongs;
};

struct Locate {
  std::string track;
  Places places;
};

struct Standings {
  std::string track;
};

struct Gap {
  Ids others;
};

struct Neighbors {
  bool behind = false;
  Reals max_gap;
  bool whole_family = false;
};

struct Overtake {
  Reals max_gap;
  Reals clearance;
  Reals lead;
};

struct Steer {
  Reals ahead;
  Steps ahead_distances;
  Reals cross;
  std::string track;
};

// With no race question, it asks who is in the region, by id.
struct Query {
  std::variant<std::monostate, Project, Locate, Standings, Gap, Neighbors, Overtake, Steer> race;
  Ids anchors;
  std::optional<Region> region;
  std::optional<uint32_t> limit;
  bool count_only = false;
  bool fields = false;  // Asks for positions and every track field, or what a Project takes.
  oracle::Moment moment;
};

struct Watch {
  uint64_t key = 0;
  Region region;
  std::optional<Id> anchor;
  double margin = 0;
};

// An entity that is given a place must not also be moved.
struct Tick {
  std::vector<Track> tracks;
  oracle::Writes entities;
  std::vector<Placing> placings;
  std::vector<std::string> remove_tracks;
  std::vector<Watch> watches;
  std::vector<Query> queries;
};

enum class Surface : uint8_t { kNoTrack, kOn, kOff };

// A member whose column did not come is 0.
struct Row {
  Id id = 0;
  oracle::Point position;
  std::string track;
  int32_t distance = 0;
  double cross = 0;
  double along = 0;
  double offset = 0;
  Surface surface = Surface::kNoTrack;
  double line_offset = 0;
  double gap = 0;
  int32_t gap_distance = 0;
  std::array<double, 2> free_widths = {};
  std::array<Spot, 2> steering_points;
  Spot ground_point;

  bool operator==(const Row&) const = default;
};

// Numbered as gRPC's are.
enum class Code : uint8_t { kOk = 0, kInvalid = 3, kNotFound = 5, kFailedPrecondition = 9 };

struct Answer {
  Code code = Code::kOk;
  size_t count = 0;
  std::vector<Row> rows;

  Ids ids() const;
  bool operator==(const Answer&) const = default;
};

struct Reply {
  std::string error;  // Why the tick was refused.
  uint64_t version = 0;
  std::vector<std::vector<Answer>> answers;  // By query, then by question.
  std::map<uint64_t, std::set<Id>> entered;  // By watch.
  std::map<uint64_t, std::set<Id>> left;
};

// A world of the product's, reached in some way.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual Reply Run(const Tick& tick) = 0;
  // Nothing if there is no such track.
  virtual std::optional<double> LengthOf(const std::string& track) = 0;
};

// Gives a subject with a new, empty world.
using SubjectMaker = std::function<std::unique_ptr<Subject>(const oracle::Settings&)>;

}  // namespace ambit::test::race
