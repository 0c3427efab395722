#include "tests/oracle/oracle.h"

#include <algorithm>
#include <cstddef>
#include <string>

#include "tests/oracle/phases.h"
#include "tests/oracle/selection.h"

namespace ambit::oracle {
namespace {

Solid AtRest(Solid solid) {
  std::ranges::fill(solid.velocity, 0);
  return solid;
}

bool InLayers(const std::vector<Layer>& layers, uint64_t a, uint64_t b) {
  const auto has = [](uint64_t tags, uint64_t mask) { return mask == 0 || (tags & mask) != 0; };
  return layers.empty() || std::ranges::any_of(layers, [&](const Layer& layer) {
           return (has(a, layer.tags) && has(b, layer.other_tags)) ||
                  (has(b, layer.tags) && has(a, layer.other_tags));
         });
}

// The entity, other than its anchor, that a question is about.
std::optional<Id> PartnerOf(const Question& question) {
  if (const auto* sight = std::get_if<LineOfSight>(&question.collision)) return sight->target;
  if (const auto* touch = std::get_if<Touch>(&question.collision)) return touch->other;
  return std::nullopt;
}

// One question, put to every entity in turn. Requires that the entities it names exist.
class Inquiry {
 public:
  Inquiry(const Stage& stage, const Question& question, double stretch)
      : stage_(stage),
        question_(question),
        anchor_(question.anchor ? &stage.world().at(*question.anchor) : nullptr),
        selection_(
            stage, question.region, anchor_,
            question.Is<std::monostate>() ? Phases::kByBranch : Phases::kByBranchWithNoParties,
            stretch),
        keeps_to_phase_(anchor_ != nullptr && !HasAnyPhase(question.region)) {
    std::visit([this](const auto& collision) { Prepare(collision); }, question.collision);
  }

  std::vector<Row> EntityRows(const Options& options) const {
    const bool measures =
        options.distances || options.order == Order::kDistance || question_.max_distance;
    const std::optional<Id> partner = PartnerOf(question_);
    std::vector<Row> rows;
    for (const auto& [id, entity] : stage_.world()) {
      if (id == question_.anchor && !options.include_anchor) continue;
      if (partner && (id == partner) != question_.Is<Touch>()) continue;
      Finding finding = question_.Is<std::monostate>() ? Finding{Truth::kYes} : Collide(id, entity);
      if (finding.truth == Truth::kNo) continue;
      const Truth selected = selection_.Selects(id, entity);
      if (selected == Truth::kNo) continue;
      if (measures) finding = Measure(entity);
      finding.truth = std::min(finding.truth, selected);
      if (finding.truth != Truth::kNo) rows.push_back({{id, 0}, finding});
    }
    return rows;
  }

  std::vector<Row> PairRows(const Pairs& pairs) const {
    struct Member {
      Id id;
      uint64_t tags;
      uint64_t group;
      uint32_t phase;
      Truth selected;
      const Solid* solid;
    };
    std::vector<Member> members;
    for (const auto& [id, entity] : stage_.world()) {
      const Truth selected = selection_.Selects(id, entity);
      if (selected == Truth::kNo) continue;
      members.push_back(
          {id, entity.tags, entity.group, entity.phase, selected, &stage_.SolidOf(entity)});
    }
    std::vector<Row> rows;
    for (auto a = members.begin(); a != members.end(); ++a) {
      for (auto b = a + 1; b != members.end(); ++b) {
        if (!InLayers(pairs.layers, a->tags, b->tags) || !SharePhase(a->phase, b->phase)) continue;
        if (pairs.skip_same_group && a->group != 0 && a->group == b->group) continue;
        Finding finding = FirstTouch(*a->solid, *b->solid, duration_);
        finding.truth = std::min({finding.truth, a->selected, b->selected});
        if (finding.truth != Truth::kNo) rows.push_back({{a->id, b->id}, finding});
      }
    }
    return rows;
  }

  std::pair<Solid, Solid> Parties(const RowKey& key) const {
    const auto solid = [this](Id id) { return stage_.SolidOf(stage_.world().at(id)); };
    if (question_.Is<Pairs>()) return {solid(key.first), solid(key.second)};
    return {probe_, question_.Is<Course>() ? solid(key.first) : AtRest(solid(key.first))};
  }

 private:
  void Prepare(std::monostate /*nothing*/) {}
  void Prepare(const Pairs& pairs) { duration_ = pairs.seconds.value_or(0); }
  void Prepare(const Touch& /*touch*/) { probe_ = stage_.SolidOf(*anchor_); }

  void Prepare(const LineOfSight& sight) {
    Prepare(Cast{anchor_->position, stage_.world().at(sight.target).position});
  }

  void Prepare(const Course& course) {
    probe_ = stage_.SolidOf(*anchor_);
    probe_.velocity = course.velocity;
    duration_ = course.seconds;
  }

  void Prepare(const Cast& cast) {
    const bool turned = cast.placement == Placement::kTurned;
    const Point turn = turned ? anchor_->orientation : Point();
    const Point origin = cast.placement == Placement::kFixed ? Point() : anchor_->position;
    const Point from = Plus(Turn(turn, cast.from), origin);
    const Point to = Plus(Turn(turn, cast.to), origin);
    Bodies posed;
    if (!cast.body.empty()) {
      Body& body = posed[cast.body] = stage_.bodies().at(cast.body);
      for (Ball& ball : body) ball.center = Turn(cast.orientation, ball.center);
    }
    const double turning = RoundingAt(from) + RoundingAt(to) + RoundingAt(origin);
    probe_ = SolidOf({from, cast.radius, 0, Minus(to, from), turn, cast.body}, posed,
                     stage_.blur() + (turned ? turning : 0));
    duration_ = 1;
  }

  void Prepare(const Fit& fit) {
    shape_ = fit.shape;
    if (!shape_) {
      Prepare(Cast{fit.position, fit.position, 0, fit.body, fit.orientation, fit.placement});
    } else if (anchor_ != nullptr) {
      Place(*shape_, *anchor_);
    }
  }

  Finding Collide(Id id, const Entity& entity) const {
    if (keeps_to_phase_ && !SharePhase(anchor_->phase, entity.phase)) return {};
    if (shape_) return {Overlaps(*shape_, stage_.FigureOf(id, entity), stage_.ViewFrom(anchor_))};
    const Solid& solid = stage_.SolidOf(entity);
    if (question_.Is<Fit>()) return {Overlaps(probe_, solid)};
    if (question_.Is<Course>()) return FirstImpact(probe_, solid, duration_);
    if (Length(solid.velocity) == 0) return FirstTouch(probe_, solid, duration_);
    return FirstTouch(probe_, AtRest(solid), duration_);
  }

  Finding Measure(const Entity& entity) const {
    const Point& from =
        question_.distance_from.empty() ? anchor_->position : question_.distance_from;
    const auto [found, lo, hi] = stage_.DistanceOf(entity, from);
    const double most = question_.max_distance.value_or(hi);
    return {hi <= most ? Truth::kYes : lo <= most ? Truth::kMaybe : Truth::kNo, lo, hi};
  }

  const Stage& stage_;
  const Question& question_;
  const Entity* const anchor_;
  const Selection selection_;
  const bool keeps_to_phase_;    // If it is a collision question.
  std::optional<Region> shape_;  // Of a fit that has one.
  Solid probe_;                  // Otherwise, the first party to a collision.
  double duration_ = 0;
};

}  // namespace

std::optional<std::vector<Row>> RowsOf(const Stage& stage, const Question& question,
                                       const Options& options, double stretch) {
  for (const std::optional<Id>& id : {question.anchor, PartnerOf(question)}) {
    if (id && !stage.world().contains(*id)) return std::nullopt;
  }
  const Inquiry inquiry(stage, question, stretch);
  const auto* pairs = std::get_if<Pairs>(&question.collision);
  return pairs != nullptr ? inquiry.PairRows(*pairs) : inquiry.EntityRows(options);
}

bool IsRanked(const Question& question, const Options& options) {
  return options.order == Order::kDistance || question.Is<Cast, LineOfSight, Course>();
}

std::pair<Solid, Solid> PartiesOf(const Stage& stage, const Question& question, const RowKey& key) {
  return Inquiry(stage, question, 1).Parties(key);
}

std::vector<Id> Select(const World& world, const Region& region) {
  return Answer(world, {region}, {}).value();
}

std::optional<std::vector<Id>> Answer(const Stage& stage, const Question& question,
                                      const Options& options) {
  std::optional<std::vector<Row>> rows = RowsOf(stage, question, options);
  if (!rows) return std::nullopt;
  if (IsRanked(question, options)) {
    std::ranges::stable_sort(*rows, {}, [](const Row& row) { return row.finding.lo; });
  }
  std::vector<Id> ids(std::min<size_t>(rows->size(), options.limit.value_or(UINT32_MAX)));
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = (*rows)[i].key.first;
  return ids;
}

}  // namespace ambit::oracle
