#include "ambit/collision.h"

#include <utility>
#include <variant>

namespace ambit {

using internal::CastSpec;
using internal::PairsSpec;
using internal::Placement;

Cast::Cast(PointParameter from, PointParameter to) {
  spec_.collision = CastSpec{.from = std::move(from), .to = std::move(to)};
}

Cast& Cast::Radius(Parameter<double> radius) {
  return Set(std::get<CastSpec>(spec_.collision).radius, std::move(radius));
}

Cast& Cast::Body(std::string name, OrientationParameter orientation) {
  auto& cast = std::get<CastSpec>(spec_.collision);
  cast.body = std::move(name);
  return Set(cast.orientation, std::move(orientation));
}

Cast& Cast::Anchored() {
  return Set(std::get<CastSpec>(spec_.collision).placement, Placement::kAnchored);
}

Cast& Cast::Turned() {
  return Set(std::get<CastSpec>(spec_.collision).placement, Placement::kTurned);
}

LineOfSight::LineOfSight(IdParameter viewers, IdParameter targets) {
  spec_.anchors = std::move(viewers);
  spec_.collision = internal::LineOfSightSpec{std::move(targets)};
}

Course::Course(IdParameter movers, PointParameter velocities, Parameter<double> seconds) {
  spec_.anchors = std::move(movers);
  spec_.collision = internal::CourseSpec{std::move(velocities), std::move(seconds)};
}

Fit::Fit(Shape shape) { spec_.collision = internal::FitShapeSpec{std::move(shape)}; }

Fit::Fit(std::string body, PointParameter position, OrientationParameter orientation) {
  spec_.collision =
      internal::FitBodySpec{std::move(body), std::move(position), std::move(orientation)};
}

Touch::Touch(IdParameter firsts, IdParameter seconds) {
  spec_.anchors = std::move(firsts);
  spec_.collision = internal::TouchSpec{std::move(seconds)};
}

Pairs::Pairs() { spec_.collision = PairsSpec(); }

Pairs& Pairs::Layer(uint64_t tags, uint64_t other_tags) {
  std::get<PairsSpec>(spec_.collision).layers.emplace_back(tags, other_tags);
  return *this;
}

Pairs& Pairs::Within(double seconds) {
  return Set(std::get<PairsSpec>(spec_.collision).seconds, seconds);
}

Pairs& Pairs::Standing(uint64_t key, bool restart) {
  auto& pairs = std::get<PairsSpec>(spec_.collision);
  pairs.standing = key;
  return Set(pairs.restart, restart);
}

}  // namespace ambit
