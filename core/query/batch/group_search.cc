#include "core/query/batch/group_search.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "core/query/filters/sight.h"

namespace ambit::core {
namespace {

// A shared list pays while it has at most twice the leaves of the questions' own lists together,
// counting at most so many questions or a quarter of them, since each must also run down it.
constexpr size_t kMostToCount = 64;
// A question is first assumed to need this many leaves.
constexpr size_t kUsualLeaves = 5;
// A question that needs more leaves than this is better off with a descent that takes nodes whole.
constexpr size_t kMostLeavesApart = 64;
// Beyond this many leaves, descents that filters or tags prune may find much less.
constexpr size_t kMostLeavesToFilter = 768;
// Bounds the memory of the counts that are kept for later questions.
constexpr size_t kMostCounts = 4096;
// Each beacon is tested for each question.
constexpr size_t kMostBeacons = 32;
// Bounds the memory of a run, and the work between two chances to stop, unless it is one question.
constexpr size_t kMostLeavesPerRun = size_t{1} << 18;

// Up to `most` questions that are close together. Neighbours are next to each other in a group, and
// closest if their anchors share a leaf, so a run ends where a leaf does if it can.
size_t RunLength(std::span<const Question> questions, size_t most) {
  if (questions.size() <= most) return questions.size();
  size_t length = most;
  while (length > 0 && questions[length].anchor / kLanes == questions[length - 1].anchor / kLanes) {
    --length;
  }
  return length == 0 ? most : length;
}

}  // namespace

void GroupSearch::Start(const Job& job) {
  job_ = &job;
  membership_.Start(job.scene, job.query.region, job.sets);
  may_share_.reset();
  const Query& query = job.query;
  counts_alike_ = query.count_only && query.questions > 1 && query.max_distance.empty() &&
                  !query.conservative && !VariesInPlace(query.region, job.scene.dimensions());
  if (!counts_.empty()) counts_.clear();
}

bool GroupSearch::MayShare(Question any, const AnswerWriter& writer) {
  if (may_share_) return *may_share_;
  may_share_ = planner_.Start(*job_, membership_.program().steps());
  if (!*may_share_) return false;

  const EntityExtras& extras = job_->scene.snapshot().extras();
  seeks_beacons_ = planner_.sight() && extras.has_beacons();
  tests_phases_ = planner_.sight() && extras.has_phases();
  tests_concealment_ = planner_.sight() && extras.has_concealments();
  filter_.Start(*job_);
  filter_.Bind(any);
  filter_.Waive(planner_.varying());
  filters_ = !planner_.filters().empty() || seeks_beacons_ || tests_phases_ || tests_concealment_;
  figure_step_.reset();
  for (const uint32_t step : planner_.filters()) {
    const Region& part = *membership_.program().steps()[step].source;
    if (IsShape(part) && figure_filter_.Start(job_->scene, part)) figure_step_ = step;
  }
  naming_ = filters_ ? Naming() : writer.naming();
  narrowing_ = NarrowingFor(*job_);
  return true;
}

void GroupSearch::Answer(std::span<const Question> group, AnswerWriter& writer) {
  group_ = group;
  if (counts_alike_) return Count(writer);
  const QuestionRun all{0, group.size()};
  if (group.size() < kFewestToShare || !MayShare(group[0], writer)) return AnswerAlone(all, writer);
  planner_.Place(group);
  axes_ = planner_.float_filter().WideAxes();
  if (ListTogether()) {
    return SetBeaconsAside() ? AnswerListed(all, 0, writer) : AnswerAlone(all, writer);
  }
  if (leaves_alone_ > kMostLeavesApart || PrunesAlone() || seeks_beacons_) {
    return AnswerAlone(all, writer);
  }
  for (size_t first = 0; first < group.size() && !writer.ShouldStop(); first += hulls_.size()) {
    AnswerApart({first, std::min(hulls_.size(), group.size() - first)}, writer);
  }
}

bool GroupSearch::List(size_t hulls, size_t most) {
  const Tree& tree = job_->scene.tree();
  if (!seeks_beacons_) {
    return lister_.List(tree, {hulls_.data(), hulls},
                        {axes_, planner_.float_filter().common_radius(), naming_, job_->kernel},
                        filter_, most);
  }
  // Only the region filter knows how far off each part of the tree can be seen from.
  Hull endless = hulls_[0];
  filter_.Widen(planner_.sight().value_or(0), endless.lo, endless.hi, endless.radius);
  endless.radius = std::numeric_limits<double>::infinity();
  return lister_.List(tree, {&endless, 1}, {axes_, std::nullopt, naming_, job_->kernel}, filter_,
                      most);
}

bool GroupSearch::ListTogether() {
  const size_t ceiling = PrunesAlone() ? kMostLeavesToFilter : std::numeric_limits<size_t>::max();
  const auto list_together = [&](size_t leaves_each) {
    planner_.float_filter().Enclose({0, group_.size()}, hulls_[0]);
    const size_t counted = std::clamp(kMostToCount, group_.size() / 4, group_.size());
    return List(1, std::min(ceiling, 2 * leaves_each * counted));
  };
  if (list_together(kUsualLeaves)) return true;
  planner_.float_filter().Enclose({group_.size() / 2, 1}, hulls_[0]);
  leaves_alone_ = List(1, ceiling) ? lister_.leaves(0).size() : ceiling;
  return leaves_alone_ > 2 * kUsualLeaves && leaves_alone_ < ceiling &&
         list_together(leaves_alone_);
}

bool GroupSearch::SetBeaconsAside() {
  beacons_.clear();
  if (!seeks_beacons_) return true;
  for (BlockLanes& members : lister_.leaves(0)) {
    const LaneMask beacons = members.lanes & BeaconsBeyond(job_->scene.snapshot(), members.block,
                                                           hulls_[0].least_radius);
    members.lanes ^= beacons;
    for (LaneMask lanes = beacons; lanes != 0; lanes &= lanes - 1) {
      beacons_.push_back(members.block * kLanes + std::countr_zero(lanes));
    }
  }
  return beacons_.size() <= kMostBeacons;
}

void GroupSearch::AnswerApart(QuestionRun questions, AnswerWriter& writer) {
  beacons_.clear();
  for (size_t i = 0; i < questions.count; ++i) {
    planner_.float_filter().Enclose({questions.first + i, 1}, hulls_[i]);
  }
  if (!List(questions.count, hulls_.size() * kMostLeavesApart)) {
    return AnswerAlone(questions, writer);
  }
  for (size_t i = 0; i < questions.count; ++i) AnswerListed({questions.first + i, 1}, i, writer);
}

void GroupSearch::AnswerListed(QuestionRun questions, size_t hull, AnswerWriter& writer) {
  shortlist_.Fill(planner_.float_filter(), questions, hulls_[hull], axes_, job_->scene.tree(),
                  lister_.leaves(hull), naming_);
  std::optional<size_t> bound;
  const auto settle = [&](size_t question, Slot slot) {
    if (std::exchange(bound, question) != question) membership_.Bind(group_[question]);
    return membership_.Selects(slot);
  };
  const size_t longest =
      std::clamp<size_t>(kMostLeavesPerRun / (lister_.leaves(hull).size() + 1), 1, kLanes);
  const bool together = narrowing_ == Shortlist::Narrowing::kTogether;
  const bool in_place = !filters_ && writer.names_in_place();
  for (size_t next = questions.first; next < questions.end() && !writer.ShouldStop();) {
    const std::span<const Question> rest = group_.subspan(next, questions.end() - next);
    const std::span<const Question> asked =
        rest.first(together ? RunLength(rest, longest) : std::min(rest.size(), longest));
    const QuestionRun run{next, asked.size()};
    for (const Question question : asked) writer.Prefetch(question.index);
    picks_.clear();
    shortlist_.Pick(run, narrowing_, settle, in_place ? writer.columns().narrow_ids : picks_);
    writer.CountWork(shortlist_.visits());
    if (filters_) {
      WriteFiltered(run, writer);
    } else {
      writer.WriteNamed(asked, picks_, shortlist_.ends());
    }
    next = run.end();
  }
}

void GroupSearch::WriteFiltered(QuestionRun questions, AnswerWriter& writer) {
  const EntityExtras& extras = job_->scene.snapshot().extras();
  const Leaves& leaves = job_->scene.tree().leaves();
  const std::span<const size_t> ends = shortlist_.ends();
  membership_.Prefetch(picks_);
  for (size_t i = 0, begin = 0; i < questions.count; begin = ends[i++]) {
    const Question question = group_[questions.first + i];
    auto membership = [&, bound = false]() mutable -> Membership& {
      if (!std::exchange(bound, true)) membership_.Bind(question);
      return membership_;
    };
    found_.clear();
    Slot* const first = found_.Room(beacons_.size() + ends[i] - begin);
    Slot* last = first;
    const uint32_t phase = tests_phases_ ? extras.phase(leaves.row(question.anchor)) : 0;
    for (const Slot slot : std::span(picks_).subspan(begin, ends[i] - begin)) {
      *last = slot;
      last += phase == 0 || SharePhase(phase, extras.phase(leaves.row(slot))) ? 1 : 0;
    }
    const auto passes = [&](uint32_t step, Slot slot) {
      return membership().KeepSelected(step, &slot, &slot + 1) != &slot;
    };
    if (tests_concealment_) {
      const double detection = extras.detection(leaves.row(question.anchor));
      last = std::remove_if(first, last, [&](Slot slot) {
        return extras.concealment(leaves.row(slot)) > detection &&
               !passes(planner_.sight().value_or(0), slot);
      });
    }
    for (const uint32_t step : planner_.filters()) {
      const auto settle = [&](Slot slot) { return passes(step, slot); };
      last = step == figure_step_ ? figure_filter_.Keep(question.anchor, first, last, settle)
                                  : membership().KeepSelected(step, first, last);
    }
    for (const Slot beacon : beacons_) {
      if (beacon != Skipped(question) && membership().Selects(beacon)) *last++ = beacon;
    }
    writer.WriteSelected(question, {first, last});
  }
}

void GroupSearch::Count(AnswerWriter& writer) {
  for (const Question question : group_) {
    if (writer.ShouldStop()) return;
    membership_.Bind(question);
    key_.Start(Lookup::kNothing);
    AddRegion(job_->query.region, {&job_->scene, &job_->sets}, question, key_);
    const auto [count, added] = counts_.try_emplace(key_.bytes());
    if (added) {
      found_.clear();
      membership_.Find({job_->kernel}, kNone, found_);
      count->second = found_.size();
      writer.CountWork(found_.size());
    }
    const bool counted = Skipped(question) != kNone && membership_.Selects(question.anchor);
    writer.Open(question, count->second - (counted ? 1 : 0));
    if (counts_.size() == kMostCounts) counts_.clear();
  }
}

void GroupSearch::AnswerAlone(QuestionRun questions, AnswerWriter& writer) {
  for (const Question question : group_.subspan(questions.first, questions.count)) {
    if (writer.ShouldStop()) return;
    writer.Prefetch(question.index);
    membership_.Bind(question);
    found_.clear();
    membership_.Find({job_->kernel, job_->query.conservative}, Skipped(question), found_);
    writer.WriteSelected(question, found_);
  }
}

}  // namespace ambit::core
