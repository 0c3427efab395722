#include "tests/generators/question_maker.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace ambit::test {
namespace {

using oracle::Match;
using oracle::Order;
using oracle::Plus;
using oracle::Point;
using oracle::Region;
using std::numbers::pi;
using enum oracle::Placement;

uint64_t Mask(Random& random) { return random.Pick<uint64_t>({1, 3, 6, 15, 1ULL << 63 | 9}); }

}  // namespace

QuestionMaker::QuestionMaker(const oracle::World& world, const Terrain& terrain,
                             const oracle::GroundAxes& ground,
                             const std::vector<std::string>& probes, Random& random)
    : terrain_(terrain), ground_(ground), probes_(probes), random_(random) {
  for (const Member& member : world) members_.push_back(&member);
}

oracle::Query QuestionMaker::Make(Topic topic, size_t questions) {
  oracle::Query query{.options = Options(topic)};
  const bool needs_anchor =
      topic == Topic::kSight || topic == Topic::kCourse || topic == Topic::kTouch;
  anchored_ = topic != Topic::kPairs && (needs_anchor || !random_.OneIn(3));
  const Random form(random_.Bits());
  for (size_t i = 0; i < (topic == Topic::kPairs ? 1 : questions); ++i) {
    form_ = form;
    focus_ = questions == members_.size() ? members_[i] : random_.Pick(members_);
    query.questions.push_back(Question(topic, query.options));
  }
  return query;
}

Point QuestionMaker::Direction(const Point& offset) {
  Point direction = Plus({}, offset, form_.Pick({1.0, 1.0, 1.0, 1e-200, 1e9}));
  if (oracle::Length(direction) == 0) direction[0] = -1;
  return direction;
}

double QuestionMaker::HalfAngle() {
  Random& random = Column();
  const double any = random.Real(0.3, pi);
  return random.OneIn(4) ? random.Pick({0.0, 1e-3, pi / 4, pi / 2, pi}) : any;
}

Point QuestionMaker::Orientation() {
  return form_.OneIn(4) ? Point() : terrain_.Orientation(Column());
}

oracle::Placement QuestionMaker::Placement() {
  return anchored_ ? form_.Pick({kFixed, kAnchored, kTurned, kTurned}) : kFixed;
}

Point QuestionMaker::Place(oracle::Placement placement, double spacings) {
  const Point offset = terrain_.Offset(Column(), spacings);
  return placement == kFixed ? Plus(focus_->second.position, offset) : offset;
}

Point QuestionMaker::PlaceOrAnchor(oracle::Placement placement) {
  return placement != kFixed && form_.OneIn(2) ? Point() : Place(placement, 0.7);
}

Point QuestionMaker::OnGround(const Point& point) const {
  return point.empty() ? point : Point{point[ground_[0]], point[ground_[1]]};
}

Point QuestionMaker::Height(oracle::Placement placement) {
  if (terrain_.dimensions < 3 || form_.OneIn(3)) return {};
  const double base = placement == kFixed ? focus_->second.position[terrain_.height_axis] : 0;
  return {base - Length(2), base + Length(2)};
}

// A star, so that it is concave but cannot cross itself.
Point QuestionMaker::Corners(oracle::Placement placement, double size) {
  const Point middle = placement == kFixed ? form_.Pick(members_)->second.position : Point();
  const size_t count = form_.Pick({3, 4, 5, 7, 12, 40});
  const double step = form_.Pick({2, -2}) * pi / static_cast<double>(count);
  Point corners;
  for (size_t i = 0; i < count; ++i) {
    const double angle = step * (static_cast<double>(i) + form_.Real(0, 0.4));
    const Point corner = Plus(OnGround(middle), {std::cos(angle), std::sin(angle)},
                              size * terrain_.spacing * form_.Real(0.2, 1.2));
    for (int n = form_.OneIn(10) ? 2 : 1; n > 0; --n) {
      corners.insert(corners.end(), corner.begin(), corner.end());
    }
  }
  if (form_.OneIn(4)) corners.insert(corners.end(), {corners[0], corners[1]});
  return corners;
}

// The nearest of a few. Rarely the focus itself, or an entity that does not exist.
oracle::Id QuestionMaker::Neighbour(size_t tries) {
  if (random_.OneIn(20)) return random_.OneIn(2) ? focus_->first : random_.Bits();
  const auto apart = [this](const Member* member) {
    return oracle::SquaredDistance(member->second.position, focus_->second.position);
  };
  const Member* nearest = random_.Pick(members_);
  for (; tries > 0; --tries) {
    const Member* other = random_.Pick(members_);
    if (other != focus_ && apart(other) < apart(nearest)) nearest = other;
  }
  return nearest->first;
}

Region QuestionMaker::Shape(double size) {
  const Match match =
      form_.Pick({Match::kTouches, Match::kTouches, Match::kCenter, Match::kInside});
  const oracle::Placement placement = Placement();
  const auto reach = [&] {
    return Length(size) + (match == Match::kInside ? terrain_.spacing : 0);
  };
  const auto extents = [&] {
    Point half(terrain_.dimensions, size * terrain_.spacing);
    for (int axis = 0; axis < std::min(terrain_.dimensions, 4); ++axis) half[axis] = reach();
    return half;
  };
  const auto direction = [&] { return terrain_.Offset(Column(), 1); };
  switch (form_.Below(terrain_.dimensions == 1 ? 5 : 8)) {
    case 0:
      return oracle::Sphere{PlaceOrAnchor(placement), reach(), match, placement};
    case 1: {
      const Point center = Place(placement, 0.7);
      const Point half = extents();
      return oracle::Box{oracle::Minus(center, half), Plus(center, half), match, placement};
    }
    case 2:
      return oracle::Cone{PlaceOrAnchor(placement),
                          Direction(direction()),
                          HalfAngle(),
                          2 * reach(),
                          match,
                          placement};
    case 3: {
      const Point from = Place(placement, size);
      return oracle::Capsule{from, form_.OneIn(8) ? from : Place(placement, size), reach(), match,
                             placement};
    }
    case 4:
      return oracle::OrientedBox{PlaceOrAnchor(placement), extents(), Orientation(), match,
                                 placement};
    case 5:
      return oracle::Circle{OnGround(PlaceOrAnchor(placement)), reach(), Height(placement), match,
                            placement};
    case 6:
      return oracle::Sector{OnGround(PlaceOrAnchor(placement)),
                            Direction(OnGround(direction())),
                            HalfAngle(),
                            2 * reach(),
                            Height(placement),
                            match,
                            placement};
    default:
      return oracle::Polygon{Corners(placement, size + 1), Height(placement), match, placement};
  }
}

// A test of shared tags, group, phase or ids.
Region QuestionMaker::Kin() {
  const bool of_anchor = anchored_ && form_.OneIn(2);
  if (terrain_.replicated && of_anchor && form_.OneIn(2)) {
    return oracle::SharesTag{RandomSharedMask(Column())};
  }
  switch (form_.Below(6)) {
    case 5:
      return oracle::AnyPhase{} && oracle::AnyTag{Mask(Column())};
    case 0:
    case 1:
      return of_anchor ? oracle::Group{} : oracle::Group{RandomGroup(Column())};
    case 2:
    case 3:
      if (of_anchor) return oracle::Phase{.exact = form_.OneIn(3)};
      return oracle::Phase{RandomPhase(Column()), form_.OneIn(3)};
    default: {
      Random& random = Column();
      oracle::Ids list;
      for (int count = random.Pick({0, 1, 3, 9, 40, 90}); count > 0; --count) {
        list.ids.push_back(random.OneIn(10) ? random.Bits() : random.Pick(members_)->first);
      }
      return list;
    }
  }
}

Region QuestionMaker::Viewers() {
  switch (form_.Below(anchored_ ? 7 : 6)) {
    case 0:
      return Shape(1.5);
    case 1:
      return Kin() && oracle::AllTags{Mask(Column())};
    case 2:
      return oracle::Margin{{Shape(2) && !Kin()}, Length(1)};
    case 6:
      return terrain_.Visible(form_);
    default:
      return Kin();
  }
}

Region QuestionMaker::Visibility() {
  switch (form_.Below(anchored_ ? 8 : 6)) {
    case 0:
    case 1:
      return Kin();
    case 2:
      return Fog(Viewers());
    case 3: {
      Region team = Kin();
      return !team && Fog(team);
    }
    case 4:
      return oracle::Margin{{Shape(3) && !Kin()}, Length(1)};
    case 5:
      return oracle::Compound{oracle::Operator::kOr, {Fog(Viewers()), Fog(Viewers())}};
    default:
      return terrain_.Visible(form_);
  }
}

Region QuestionMaker::Shapes() {
  Region region = Shape(2.5);
  if (AsksAboutVisibility()) {
    Region test = Visibility();
    switch (form_.Below(6)) {
      case 0:
        return std::move(region) && std::move(test);
      case 1:
        return !std::move(test) && std::move(region);
      case 2:
        return std::move(region) || std::move(test);
      case 3:
        return !(std::move(test) || Kin());
      default:
        return test;
    }
  }
  switch (form_.Below(10)) {
    case 0:
      return !std::move(region);
    case 1:
      return std::move(region) && !Shape(1);
    case 2:
      return std::move(region) || Shape(2);
    case 3:
      return std::move(region) && oracle::AnyTag{Mask(Column())};
    default:
      return region;
  }
}

Region QuestionMaker::Filter() {
  if (AsksAboutVisibility()) return form_.OneIn(3) ? !Visibility() : Visibility();
  switch (form_.Below(8)) {
    case 0:
      return oracle::AnyTag{Mask(Column())};
    case 1:
      return !oracle::AllTags{Mask(Column())};
    case 2:
      return Shape(4);
    case 3:
      return !Shape(1);
    default:
      return {};
  }
}

oracle::Cast QuestionMaker::Cast() {
  oracle::Cast cast{.placement = Placement()};
  cast.from = form_.OneIn(2) ? PlaceOrAnchor(cast.placement) : Place(cast.placement, 3);
  cast.to = form_.OneIn(12) && !cast.from.empty() ? cast.from : Place(cast.placement, 5);
  if (form_.OneIn(3)) {
    cast.body = form_.Pick(probes_);
    cast.orientation = Orientation();
  } else if (form_.OneIn(2)) {
    cast.radius = Length(0.6);
  }
  return cast;
}

oracle::Fit QuestionMaker::Fit() {
  if (!form_.OneIn(3)) return {Shape(0.8)};
  const oracle::Placement placement = Placement();
  return {std::nullopt, form_.Pick(probes_), Place(placement, 0.7), Orientation(), placement};
}

oracle::Pairs QuestionMaker::Pairs() {
  oracle::Pairs pairs;
  for (int layers = random_.Pick({0, 0, 1, 2, 5}); layers > 0; --layers) {
    pairs.layers.push_back({Mask(random_), random_.OneIn(4) ? 0 : Mask(random_)});
  }
  if (random_.OneIn(2)) pairs.seconds = random_.Pick({0.0, 0.25, 1.0, 3.0});
  pairs.skip_same_group = terrain_.replicated && random_.OneIn(2);
  return pairs;
}

oracle::Question QuestionMaker::Question(Topic topic, const oracle::Options& options) {
  oracle::Question question{topic == Topic::kShapes ? Shapes() : Filter()};
  if (anchored_) question.anchor = random_.OneIn(40) ? random_.Bits() : focus_->first;
  switch (topic) {
    case Topic::kShapes:
    case Topic::kNearest:
      if (form_.OneIn(topic == Topic::kNearest ? 2 : 8)) question.max_distance = Length(3);
      if (question.max_distance || options.distances || options.order == Order::kDistance) {
        if (!anchored_ || form_.OneIn(4)) question.distance_from = Place(kFixed, 1);
      }
      break;
    case Topic::kCast:
      question.collision = Cast();
      break;
    case Topic::kSight:
      question.collision = oracle::LineOfSight{Neighbour(4)};
      break;
    case Topic::kCourse:
      question.collision =
          oracle::Course{terrain_.Offset(Column(), 3), Column().Pick({0.0, 0.5, 1.0, 2.0, 1e3})};
      break;
    case Topic::kFit:
      question.collision = Fit();
      break;
    case Topic::kTouch:
      question.collision = oracle::Touch{Neighbour(2 * members_.size())};
      break;
    case Topic::kPairs:
      question.collision = Pairs();
      break;
  }
  return question;
}

oracle::Options QuestionMaker::Options(Topic topic) {
  oracle::Options options{.count_only = random_.OneIn(10)};
  if (random_.OneIn(3)) options.limit = random_.Pick({0U, 1U, 1U, 1U, 1U, 2U, 5U, 40U});
  if (options.limit == 0U && (topic == Topic::kSight || topic == Topic::kFit)) options.limit = 1;
  if (topic == Topic::kShapes || topic == Topic::kNearest) {
    options.include_anchor = random_.OneIn(3);
    options.conservative = random_.OneIn(10);
    options.distances = random_.OneIn(3);
    options.order = random_.Pick({Order::kAny, Order::kId});
  } else {
    options.contacts = topic != Topic::kFit && random_.OneIn(2);
  }
  if (topic == Topic::kNearest) {
    options.order = Order::kDistance;
    options.limit = random_.Pick({1U, 1U, 2U, 8U, 8U, 17U, 70U});
  }
  if (topic == Topic::kPairs) return options;
  for (bool* field : {&options.positions, &options.radii, &options.tags, &options.velocities,
                      &options.orientations, &options.bodies, &options.groups, &options.phases,
                      &options.sights, &options.visible_ranges}) {
    *field = random_.OneIn(8);
  }
  for (bool* field : {&options.priorities, &options.concealments, &options.detections}) {
    *field = terrain_.replicated && random_.OneIn(8);
  }
  options.orientations = options.orientations && terrain_.turns();
  return options;
}

}  // namespace ambit::test
