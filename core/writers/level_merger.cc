#include "core/writers/level_merger.h"

#include <iterator>
#include <utility>

#include "core/base/checks.h"

namespace ambit::core {
namespace {

void AppendEdits(std::span<const LevelEdit> more, std::vector<LevelEdit>& edits) {
  edits.insert(edits.end(), more.begin(), more.end());
}

}  // namespace

void LevelMerger::NoteFile(int dimensions) {
  from_file_ = true;
  fresh_.emplace(dimensions, LevelCopy::Kind::kChanges);
}

void LevelMerger::Close() {
  if (!base_moment_) return;
  dated_.clear();
  fresh_.reset();
}

absl::StatusOr<LevelMerger::Plan> LevelMerger::Merge(const std::shared_ptr<const Level>& level,
                                                     std::optional<uint64_t> moment,
                                                     std::span<const Remembered> remembered,
                                                     std::span<const LevelEdit> backlog,
                                                     const Limits& limits) {
  if (moment && !base_moment_ && !fresh_) {
    // Before the first restore, all that the world has was written on this server.
    LevelCopy written(level->space().dimensions, LevelCopy::Kind::kChanges);
    for (const auto& make : Level::ListEdits(level)) written.Apply({{make()}});
    fresh_ = std::move(written);
  }

  Plan plan{.edited = {level}};
  std::vector<LevelEdit> edits;
  bool replaces = false;
  bool adds_dated = false;
  if (moment && fresh_) {
    if (*moment >= base_moment_.value_or(0)) plan.base_moment = moment;
    const uint64_t base = std::max(*moment, base_moment_.value_or(0));
    plan.dated = {dated_.upper_bound(base), dated_.end()};
    replaces = plan.base_moment && !from_file_;
    for (const Remembered& part : remembered) {
      replaces |= plan.base_moment && part.level_from_file;
      if (part.marks.moment == 0 && plan.base_moment) AppendEdits(part.level, edits);
      if (part.marks.moment <= base || part.level.empty()) continue;
      AppendEdits(part.level, plan.dated[part.marks.moment]);
      adds_dated = true;
    }
  }
  if (plan.base_moment || adds_dated) {
    for (const auto& [when, dated] : plan.dated) AppendEdits(dated, edits);
    AppendEdits(fresh_->ToEdits(), edits);
    absl::StatusOr<EditedLevel> merged =
        EditLevel(*level, edits, limits, {.replaces = replaces, .lenient = true});
    AMBIT_RETURN_IF_ERROR(Prefixed("remembered.", merged.status()));
    plan.edited = {std::move(merged->level), std::move(merged->changed)};
  }

  absl::StatusOr<EditedLevel> edited =
      EditLevel(*plan.edited.level, backlog, limits, {.lenient = true});
  AMBIT_RETURN_IF_ERROR(edited.status());
  edited->changed.insert(edited->changed.end(), plan.edited.changed.begin(),
                         plan.edited.changed.end());
  plan.edited = *std::move(edited);
  plan.as_remembered =
      plan.edited.left_out.empty() && (!moment || (replaces && fresh_->empty() && dated_.empty()));
  return plan;
}

void LevelMerger::NoteMerge(Plan plan) {
  if (plan.base_moment) base_moment_ = plan.base_moment;
  if (plan.base_moment || !plan.dated.empty()) dated_ = std::move(plan.dated);
}

}  // namespace ambit::core
