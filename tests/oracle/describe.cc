#include "tests/oracle/describe.h"

#include <array>

#include "tests/oracle/expression.h"

namespace ambit::test {
namespace {

using oracle::Point;

// Each is empty if the value is.
std::string Field(const std::string& name, const std::string& value) {
  return value.empty() ? "" : "; " + name + " " + value;
}

std::string Field(const std::string& name, const Point& point) {
  std::string text;
  for (const double value : point) text += (text.empty() ? "" : ",") + oracle::ToText(value);
  return Field(name, text);
}

std::string Field(const std::string& name, std::optional<double> value) {
  return value ? Field(name, Point{*value}) : "";
}

std::string Pose(const std::string& body, const Point& orientation, oracle::Placement placement) {
  const std::array<std::string, 3> names = {"", "anchored", "turned"};
  return Field("body", body) + Field("orientation", orientation) +
         Field("placement", names.at(static_cast<size_t>(placement)));
}

std::string Visibility(const oracle::Entity& entity) {
  const auto whole = [](uint64_t value) { return value == 0 ? "" : std::to_string(value); };
  const auto real = [](double value) { return value == 0 ? "" : oracle::ToText(value); };
  return Field("group", whole(entity.group)) + Field("phase", whole(entity.phase)) +
         Field("sight", real(entity.sight)) + Field("visible range", real(entity.visible_range)) +
         Field("priority", entity.priority == 1 ? "" : real(entity.priority)) +
         Field("concealment", real(entity.concealment)) +
         Field("detection", real(entity.detection));
}

std::string Details(const oracle::World& world, const oracle::Collision& collision) {
  const oracle::Cases details = {
      [](std::monostate) { return std::string(); },
      [](const oracle::Cast& cast) {
        return Field("from", cast.from) + Field("to", cast.to) + Field("radius", cast.radius) +
               Pose(cast.body, cast.orientation, cast.placement);
      },
      [&](const oracle::LineOfSight& sight) { return Field("to", Describe(world, sight.target)); },
      [](const oracle::Course& course) {
        return Field("velocity", course.velocity) + Field("seconds", course.seconds);
      },
      [](const oracle::Fit& fit) {
        return Field("shape", fit.shape ? ToExpression(*fit.shape) : "") +
               Field("position", fit.position) + Pose(fit.body, fit.orientation, fit.placement);
      },
      [&](const oracle::Touch& touch) { return Field("other", Describe(world, touch.other)); },
      [](const oracle::Pairs& pairs) {
        std::string text = Field("seconds", pairs.seconds);
        for (const auto& [tags, others] : pairs.layers) {
          text += Field("layer", std::to_string(tags) + ":" + std::to_string(others));
        }
        if (pairs.skip_same_group) text += "; not within a group";
        return text + Field("standing", std::to_string(pairs.standing));
      },
  };
  return std::visit(details, collision);
}

}  // namespace

std::string Describe(const oracle::World& world, oracle::Id id) {
  const std::string text = "id " + std::to_string(id);
  if (!world.contains(id)) return text + " (which does not exist)";
  const oracle::Entity& entity = world.at(id);
  return text + " (tags " + std::to_string(entity.tags) + Field("at", entity.position) +
         Field("radius", entity.radius) + Field("velocity", entity.velocity) +
         Field("orientation", entity.orientation) + Field("body", entity.body) +
         Visibility(entity) + ")";
}

std::string Describe(const oracle::World& world, const oracle::Question& question,
                     const oracle::Options& options) {
  const oracle::Moment& moment = options.moment;
  return KindOf(question, options) + " in " + ToExpression(question.region) +
         Details(world, question.collision) +
         Field("anchor", question.anchor ? Describe(world, *question.anchor) : "") +
         Field("distance from", question.distance_from) +
         Field("max distance", question.max_distance) + Field("limit", options.limit) +
         (options.conservative ? "; conservative" : "") + Field("version", moment.version) +
         Field("frame", moment.frame) + Field("time", moment.time) + Field("ahead", moment.ahead);
}

std::string Describe(const oracle::World& world, const oracle::Watch& watch) {
  const auto ids = [](const std::vector<oracle::Id>& list) {
    return list.empty() ? "" : ToExpression(oracle::Ids{list});
  };
  return ToExpression(watch.region) +
         Field("anchor", watch.anchor ? Describe(world, *watch.anchor) : "") +
         (watch.include_anchor ? "; anchor included" : "") + Field("margin", watch.leave_margin) +
         Field("stay", watch.stay ? ToExpression(*watch.stay) : "") + Field("cap", watch.cap) +
         Field("bands", watch.bands) + Field("distance from", watch.distance_from) +
         Field("always", ids(watch.always)) + Field("budget", watch.budget);
}

std::string KindOf(const oracle::Question& question, const oracle::Options& options) {
  if (options.order == oracle::Order::kDistance) return "nearest";
  constexpr std::array kNames = {"region", "cast", "sight", "course", "fit", "touch", "pairs"};
  return kNames.at(question.collision.index());
}

}  // namespace ambit::test
