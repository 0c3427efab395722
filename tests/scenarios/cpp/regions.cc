#include <optional>
#include <stdexcept>
#include <string>

#include "tests/scenarios/cpp/builders.h"

namespace ambit::scenarios {
namespace {

constexpr size_t kFirstOperand = 3;

Shape WithHeight(const Command& c, const GroundShape& shape) {
  return c.Has("height") ? shape.Height(c.Points("height")) : Shape(shape);
}

Shape MakeTrackRange(const Command& c) {
  TrackRange range(c.Text("track"));
  if (c.Has("track_distance")) {
    const auto ends = c.List<TrackDistance>("track_distance");
    range = c.IsEach("track_distance") ? range.Distances(Each(ends))
                                       : range.Distances(ends.at(0), ends.at(1));
  }
  if (c.Has("along")) range = range.Alongs(c.Points("along"));
  if (c.Has("cross")) range = range.Cross(c.Points("cross"));
  return c.Has("whole_family") ? range.WholeFamily() : range;
}

std::optional<Shape> MakeShape(const std::string& kind, const Command& c, const Regions& regions) {
  const PointParameter center = c.Points("center");
  const Parameter<double> radius = c.Number("radius");
  if (kind == "sphere") return Sphere(center, radius);
  if (kind == "around") return Around(radius);
  if (kind == "box") return Box(c.Points("low"), c.Points("high"));
  if (kind == "oriented_box") return OrientedBox(center, c.Points("half_extents"), c.Orientation());
  if (kind == "capsule") return Capsule(c.Points("from"), c.Points("to"), radius);
  if (kind == "cone") {
    return Cone(c.Points("from"), c.Points("direction"), c.Number("half_angle"), c.Number("range"));
  }
  if (kind == "circle") return WithHeight(c, Circle(center, radius));
  if (kind == "sector") {
    return WithHeight(c, Sector(center, c.Points("direction"), c.Number("half_angle"), radius));
  }
  if (kind == "polygon") return WithHeight(c, Polygon(c.List("points")));
  if (kind == "track_range") return MakeTrackRange(c);

  const auto operand = [&] { return regions.GetShape(c.words().at(kFirstOperand)); };
  if (kind == "anchored") return Anchored(operand());
  if (kind == "turned") return Turned(operand());
  if (kind == "center") return Center(operand());
  if (kind == "inside") return Inside(operand());
  return std::nullopt;
}

Unblocked MakeUnblocked(const Command& c) {
  Unblocked lines;
  if (c.Has("eye_height")) lines = lines.Eye(c.Number("eye_height"));
  if (c.Has("target_height")) lines = lines.Target(c.Number("target_height"));
  return c.Has("obstacle_mask") ? lines.Obstacles(c.Number<uint64_t>("obstacle_mask")) : lines;
}

SightRules MakeSightRules(const Command& c) {
  SightRules rules{.on_ground = c.Has("on_ground")};
  if (c.Has("unblocked")) rules.lines = MakeUnblocked(c);
  if (c.Has("shares_tag")) rules.shares_tag = c.Number<uint64_t>("shares_tag");
  return rules;
}

Region MakeOther(const std::string& kind, const Command& c, const Regions& regions) {
  if (kind == "any_tag") return AnyTag(c.Number<uint64_t>("tags"));
  if (kind == "all_tags") return AllTags(c.Number<uint64_t>("tags"));
  if (kind == "shares_tag") return SharesTag(c.Number<uint64_t>("tags"));
  if (kind == "in_group") return InGroup(c.Number<uint64_t>("group"));
  if (kind == "same_group") return SameGroup();
  if (kind == "in_phase") return InPhase(c.Number<uint32_t>("phase"));
  if (kind == "same_phase") return SamePhase();
  if (kind == "in_exact_phase") return InExactPhase(c.Number<uint32_t>("phase"));
  if (kind == "same_exact_phase") return SameExactPhase();
  if (kind == "any_phase") return AnyPhase();
  if (kind == "one_of") return OneOf(c.IdLists("id", "count"));
  if (kind == "visible") return Visible(MakeSightRules(c));
  if (kind == "unblocked") return MakeUnblocked(c);
  if (kind == "everything") return Everything();
  if (kind == "nothing") return Nothing();
  if (kind == "expression") return Expression(c.Text("expression"));

  Region region = regions.Get(c.words().at(kFirstOperand));
  if (kind == "not") return !region;
  if (kind == "seen_by") return SeenBy(region, MakeSightRules(c));
  if (kind == "margin") return Margin(region, c.Number("margin"));
  if (kind != "and" && kind != "or") throw std::invalid_argument(kind);
  for (size_t i = kFirstOperand + 1; i < c.words().size(); ++i) {
    const Region& next = regions.Get(c.words()[i]);
    region = kind == "and" ? region && next : region || next;
  }
  return region;
}

}  // namespace

void Regions::Define(const Command& command) {
  const std::string& name = command.words().at(1);
  const std::string& kind = command.words().at(2);
  if (const std::optional<Shape> shape = MakeShape(kind, command, *this)) {
    shapes_.insert_or_assign(name, *shape);
  } else {
    others_.insert_or_assign(name, MakeOther(kind, command, *this));
    shapes_.erase(name);
  }
}

const Region& Regions::Get(const std::string& name) const {
  return shapes_.contains(name) ? shapes_.at(name) : others_.at(name);
}

}  // namespace ambit::scenarios
