#include "tests/generators/track_shapes.h"

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <limits>
#include <sstream>
#include <vector>

#include "tests/harness/shared_data.h"

namespace ambit::test::race {
namespace {

// The rows after the header.
std::vector<Reals> ReadRows(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::vector<Reals> rows;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream cells(line);
    Reals& row = rows.emplace_back();
    for (double value = 0; cells >> value;) row.push_back(value);
  }
  return rows;
}

}  // namespace

Spot Polar(double radius, double turns) {
  return {radius * std::cos(kTurn * turns), radius * std::sin(kTurn * turns)};
}

Path Arc(double radius, double from_turns, double to_turns, int steps) {
  Path path;
  for (int i = 0; i <= steps; ++i) {
    path.push_back(Polar(radius, from_turns + (to_turns - from_turns) * i / steps));
  }
  return path;
}

Path Line(Spot from, Spot to, int steps) {
  Path path;
  for (int i = 0; i <= steps; ++i) path.push_back(from + (1.0 * i / steps) * (to - from));
  return path;
}

Path Joined(std::initializer_list<Path> paths) {
  Path joined;
  for (const Path& path : paths) joined.insert(joined.end(), path.begin(), path.end());
  return joined;
}

Track Ring(int points) {
  Track ring{.name = "ring", .points = Arc(100, 0, 1, points), .left = {5}, .right = {10}};
  ring.points.pop_back();
  return ring;
}

Track Pit() {
  return {.name = "pit",
          .points = Arc(120, -0.08, 0.08, 400),
          .left = {3},
          .right = {3},
          .parent = "ring"};
}

Track Road() {
  return {.name = "road",
          .points = {{0, 300}, {500, 300}},
          .left = {4, 8},
          .right = {6, 3},
          .open = true};
}

Track Hairpin() {
  Path out = Line({0, 0}, {199, 0}, 199);
  for (const Spot point : Arc(4, -0.25, 0.25, 12)) out.push_back(point + Spot{200, 4});
  Path points = out;
  for (const Spot point : out) points.push_back(Spot{200, 8} - point);
  return {.name = "hairpin", .points = points, .left = {3}, .right = {3}};
}

std::optional<Track> SharedCircuit(const std::string& name) {
  const std::filesystem::path folder = SharedDir() / "data/tracks";
  Track track{.name = "circuit"};
  for (const Reals& row : ReadRows(folder / "tracks" / (name + ".csv"))) {
    track.points.push_back({row.at(0), row.at(1)});
    track.right.push_back(row.at(2));
    track.left.push_back(row.at(3));
  }
  for (const Reals& row : ReadRows(folder / "racelines" / (name + ".csv"))) {
    track.racing_line.push_back({row.at(0), row.at(1)});
  }
  if (track.points.empty()) return std::nullopt;
  return track;
}

double Perimeter(const Path& loop) {
  double length = 0;
  for (size_t i = 0; i < loop.size(); ++i) length += Apart(loop[i], loop[(i + 1) % loop.size()]);
  return length;
}

double DistanceTo(const Path& loop, Spot point) {
  const auto dot = [](Spot a, Spot b) { return a.x * b.x + a.y * b.y; };
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < loop.size(); ++i) {
    const Spot side = loop[(i + 1) % loop.size()] - loop[i];
    const Spot reach = point - loop[i];
    const Spot rest = reach - std::clamp(dot(reach, side) / dot(side, side), 0.0, 1.0) * side;
    least = std::min(least, dot(rest, rest));
  }
  return std::sqrt(least);
}

}  // namespace ambit::test::race
