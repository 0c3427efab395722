// Tracks whose answers are known on paper, real circuits, and plain geometry to judge by.
#pragma once

#include <cmath>
#include <numbers>
#include <optional>
#include <string>

#include "tests/harness/race_subject.h"

namespace ambit::test::race {

inline constexpr double kTurn = 2 * std::numbers::pi;

inline Spot operator+(Spot a, Spot b) { return {a.x + b.x, a.y + b.y}; }
inline Spot operator-(Spot a, Spot b) { return {a.x - b.x, a.y - b.y}; }
inline Spot operator*(double factor, Spot a) { return {factor * a.x, factor * a.y}; }
inline double Apart(Spot a, Spot b) { return std::hypot(a.x - b.x, a.y - b.y); }

// About the origin, anticlockwise from the first axis.
Spot Polar(double radius, double turns);
// Each has `steps` + 1 points, with both ends.
Path Arc(double radius, double from_turns, double to_turns, int steps);
Path Line(Spot from, Spot to, int steps);

Path Joined(std::initializer_list<Path> paths);

// "ring": radius 100, anticlockwise from (100, 0), 5 wide on the left and 10 on the right.
Track Ring(int points = 200);
// "pit": a branch of the ring, 3 wide each side, at radius 120 from -0.08 to 0.08 of a turn.
Track Pit();
// "road": open, from (0, 300) to (500, 300). Its left goes from 4 to 8, and its right from 6 to 3.
Track Road();
// "hairpin": out along y = 0 from x = 0 to 200, and back along y = 8. It is 3 wide each side.
Track Hairpin();

// A circuit of the shared data, with its racing line, called "circuit". Nothing if it is absent.
std::optional<Track> SharedCircuit(const std::string& name);

// Of a closed polyline.
double Perimeter(const Path& loop);
// By trying every side of a closed polyline.
double DistanceTo(const Path& loop, Spot point);

}  // namespace ambit::test::race
