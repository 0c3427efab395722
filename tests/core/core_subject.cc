#include "tests/core/core_subject.h"

#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <string_view>
#include <utility>

#include "tests/support/columns.h"
#include "tests/support/stretch.h"

namespace ambit::test {
namespace {

core::Match ToCore(oracle::Match match) {
  return match == oracle::Match::kTouches  ? core::Match::kTouches
         : match == oracle::Match::kCenter ? core::Match::kCenter
                                           : core::Match::kInside;
}

core::Order ToCore(oracle::Order order) {
  return order == oracle::Order::kAny  ? core::Order::kAny
         : order == oracle::Order::kId ? core::Order::kId
                                       : core::Order::kDistance;
}

core::Placement PlacementOf(bool anchored) {
  return anchored ? core::Placement::kAnchored : core::Placement::kFixed;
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
      [&](const oracle::Sphere& sphere) -> core::Region {
        return {core::Sphere{ColumnOf(parts, &oracle::Sphere::center),
                             ColumnOf(parts, &oracle::Sphere::radius), ToCore(sphere.match),
                             PlacementOf(sphere.anchored)}};
      },
      [&](const oracle::Box& box) -> core::Region {
        return {core::Box{ColumnOf(parts, &oracle::Box::lo), ColumnOf(parts, &oracle::Box::hi),
                          ToCore(box.match), PlacementOf(box.anchored)}};
      },
      [&](const oracle::AnyTag&) -> core::Region {
        return {core::AnyTag{ColumnOf(parts, &oracle::AnyTag::mask)}};
      },
      [&](const oracle::AllTags&) -> core::Region {
        return {core::AllTags{ColumnOf(parts, &oracle::AllTags::mask)}};
      },
  };
  return std::visit(convert, parts[0]->part);
}

// Neighbouring patches that name the same fields share their columns.
std::vector<core::Patch> ToCore(const std::vector<oracle::Patch>& rows) {
  std::vector<core::Patch> patches;
  std::array<bool, 4> last_fields = {};
  for (const oracle::Patch& row : rows) {
    const std::array fields = {row.radius.has_value(), row.tags.has_value(),
                               row.clear_tags.has_value(), row.set_tags.has_value()};
    if (std::exchange(last_fields, fields) != fields || patches.empty()) patches.emplace_back();
    core::Patch& patch = patches.back();
    patch.ids.push_back(row.id);
    if (row.radius) patch.radii.push_back(*row.radius);
    if (row.tags) patch.tags.push_back(*row.tags);
    if (row.clear_tags) patch.clear_tags.push_back(*row.clear_tags);
    if (row.set_tags) patch.set_tags.push_back(*row.set_tags);
  }
  return patches;
}

template <typename T>
void OmitIfAllZero(std::vector<T>& column) {
  if (std::ranges::all_of(column, [](T value) { return value == 0; })) column.clear();
}

ObservedTick Observe(const core::TickResult& result) {
  ObservedTick tick{
      .version = result.version,
      .unknown = {{result.unknown.removes, result.unknown.patches, result.unknown.moves}}};
  for (const core::Answers& answers : result.answers) {
    if (!answers.status().ok()) return {answers.status().ToString()};
    std::vector<Observed>& observed = tick.answers.emplace_back();
    size_t rows = 0;
    for (size_t i = 0; i < answers.size(); ++i) {
      const core::Answer answer = answers[i];
      if (answer.outcome == core::Outcome::kTooManyRows) return {"too many rows"};
      observed.push_back(test::Observe(answer, answer.outcome == core::Outcome::kAnchorMissing));
      rows += answer.ids.size();
    }
    if (answers.rows() != rows) return {"rows() is not the sum of the answers"};
  }
  return tick;
}

class ForcedTarget {
 public:
  explicit ForcedTarget(int64_t target) : target_(target) {
    if (target_ != 0) hwy::SetSupportedTargetsForTest(target_);
  }
  ~ForcedTarget() {
    if (target_ != 0) hwy::SetSupportedTargetsForTest(0);
  }

  bool Obeyed() const {
    return target_ == 0 || std::string_view(core::SimdTargetName()) == hwy::TargetName(target_);
  }

 private:
  const int64_t target_;
};

}  // namespace

core::Writes ToCore(const oracle::Writes& writes) {
  core::Writes columns{.removes = writes.removes, .patches = ToCore(writes.patches)};
  for (const auto& [id, entity] : writes.upserts) {
    columns.upserts.ids.push_back(id);
    std::ranges::copy(entity.position, std::back_inserter(columns.upserts.positions));
    columns.upserts.radii.push_back(entity.radius);
    columns.upserts.tags.push_back(entity.tags);
  }
  OmitIfAllZero(columns.upserts.radii);
  OmitIfAllZero(columns.upserts.tags);
  for (const auto& [id, position] : writes.moves) {
    columns.moves.ids.push_back(id);
    std::ranges::copy(position, std::back_inserter(columns.moves.positions));
  }
  return columns;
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
      .fields = {options.positions, options.radii, options.tags, options.distances},
  };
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
  const ForcedTarget target(setup_.target);
  const absl::Status status = runner_.Run(*world_, tick, result_);
  if (!target.Obeyed()) return {std::string("ran on ") + core::SimdTargetName()};
  return status.ok() ? Observe(result_) : ObservedTick{status.ToString()};
}

std::string CoreSubject::Name() const {
  return std::string(core::KernelName(setup_.kernel)) + " on " +
         (setup_.target == 0 ? core::SimdTargetName() : hwy::TargetName(setup_.target)) + " x" +
         std::to_string(pool_->threads());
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

Subjects NewSubjects(int dimensions, const std::vector<CoreSetup>& setups) {
  Subjects subjects;
  for (const CoreSetup& setup : setups) {
    subjects.push_back(std::make_unique<CoreSubject>(NewWorld(dimensions), setup));
  }
  return subjects;
}

}  // namespace ambit::test
