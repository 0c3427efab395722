// The oracle's shapes. Their formulas define the right answer: plain doubles, axes summed in order.
#pragma once

#include <cstdint>

#include "tests/support/entities.h"

namespace ambit::oracle {

enum class Match : uint8_t { kTouches, kCenter, kInside };

struct Sphere {
  Point center;  // May be empty if anchored.
  double radius = 0;
  Match match = Match::kTouches;
  bool anchored = false;
};

struct Box {
  Point lo;
  Point hi;
  Match match = Match::kTouches;
  bool anchored = false;
};

// Whether a fixed shape selects `entity`. `stretch` scales the distance that the test allows: 1 is
// exact, and other values bound what an approximate test may do.
bool Selects(const Sphere& sphere, const Entity& entity, double stretch);
bool Selects(const Box& box, const Entity& entity, double stretch);

// Turns an anchored shape into a fixed one.
void Place(Sphere& sphere, const Entity& anchor);
void Place(Box& box, const Entity& anchor);

double SquaredDistance(const Point& a, const Point& b);

// To the entity's surface, and 0 inside it.
double Distance(const Point& from, const Entity& entity);

}  // namespace ambit::oracle
