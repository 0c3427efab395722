#include "tests/core/core_subject.h"

#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <utility>

#include "tests/harness/stretch.h"

namespace ambit::test {
namespace {

using test::ToCore;

core::Order ToCore(oracle::Order order) {
  return order == oracle::Order::kAny  ? core::Order::kAny
         : order == oracle::Order::kId ? core::Order::kId
                                       : core::Order::kDistance;
}

// The members are the shape's columns, in the order of the core's.
template <typename CoreShape, typename Shape, typename... Rows>
core::Region ShapeOf(const Parts& parts, Rows Shape::*... members) {
  const auto& first = std::get<Shape>(parts[0]->part);
  return {CoreShape{ColumnOf(parts, members)..., ToCore(first.match), ToCore(first.placement)}};
}

void Append(const oracle::Point& point, std::vector<double>& column) {
  column.insert(column.end(), point.begin(), point.end());
}

// Neighbouring patches that name the same fields share their columns.
std::vector<core::Patch> ToCore(const std::vector<oracle::Patch>& rows) {
  std::vector<core::Patch> patches;
  std::array<bool, 14> last_fields = {};
  for (const oracle::Patch& row : rows) {
    const std::array fields = {
        row.radius.has_value(),      row.tags.has_value(),          row.clear_tags.has_value(),
        row.set_tags.has_value(),    row.velocity.has_value(),      row.orientation.has_value(),
        row.body.has_value(),        row.group.has_value(),         row.phase.has_value(),
        row.sight.has_value(),       row.visible_range.has_value(), row.priority.has_value(),
        row.concealment.has_value(), row.detection.has_value()};
    if (std::exchange(last_fields, fields) != fields || patches.empty()) patches.emplace_back();
    core::Patch& patch = patches.back();
    patch.ids.push_back(row.id);
    if (row.radius) patch.radii.push_back(*row.radius);
    if (row.tags) patch.tags.push_back(*row.tags);
    if (row.clear_tags) patch.clear_tags.push_back(*row.clear_tags);
    if (row.set_tags) patch.set_tags.push_back(*row.set_tags);
    if (row.velocity) Append(*row.velocity, patch.extras.velocities);
    if (row.orientation) Append(*row.orientation, patch.extras.orientations);
    if (row.body) patch.extras.bodies.push_back(*row.body);
    if (row.group) patch.extras.groups.push_back(*row.group);
    if (row.phase) patch.extras.phases.push_back(*row.phase);
    if (row.sight) patch.extras.sights.push_back(*row.sight);
    if (row.visible_range) patch.extras.visible_ranges.push_back(*row.visible_range);
    if (row.priority) patch.extras.priorities.push_back(*row.priority);
    if (row.concealment) patch.extras.concealments.push_back(*row.concealment);
    if (row.detection) patch.extras.detections.push_back(*row.detection);
  }
  return patches;
}

core::Collision CollisionOf(const oracle::Query& query) {
  const auto column = [&query](auto member) { return ColumnOf(query, member); };
  const oracle::Cases convert = {
      [](std::monostate) -> core::Collision { return {}; },
      [&](const oracle::Cast& cast) -> core::Collision {
        std::vector<double> radius = column(&oracle::Cast::radius);
        OmitIfAllZero(radius);
        return core::Cast{
            column(&oracle::Cast::from),        column(&oracle::Cast::to), radius, cast.body,
            column(&oracle::Cast::orientation), ToCore(cast.placement)};
      },
      [&](const oracle::LineOfSight&) -> core::Collision {
        return core::LineOfSight{column(&oracle::LineOfSight::target)};
      },
      [&](const oracle::Course&) -> core::Collision {
        return core::Course{column(&oracle::Course::velocity), column(&oracle::Course::seconds)};
      },
      [&](const oracle::Fit& fit) -> core::Collision {
        if (fit.shape) return core::Fit{ToCore(ShapesOf(query))};
        return core::Fit{std::nullopt, fit.body, column(&oracle::Fit::position),
                         column(&oracle::Fit::orientation), ToCore(fit.placement)};
      },
      [&](const oracle::Touch&) -> core::Collision {
        return core::Touch{column(&oracle::Touch::other)};
      },
      [](const oracle::Pairs& pairs) -> core::Collision {
        core::Pairs converted = {
            {}, pairs.seconds, pairs.standing, pairs.restart, pairs.skip_same_group};
        for (const auto& [tags, others] : pairs.layers) converted.layers.push_back({tags, others});
        return converted;
      },
  };
  return std::visit(convert, query.questions[0].collision);
}

core::Moment ToCore(const oracle::Moment& moment) {
  using enum core::Moment::Past;
  if (moment.version) return {kVersion, *moment.version, 0, moment.ahead};
  if (moment.frame) return {kFrame, *moment.frame, 0, moment.ahead};
  return {moment.time ? kTime : core::Moment().past, 0, moment.time.value_or(0), moment.ahead};
}

ObservedTick Observe(const core::Tick& asked, const core::TickResult& result) {
  ObservedTick tick{
      .version = result.version,
      .unknown = {{result.unknown.removes, result.unknown.patches, result.unknown.moves}}};
  for (const core::Answers& answers : result.answers) {
    if (absl::IsOutOfRange(answers.status())) {
      const size_t questions = asked.queries.at(tick.answers.size()).questions;
      tick.answers.emplace_back(questions, Observed{.out_of_range = true});
      continue;
    }
    if (!answers.status().ok()) return {answers.status().ToString()};
    std::vector<Observed>& observed = tick.answers.emplace_back();
    size_t rows = 0;
    for (size_t i = 0; i < answers.size(); ++i) {
      core::Answer answer = answers[i];
      const std::vector<core::EntityId> widened(answer.narrow_ids.begin(), answer.narrow_ids.end());
      if (!widened.empty()) {
        if (!answer.ids.empty()) return {"an answer has ids of both widths"};
        answer.ids = widened;
      }
      const absl::Status status = core::OutcomeStatus(answer.outcome, {});
      if (!status.ok() && !absl::IsNotFound(status)) return {status.ToString()};
      observed.push_back(test::Observe(answer, !status.ok()));
      observed.back().report = answers.report();
      rows += answer.ids.size();
    }
    if (answers.rows() != rows) return {"rows() is not the sum of the answers"};
  }
  return tick;
}

// Asks for narrow ids, and gives the moves in float if that loses nothing.
void Narrow(core::Tick& tick) {
  for (core::Query& query : tick.queries) query.narrow_ids = true;
  std::vector<double>& positions = tick.writes.moves.positions;
  const auto fits = [](double value) {
    return std::abs(value) <= core::kMaxMagnitude && static_cast<float>(value) == value;
  };
  if (!std::ranges::all_of(positions, fits)) return;
  tick.writes.moves.positions_f32.Own().assign(positions.begin(), positions.end());
  positions.clear();
}

}  // namespace

core::Match ToCore(oracle::Match match) {
  return match == oracle::Match::kTouches  ? core::Match::kTouches
         : match == oracle::Match::kCenter ? core::Match::kCenter
                                           : core::Match::kInside;
}

core::Placement ToCore(oracle::Placement placement) {
  return placement == oracle::Placement::kFixed      ? core::Placement::kFixed
         : placement == oracle::Placement::kAnchored ? core::Placement::kAnchored
                                                     : core::Placement::kTurned;
}

core::IdLists ToCore(const std::vector<std::vector<oracle::Id>>& lists) {
  core::IdLists joined;
  for (const std::vector<oracle::Id>& list : lists) {
    joined.ids.insert(joined.ids.end(), list.begin(), list.end());
    if (lists.size() > 1) joined.counts.push_back(list.size());
  }
  return joined;
}

core::Region ToCore(const Parts& parts) {
  const oracle::Cases convert = {
      [&](const oracle::Compound& compound) -> core::Region {
        std::vector<core::Region> operands(compound.operands.size());
        for (size_t i = 0; i < operands.size(); ++i) operands[i] = ToCore(OperandsOf(parts, i));
        if (compound.op == oracle::Operator::kAnd) return {core::AllOf{std::move(operands)}};
        if (compound.op == oracle::Operator::kOr) return {core::AnyOf{std::move(operands)}};
        return {core::Not{std::move(operands)}};
      },
      [&](const oracle::Sphere&) {
        return ShapeOf<core::Sphere>(parts, &oracle::Sphere::center, &oracle::Sphere::radius);
      },
      [&](const oracle::Box&) {
        return ShapeOf<core::Box>(parts, &oracle::Box::lo, &oracle::Box::hi);
      },
      [&](const oracle::Cone&) {
        return ShapeOf<core::Cone>(parts, &oracle::Cone::apex, &oracle::Cone::direction,
                                   &oracle::Cone::half_angle, &oracle::Cone::range);
      },
      [&](const oracle::Capsule&) {
        return ShapeOf<core::Capsule>(parts, &oracle::Capsule::from, &oracle::Capsule::to,
                                      &oracle::Capsule::radius);
      },
      [&](const oracle::OrientedBox&) {
        return ShapeOf<core::OrientedBox>(parts, &oracle::OrientedBox::center,
                                          &oracle::OrientedBox::half_extents,
                                          &oracle::OrientedBox::orientation);
      },
      [&](const oracle::Circle&) {
        return ShapeOf<core::Circle>(parts, &oracle::Circle::center, &oracle::Circle::radius,
                                     &oracle::Circle::height);
      },
      [&](const oracle::Sector&) {
        return ShapeOf<core::Sector>(parts, &oracle::Sector::center, &oracle::Sector::direction,
                                     &oracle::Sector::half_angle, &oracle::Sector::radius,
                                     &oracle::Sector::height);
      },
      [&](const oracle::Polygon&) {
        return ShapeOf<core::Polygon>(parts, &oracle::Polygon::corners, &oracle::Polygon::height);
      },
      [&](const oracle::AnyTag&) -> core::Region {
        return {core::AnyTag{ColumnOf(parts, &oracle::AnyTag::mask)}};
      },
      [&](const oracle::AllTags&) -> core::Region {
        return {core::AllTags{ColumnOf(parts, &oracle::AllTags::mask)}};
      },
      [&](const oracle::Group&) -> core::Region {
        return {core::Group{GivenColumnOf(parts, &oracle::Group::group)}};
      },
      [&](const oracle::Phase& first) -> core::Region {
        return {core::Phase{GivenColumnOf(parts, &oracle::Phase::phase), first.exact}};
      },
      [&](const oracle::Ids&) -> core::Region {
        return {ToCore(ColumnOf(parts, &oracle::Ids::ids))};
      },
      [](const oracle::AnyPhase&) -> core::Region { return {core::AnyPhase{}}; },
      [&](const oracle::SharesTag&) -> core::Region {
        return {core::SharesTag{ColumnOf(parts, &oracle::SharesTag::mask)}};
      },
      [](const oracle::Visible& first) -> core::Region { return {core::Visible{first.on_ground}}; },
      [&](const oracle::SeenBy& first) -> core::Region {
        core::Region viewers = ToCore(OperandsOf(parts, 0));
        if (!first.on_ground && !first.shares_tag) return {core::SeenBy{{std::move(viewers)}}};
        core::Viewers ruled = {{std::move(viewers)},
                               first.on_ground,
                               GivenColumnOf(parts, &oracle::SeenBy::shares_tag)};
        return {core::SeenBy{{core::Region{std::move(ruled)}}}};
      },
      [&](const oracle::Margin&) -> core::Region {
        return {
            core::Margin{{ToCore(OperandsOf(parts, 0))}, ColumnOf(parts, &oracle::Margin::margin)}};
      },
  };
  return std::visit(convert, parts[0]->part);
}

core::Writes ToCore(const oracle::Writes& writes) {
  core::Writes columns{.removes = writes.removes,
                       .patches = ToCore(writes.patches),
                       .teleports = writes.teleports,
                       .remove_bodies = writes.remove_bodies,
                       .clock = {writes.frame, writes.time}};
  for (const auto& [name, body] : writes.bodies) {
    const auto [centers, radii] = ColumnsOf(body);
    columns.bodies.push_back({name, centers, radii});
  }
  const auto any_has = [&writes](auto field) {
    return std::ranges::any_of(writes.upserts,
                               [field](const auto& row) { return !(row.second.*field).empty(); });
  };
  const bool moving = any_has(&oracle::Entity::velocity);
  const bool turned = any_has(&oracle::Entity::orientation);
  const bool bodied = any_has(&oracle::Entity::body);
  core::Extras& extras = columns.upserts.extras;
  for (const auto& [id, entity] : writes.upserts) {
    columns.upserts.ids.push_back(id);
    Append(entity.position, columns.upserts.positions);
    columns.upserts.radii.push_back(entity.radius);
    columns.upserts.tags.push_back(entity.tags);
    if (moving) Append(VelocityOf(entity), extras.velocities);
    if (turned) Append(OrientationOf(entity), extras.orientations);
    if (bodied) extras.bodies.push_back(entity.body);
    extras.groups.push_back(entity.group);
    extras.phases.push_back(entity.phase);
    extras.sights.push_back(entity.sight);
    extras.visible_ranges.push_back(entity.visible_range);
    extras.priorities.push_back(entity.priority);
    extras.concealments.push_back(entity.concealment);
    extras.detections.push_back(entity.detection);
  }
  OmitIfAllZero(columns.upserts.radii);
  OmitIfAllZero(columns.upserts.tags);
  OmitIfAllZero(extras.groups);
  OmitIfAllZero(extras.phases);
  OmitIfAllZero(extras.sights);
  OmitIfAllZero(extras.visible_ranges);
  OmitIfAllZero(extras.concealments);
  OmitIfAllZero(extras.detections);
  if (std::ranges::all_of(extras.priorities, [](double priority) { return priority == 1; })) {
    extras.priorities.clear();
  }
  for (const auto& [id, position] : writes.moves) {
    columns.moves.ids.push_back(id);
    Append(position, columns.moves.positions);
  }
  return columns;
}

core::Fields FieldsOf(const oracle::Options& options) {
  return {.positions = options.positions,
          .radii = options.radii,
          .tags = options.tags,
          .distances = options.distances,
          .velocities = options.velocities,
          .orientations = options.orientations,
          .bodies = options.bodies,
          .contacts = options.contacts,
          .groups = options.groups,
          .phases = options.phases,
          .sights = options.sights,
          .visible_ranges = options.visible_ranges,
          .priorities = options.priorities,
          .concealments = options.concealments,
          .detections = options.detections};
}

core::Query ToCore(const oracle::Query& query) {
  const oracle::Options& options = query.options;
  return {
      .region = ToCore(RegionsOf(query)),
      .questions = query.questions.size(),
      .anchors = AnchorsOf(query),
      .include_anchor = options.include_anchor,
      .conservative = options.conservative,
      .order = ToCore(options.order),
      .distance_from = ColumnOf(query.questions, &oracle::Question::distance_from),
      .limit = options.limit,
      .count_only = options.count_only,
      .fields = FieldsOf(options),
      .max_distance = MaxDistancesOf(query),
      .moment = ToCore(options.moment),
      .collision = CollisionOf(query),
  };
}

ForcedTarget::ForcedTarget(int64_t target) : target_(target) {
  if (target_ != 0) hwy::SetSupportedTargetsForTest(target_);
}

ForcedTarget::~ForcedTarget() {
  if (target_ != 0) hwy::SetSupportedTargetsForTest(0);
}

bool ForcedTarget::Obeyed() const {
  return target_ == 0 || std::string_view(core::SimdTargetName()) == hwy::TargetName(target_);
}

std::string CoreSetup::Name() const {
  return std::string(core::KernelName(kernel)) + " on " +
         (target == 0 ? core::SimdTargetName() : hwy::TargetName(target)) + " x" +
         std::to_string(threads);
}

CoreSubject::CoreSubject(std::shared_ptr<core::World> world, const CoreSetup& setup,
                         std::shared_ptr<core::ThreadPool> pool)
    : world_(std::move(world)),
      setup_(setup),
      pool_(pool ? std::move(pool) : std::make_shared<core::ThreadPool>(setup.threads)),
      runner_(*pool_, {.kernel = setup.kernel}) {}

ObservedTick CoreSubject::Run(const oracle::Writes& writes,
                              const std::vector<oracle::Query>& queries) {
  core::Tick tick{.writes = ToCore(writes)};
  for (const oracle::Query& query : queries) tick.queries.push_back(ToCore(query));
  if (++ticks_ % 3 != 0) Narrow(tick);
  const ForcedTarget target(setup_.target);
  const absl::Status status = runner_.Run(*world_, tick, result_);
  if (!target.Obeyed()) return {std::string("ran on ") + core::SimdTargetName()};
  return status.ok() ? Observe(tick, result_) : ObservedTick{status.ToString()};
}

std::string CoreSubject::Name() const {
  return CoreSetup{setup_.kernel, pool_->threads(), setup_.target}.Name();
}

double CoreSubject::Stretch() const {
  return StretchOf(setup_.kernel, world_->settings().dimensions);
}

std::shared_ptr<core::World> NewWorld(int dimensions) {
  return std::make_shared<core::World>(core::WorldSettings{dimensions});
}

std::vector<CoreSetup> EverySetup() {
  std::vector<CoreSetup> setups;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    for (const core::Kernel kernel : {core::Kernel::kSquared, core::Kernel::kSorted}) {
      for (const int threads : {1, 4}) setups.push_back({kernel, threads, target});
    }
  }
  return setups;
}

std::vector<CoreSetup> SomeSetups() {
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  std::vector<CoreSetup> setups;
  for (size_t i = 0; i < std::max<size_t>(4, targets.size()); ++i) {
    setups.push_back({.kernel = i % 2 == 0 ? core::Kernel::kSquared : core::Kernel::kSorted,
                      .threads = i / 2 == 1 ? 1 : 4,
                      .target = targets[i % targets.size()]});
  }
  return setups;
}

Subjects NewSubjects(const oracle::Settings& settings, const std::vector<CoreSetup>& setups) {
  Subjects subjects;
  for (const CoreSetup& setup : setups) {
    auto world = std::make_shared<core::World>(
        core::WorldSettings{settings.dimensions, settings.history, settings.ground});
    subjects.push_back(std::make_unique<CoreSubject>(std::move(world), setup));
  }
  return subjects;
}

Subjects NewSubjects(int dimensions, const std::vector<CoreSetup>& setups) {
  return NewSubjects(oracle::Settings{dimensions}, setups);
}

}  // namespace ambit::test
