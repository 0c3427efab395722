#include "tests/e2e/query_builder.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "tests/harness/columns.h"

namespace ambit::test {
namespace {

using oracle::Placement;

bool HasShape(const oracle::Region& region) {
  const std::vector<oracle::Region>* operands = OperandsOf(region);
  return operands != nullptr
             ? std::ranges::any_of(*operands, HasShape)
             : IsPlace(region) && !std::holds_alternative<oracle::Visible>(region.part);
}

// A lone question or watch gives its rules of sight as text, so that both ways are tried.
bool GoesAsText(const oracle::Region& region) {
  const oracle::Cases has_rule = {
      [](const oracle::SharesTag&) { return true; },
      [](const oracle::Visible& test) { return test.on_ground; },
      [](const oracle::SeenBy& test) { return test.on_ground || test.shares_tag.has_value(); },
      [](const auto&) { return false; }};
  return std::visit(has_rule, region.part) && !HasShape(region);
}

// Builds regions, and the columns of whatever holds them.
class RegionBuilder {
 public:
  explicit RegionBuilder(size_t dimensions) : dimensions_(dimensions) {}

  // Whether anything built so far has a row for each question.
  bool has_column() const { return has_column_; }

  template <typename T>
  Parameter<T> Values(const std::vector<T>& column) {
    if (column.size() == 1) return column[0];
    has_column_ = true;
    return Each(column);
  }

  // An empty column is the anchor's centre.
  PointParameter Points(const std::vector<double>& column, size_t width) {
    if (column.empty()) return std::vector<double>(width);
    if (column.size() == width) return column;
    has_column_ = true;
    return Each(column);
  }
  PointParameter Points(const std::vector<double>& column) { return Points(column, dimensions_); }

  OrientationParameter Orientations(const std::vector<double>& column) {
    if (column.empty()) return {};
    if (column.size() == 4) return ToQuaternion(column);
    has_column_ = true;
    std::vector<Quaternion> rows;
    for (auto row = column.begin(); row != column.end(); row += 4) {
      rows.push_back(ToQuaternion({row, row + 4}));
    }
    return Each(rows);
  }

  IdListParameter Lists(const std::vector<std::vector<EntityId>>& column) {
    if (column.size() == 1) return column[0];
    has_column_ = true;
    return Each(column);
  }

  Shape ToShape(const Parts& parts) {
    const auto values = [&](auto member) { return Values(ColumnOf(parts, member)); };
    const auto points = [&](auto member) { return Points(ColumnOf(parts, member)); };
    const auto flat = [&](auto member) { return Points(ColumnOf(parts, member), 2); };
    const auto raised = [&]<typename S>(const S& first, const GroundShape& shape) -> Shape {
      if (first.height.empty()) return shape;
      return shape.Height(flat(&S::height));
    };
    const oracle::Cases bare = {
        [&](const oracle::Sphere& first) {
          if (first.center.empty()) return Around(values(&oracle::Sphere::radius));
          return Sphere(points(&oracle::Sphere::center), values(&oracle::Sphere::radius));
        },
        [&](const oracle::Box&) { return Box(points(&oracle::Box::lo), points(&oracle::Box::hi)); },
        [&](const oracle::Cone&) {
          return Cone(points(&oracle::Cone::apex), points(&oracle::Cone::direction),
                      values(&oracle::Cone::half_angle), values(&oracle::Cone::range));
        },
        [&](const oracle::Capsule&) {
          return Capsule(points(&oracle::Capsule::from), points(&oracle::Capsule::to),
                         values(&oracle::Capsule::radius));
        },
        [&](const oracle::OrientedBox&) {
          return OrientedBox(points(&oracle::OrientedBox::center),
                             points(&oracle::OrientedBox::half_extents),
                             Orientations(ColumnOf(parts, &oracle::OrientedBox::orientation)));
        },
        [&](const oracle::Circle& first) {
          return raised(first,
                        Circle(flat(&oracle::Circle::center), values(&oracle::Circle::radius)));
        },
        [&](const oracle::Sector& first) {
          return raised(
              first, Sector(flat(&oracle::Sector::center), flat(&oracle::Sector::direction),
                            values(&oracle::Sector::half_angle), values(&oracle::Sector::radius)));
        },
        [&](const oracle::Polygon& first) { return raised(first, Polygon(first.corners)); },
    };
    return std::visit(
        [&](const auto& first) -> Shape {
          if constexpr (requires { first.match; }) {
            return Qualified(bare(first), first.placement, first.match);
          }
          throw std::invalid_argument("not a shape");
        },
        parts[0]->part);
  }

  Region ToRegion(const Parts& parts) {
    if (parts.size() == 1 && GoesAsText(*parts[0])) return Expression(ToExpression(*parts[0]));
    const oracle::Cases tests = {
        [&](const oracle::Compound& compound) { return Join(compound, parts); },
        [&](const oracle::AnyTag&) {
          return AnyTag(Values(ColumnOf(parts, &oracle::AnyTag::mask)));
        },
        [&](const oracle::AllTags&) {
          return AllTags(Values(ColumnOf(parts, &oracle::AllTags::mask)));
        },
        [&](const oracle::Group& first) {
          return first.group ? InGroup(Values(GivenColumnOf(parts, &oracle::Group::group)))
                             : SameGroup();
        },
        [&](const oracle::Phase& first) {
          if (!first.phase) return first.exact ? SameExactPhase() : SamePhase();
          const Parameter<uint32_t> phase = Values(GivenColumnOf(parts, &oracle::Phase::phase));
          return first.exact ? InExactPhase(phase) : InPhase(phase);
        },
        [&](const oracle::Ids&) { return OneOf(Lists(ColumnOf(parts, &oracle::Ids::ids))); },
        [](const oracle::AnyPhase&) { return AnyPhase(); },
        [&](const oracle::SharesTag&) {
          return SharesTag(Values(ColumnOf(parts, &oracle::SharesTag::mask)));
        },
        [](const oracle::Visible& first) { return Visible({.on_ground = first.on_ground}); },
        [&](const oracle::SeenBy& first) {
          SightRules rules{.on_ground = first.on_ground};
          if (first.shares_tag) {
            rules.shares_tag = Values(GivenColumnOf(parts, &oracle::SeenBy::shares_tag));
          }
          return SeenBy(ToRegion(OperandsOf(parts, 0)), rules);
        },
        [&](const oracle::Margin&) {
          return Margin(ToRegion(OperandsOf(parts, 0)),
                        Values(ColumnOf(parts, &oracle::Margin::margin)));
        },
        [&](const auto& /*shape*/) -> Region { return ToShape(parts); },
    };
    return std::visit(tests, parts[0]->part);
  }

 private:
  static Shape Qualified(Shape shape, Placement placement, oracle::Match match) {
    if (placement == Placement::kAnchored) shape = Anchored(shape);
    if (placement == Placement::kTurned) shape = Turned(shape);
    if (match == oracle::Match::kTouches) return shape;
    return match == oracle::Match::kCenter ? Center(shape) : Inside(shape);
  }

  Region Join(const oracle::Compound& compound, const Parts& parts) {
    const bool all = compound.op == oracle::Operator::kAnd;
    if (compound.operands.empty()) return all ? Everything() : Nothing();
    Region region = ToRegion(OperandsOf(parts, 0));
    for (size_t i = 1; i < compound.operands.size(); ++i) {
      const Region operand = ToRegion(OperandsOf(parts, i));
      region = all ? region && operand : region || operand;
    }
    return compound.op == oracle::Operator::kNot ? !region : region;
  }

  const size_t dimensions_;
  bool has_column_ = false;
};

// `sink` is a query or Fields.
template <typename Sink>
void AskForFields(const oracle::Options& options, Sink& sink) {
  if (options.positions) sink.WithPositions();
  if (options.radii) sink.WithRadii();
  if (options.tags) sink.WithTags();
  if (options.velocities) sink.WithVelocities();
  if (options.orientations) sink.WithOrientations();
  if (options.bodies) sink.WithBodies();
  if (options.contacts) sink.WithContacts();
  if (options.groups) sink.WithGroups();
  if (options.phases) sink.WithPhases();
  if (options.sights) sink.WithSights();
  if (options.visible_ranges) sink.WithVisibleRanges();
  if (options.priorities) sink.WithPriorities();
  if (options.concealments) sink.WithConcealments();
  if (options.detections) sink.WithDetections();
}

class QueryBuilder : private RegionBuilder {
 public:
  QueryBuilder(const oracle::Query& query, size_t dimensions)
      : RegionBuilder(dimensions), query_(query), anchors_(AnchorsOf(query)) {}

  Query Build() {
    return std::visit([this](const auto& collision) -> Query { return Finish(Start(collision)); },
                      query_.questions[0].collision);
  }

  Pairs BuildPairs() {
    return Finish(Start(std::get<oracle::Pairs>(query_.questions[0].collision)));
  }

 private:
  Query Start(std::monostate /*nothing*/) {
    Query query(ToRegion(RegionsOf(query_)));
    const std::vector<double> from = ColumnOf(query_.questions, &oracle::Question::distance_from);
    if (!from.empty()) query.From(Points(from));
    if (query_.questions[0].max_distance) query.Within(Values(MaxDistancesOf(query_)));
    const oracle::Options& options = query_.options;
    if (options.include_anchor) query.IncludeAnchor();
    if (options.conservative) query.Conservative();
    if (options.order == oracle::Order::kId) query.OrderById();
    if (options.order == oracle::Order::kDistance) query.OrderByDistance();
    if (options.distances) query.WithDistances();
    return query;
  }

  Cast Start(const oracle::Cast& first) {
    Cast cast(Points(ColumnOf(query_, &oracle::Cast::from)),
              Points(ColumnOf(query_, &oracle::Cast::to)));
    if (first.body.empty())
      return Placed(cast.Radius(Values(ColumnOf(query_, &oracle::Cast::radius))), first.placement);
    cast.Body(first.body, Orientations(ColumnOf(query_, &oracle::Cast::orientation)));
    return Placed(cast, first.placement);
  }

  LineOfSight Start(const oracle::LineOfSight& /*first*/) {
    return {anchors_, Ids(ColumnOf(query_, &oracle::LineOfSight::target))};
  }

  Course Start(const oracle::Course& /*first*/) {
    return {anchors_, Points(ColumnOf(query_, &oracle::Course::velocity)),
            Values(ColumnOf(query_, &oracle::Course::seconds))};
  }

  Fit Start(const oracle::Fit& first) {
    if (first.shape) return Fit(ToShape(ShapesOf(query_)));
    return Placed(Fit(first.body, Points(ColumnOf(query_, &oracle::Fit::position)),
                      Orientations(ColumnOf(query_, &oracle::Fit::orientation))),
                  first.placement);
  }

  Touch Start(const oracle::Touch& /*first*/) {
    return {anchors_, Ids(ColumnOf(query_, &oracle::Touch::other))};
  }

  static Pairs Start(const oracle::Pairs& first) {
    Pairs pairs;
    for (const auto& [tags, others] : first.layers) pairs.Layer(tags, others);
    if (first.seconds) pairs.Within(*first.seconds);
    if (first.skip_same_group) pairs.SkipSameGroup();
    return pairs;
  }

  template <typename Kind>
  static Kind Placed(Kind query, Placement placement) {
    if (placement == Placement::kAnchored) query.Anchored();
    if (placement == Placement::kTurned) query.Turned();
    return query;
  }

  template <typename Kind>
  Kind Finish(Kind query) {
    if (!std::is_same_v<Kind, Query>) query.Where(ToRegion(RegionsOf(query_)));
    // The SDK learns the number of questions from the anchors or from a column.
    if (!anchors_.empty()) {
      query.ForEach(anchors_);
    } else if (query_.questions.size() > 1 && !has_column()) {
      query.Where(AllTags(Each(std::vector<uint64_t>(query_.questions.size()))));
    }
    const oracle::Options& options = query_.options;
    if (options.limit) query.Limit(*options.limit);
    if (options.count_only) query.CountOnly();
    AskForFields(options, query);
    if (options.moment.version) query.AtVersion(*options.moment.version);
    if (options.moment.frame) query.AtFrame(*options.moment.frame);
    if (options.moment.time) query.AtTime(*options.moment.time);
    return query.Ahead(options.moment.ahead);
  }

  static IdParameter Ids(const std::vector<EntityId>& column) {
    return column.size() == 1 ? IdParameter(column[0]) : IdParameter(column);
  }

  const oracle::Query& query_;
  const std::vector<EntityId> anchors_;
};

}  // namespace

Query BuildQuery(const oracle::Query& query, size_t dimensions) {
  return QueryBuilder(query, dimensions).Build();
}

Pairs BuildPairs(const oracle::Query& query, size_t dimensions) {
  return QueryBuilder(query, dimensions).BuildPairs();
}

WatchSpec BuildWatches(const oracle::Watches& watches, size_t dimensions) {
  const oracle::Watch& first = watches[0];
  const auto column = [&watches](auto member) { return ColumnOf(watches, member); };
  RegionBuilder builder(dimensions);
  WatchSpec spec(builder.ToRegion(RegionsOf(watches)));
  if (first.anchor && watches.size() == 1) spec.For(*first.anchor);
  if (first.anchor && watches.size() > 1) spec.ForEach(AnchorsOf(watches));
  if (first.include_anchor) spec.IncludeAnchor();
  if (first.stay) spec.StayWhile(builder.ToRegion(StaysOf(watches)));
  if (!first.distance_from.empty())
    spec.From(builder.Points(column(&oracle::Watch::distance_from)));
  return spec.LeaveMargin(builder.Values(column(&oracle::Watch::leave_margin)))
      .Cap(builder.Values(column(&oracle::Watch::cap)))
      .Budget(builder.Values(column(&oracle::Watch::budget)))
      .Bands(first.bands)
      .Always(builder.Lists(column(&oracle::Watch::always)));
}

Fields BuildFields(const oracle::Options& options) {
  Fields fields;
  AskForFields(options, fields);
  return fields;
}

Quaternion ToQuaternion(const oracle::Point& orientation) {
  if (orientation.empty()) return {};
  return Quaternion::FromWxyz(orientation[0], orientation[1], orientation[2], orientation[3]);
}

}  // namespace ambit::test
