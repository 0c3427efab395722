#include "tests/generators/query_maker.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tests/generators/scenes.h"

namespace ambit::test {
namespace {

using oracle::Entity;
using oracle::Match;
using oracle::Operator;
using oracle::Point;

constexpr double kLargest = 1e15;

double Legal(double value) { return std::clamp(value, -kLargest, kLargest); }

void MeasureFrom(const Point& origin, Point& point) {
  for (size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] = Legal(point[axis] - origin[axis]);
  }
}

// Joins templates, question by question.
std::vector<oracle::Region> Combine(Operator op, size_t questions,
                                    std::vector<std::vector<oracle::Region>> operands) {
  std::vector<oracle::Region> regions;
  for (size_t question = 0; question < questions; ++question) {
    oracle::Compound compound{op};
    for (auto& operand : operands) compound.operands.push_back(std::move(operand[question]));
    regions.emplace_back(std::move(compound));
  }
  return regions;
}

}  // namespace

QueryMaker::QueryMaker(const oracle::World& world, int dimensions, Random& random)
    : dimensions_(dimensions), random_(random), stand_in_(0, {Point(dimensions), 1}) {
  for (const Member& member : world) members_.push_back(&member);
}

oracle::Region QueryMaker::MakeRegion(int depth) {
  const Member* focus = Anyone();
  return MakeTemplate({&focus, 1}, false, depth)[0];
}

oracle::Query QueryMaker::MakeQuery(size_t questions) {
  std::vector<const Member*> focuses(questions);
  for (const Member*& focus : focuses) focus = Anyone();
  const bool anchors = random_.OneIn(2);
  return Assemble(focuses, anchors, MakeTemplate(focuses, anchors, 3));
}

oracle::Query QueryMaker::MakeCrowdQuery(size_t questions) {
  const Point& middle = Anyone()->second.position;
  std::vector<const Member*> focuses(2 * questions);
  for (const Member*& focus : focuses) focus = Anyone();
  if (random_.OneIn(2)) {
    std::ranges::stable_sort(focuses, {}, [&middle](const Member* member) {
      return oracle::SquaredDistance(member->second.position, middle);
    });
  }
  focuses.resize(questions);

  const bool anchors = random_.OneIn(2);
  const Match match = random_.Pick({Match::kTouches, Match::kTouches, Match::kCenter});
  Template regions = MakeSpheres(focuses, match, anchors, true);
  if (random_.OneIn(3)) {
    Template tags = MakeTagTests(questions);
    if (random_.OneIn(3)) tags = Combine(Operator::kNot, questions, {std::move(tags)});
    regions = Combine(Operator::kAnd, questions, {std::move(regions), std::move(tags)});
  }
  oracle::Query query = Assemble(focuses, anchors, std::move(regions));
  if (random_.OneIn(2)) query.options = {.include_anchor = random_.OneIn(2)};
  return query;
}

const QueryMaker::Member* QueryMaker::Anyone() {
  return members_.empty() ? &stand_in_ : random_.Pick(members_);
}

// The nearest of a few, so that shapes come in all sizes and most are small.
const Entity& QueryMaker::Near(const Point& point) {
  const Entity* nearest = &Anyone()->second;
  for (int tries = random_.Pick({0, 8, 30, 60}); tries > 0; --tries) {
    const Entity* other = &Anyone()->second;
    if (oracle::SquaredDistance(other->position, point) <
        oracle::SquaredDistance(nearest->position, point)) {
      nearest = other;
    }
  }
  return *nearest;
}

double QueryMaker::Nudged(double value) {
  return Legal(random_.OneIn(2) ? value : std::nextafter(value, random_.Pick({-1e300, 1e300})));
}

oracle::Sphere QueryMaker::MakeSphere(const Point& center, Match match) {
  const Entity& rim = Near(center);
  double radius = std::sqrt(oracle::SquaredDistance(rim.position, center));
  if (match == Match::kTouches) radius -= rim.radius;
  if (match == Match::kInside) radius += rim.radius;
  if (random_.OneIn(6)) radius *= random_.Real(0, 1.5);
  return {center, std::max(0.0, Nudged(radius)), match};
}

oracle::Box QueryMaker::MakeBox(const Point& near, Match match) {
  const Entity& rim = Near(near);
  const double margin = match == Match::kTouches  ? -rim.radius
                        : match == Match::kInside ? rim.radius
                                                  : 0;
  // In many dimensions a box that is narrow on every axis is empty.
  const double half = std::sqrt(oracle::SquaredDistance(rim.position, near)) + rim.radius;
  oracle::Box box{.match = match};
  for (int axis = 0; axis < dimensions_; ++axis) {
    double lo = near[axis] - half;
    double hi = near[axis] + half;
    if (random_.Below(dimensions_) < 2) {
      if (rim.position[axis] < near[axis]) {
        lo = rim.position[axis] - margin;
      } else {
        hi = rim.position[axis] + margin;
      }
    }
    box.lo.push_back(Nudged(lo));
    box.hi.push_back(std::max(box.lo.back(), Nudged(hi)));
  }
  return box;
}

QueryMaker::Template QueryMaker::MakeSpheres(Focuses focuses, Match match, bool anchored,
                                             bool centered) {
  const bool one_radius = random_.OneIn(2);
  const bool one_center = !centered && random_.OneIn(3);
  Template regions;
  for (const Member* focus : focuses) {
    const Point& origin = focus->second.position;
    oracle::Sphere sphere = MakeSphere(centered ? origin : Near(origin).position, match);
    if (anchored) sphere.placement = oracle::Placement::kAnchored;
    if (anchored) MeasureFrom(origin, sphere.center);
    if (anchored && centered) sphere.center.clear();
    if (!regions.empty()) {
      const auto& first = std::get<oracle::Sphere>(regions[0].part);
      if (one_radius) sphere.radius = first.radius;
      if (one_center) sphere.center = first.center;
    }
    regions.emplace_back(std::move(sphere));
  }
  return regions;
}

QueryMaker::Template QueryMaker::MakeBoxes(Focuses focuses, Match match, bool anchored) {
  const bool one_box = random_.OneIn(3);
  Template regions;
  for (const Member* focus : focuses) {
    const Point& origin = focus->second.position;
    oracle::Box box = MakeBox(origin, match);
    if (anchored) box.placement = oracle::Placement::kAnchored;
    if (anchored) {
      MeasureFrom(origin, box.lo);
      MeasureFrom(origin, box.hi);
    }
    regions.push_back(one_box && !regions.empty() ? regions[0] : std::move(box));
  }
  return regions;
}

QueryMaker::Template QueryMaker::MakeTagTests(size_t questions) {
  const bool any = random_.OneIn(2);
  const bool one_mask = random_.OneIn(2);
  Template regions;
  uint64_t mask = 0;
  while (regions.size() < questions) {
    if (regions.empty() || !one_mask) mask = RandomTags(random_);
    regions.push_back(any ? oracle::Region(oracle::AnyTag{mask}) : oracle::AllTags{mask});
  }
  return regions;
}

QueryMaker::Template QueryMaker::MakeTemplate(Focuses focuses, bool anchors, int depth) {
  if (depth > 0 && !random_.OneIn(depth + 1)) {
    const Operator op =
        random_.Pick({Operator::kAnd, Operator::kAnd, Operator::kOr, Operator::kNot});
    const int count = op == Operator::kNot ? 1 : random_.Pick({0, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 4});
    std::vector<Template> operands(count);
    for (Template& operand : operands) operand = MakeTemplate(focuses, anchors, depth - 1);
    return Combine(op, focuses.size(), std::move(operands));
  }
  if (random_.OneIn(6)) return MakeTagTests(focuses.size());
  const Match match =
      random_.Pick({Match::kTouches, Match::kTouches, Match::kCenter, Match::kInside});
  const bool anchored = anchors && !random_.OneIn(4);
  if (random_.OneIn(3)) return MakeBoxes(focuses, match, anchored);
  return MakeSpheres(focuses, match, anchored, random_.OneIn(2));
}

oracle::Query QueryMaker::Assemble(Focuses focuses, bool anchors, Template regions) {
  oracle::Query query{.options = MakeOptions()};
  const bool measures = query.options.distances || query.options.order == oracle::Order::kDistance;
  const bool gives_origin = measures && (!anchors || random_.OneIn(2));
  const bool one_origin = random_.OneIn(2);
  for (size_t i = 0; i < focuses.size(); ++i) {
    oracle::Question& question = query.questions.emplace_back(std::move(regions[i]));
    if (anchors) question.anchor = random_.OneIn(30) ? random_.Bits() : focuses[i]->first;
    if (gives_origin) question.distance_from = focuses[one_origin ? 0 : i]->second.position;
  }
  return query;
}

oracle::Options QueryMaker::MakeOptions() {
  using oracle::Order;
  oracle::Options options{
      .include_anchor = random_.OneIn(3),
      .order = random_.Pick({Order::kAny, Order::kAny, Order::kId, Order::kDistance}),
      .count_only = random_.OneIn(8),
      .positions = random_.OneIn(6),
      .radii = random_.OneIn(6),
      .tags = random_.OneIn(6),
      .distances = random_.OneIn(6),
  };
  if (random_.OneIn(4)) options.limit = random_.Pick({0U, 1U, 2U, 5U, 17U, 100U, 0xFFFF'FFFFU});
  return options;
}

}  // namespace ambit::test
