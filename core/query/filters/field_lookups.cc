#include "core/query/filters/field_lookups.h"

#include <algorithm>

#include "core/region/column.h"

namespace ambit::core {
namespace {

// A set of at most this many entities is quicker to make again than to share.
constexpr size_t kFewToList = 32;

// Finding a list's entities costs about as much as reading it this many times.
constexpr int kScansPerListing = 16;

}  // namespace

uint64_t GroupOf(const Group& test, const LookupContext& context, Question question) {
  return test.group.empty() ? context.extras().group(context.row(question.anchor))
                            : *RowOf(test.group, question.index);
}

uint32_t PhaseOf(const Phase& test, const LookupContext& context, Question question) {
  return test.phase.empty() ? context.extras().phase(context.row(question.anchor))
                            : *RowOf(test.phase, question.index);
}

void GroupTest::Start(const LookupContext& context, const Step& step) {
  context_ = context;
  test_ = &std::get<Group>(step.source->part);
  group_ = 0;
  budget_ = {};
  shared_ = nullptr;
}

void GroupTest::Bind(Question question) {
  const uint64_t group = GroupOf(*test_, context_, question);
  if (group == group_) return;
  group_ = group;
  sought_ = false;
  set_ = nullptr;
}

Verdict GroupTest::Children(uint32_t node, LaneMask wanted) {
  if (group_ == 0) return {};
  if (set_ == nullptr) ListIfWorthwhile();
  if (set_ != nullptr) return set_->Children(node);
  budget_.Spend(kLanes);
  return {.maybe = wanted};
}

LaneMask GroupTest::Members(uint32_t leaf, LaneMask wanted) {
  if (group_ == 0) return 0;
  if (set_ != nullptr) return set_->Members(leaf);
  budget_.Spend(std::popcount(wanted));
  return MembersWhere(leaf, wanted, [this](Slot slot) { return Holds(slot); });
}

void GroupTest::ListIfWorthwhile() {
  const RowLists& groups = context_.extras().groups();
  const Tree& tree = context_.tree();
  const auto list = [&](SlotSet& set) {
    set.Clear();
    groups.ForEach(group_, [&](Row row) { set.Add(tree, tree.slot(row)); });
  };
  const size_t size = groups.Count(group_);
  if (size > context_.most_listed) return;
  if (size <= kFewToList) {
    if (!budget_.Affords(size)) return;
    list(own_);
    set_ = &own_;
    return;
  }
  const bool affordable = budget_.Affords(size);
  if (std::exchange(sought_, true) && !affordable) return;
  key_.Start(Lookup::kGroup);
  key_.Add(group_);
  shared_ = affordable ? context_.sets->Get(key_.bytes(), list) : context_.sets->Find(key_.bytes());
  set_ = shared_.get();
}

void PhaseTest::Start(const LookupContext& context, const Step& step) {
  context_ = context;
  test_ = &std::get<Phase>(step.source->part);
}

Verdict PhaseTest::Children(uint32_t /*node*/, LaneMask wanted) const {
  if (phase_ == 0 && !test_->exact) return Verdict::Exactly(wanted);
  if (context_.extras().has_phases()) return {.maybe = wanted};
  return Verdict::Exactly(phase_ == 0 || !test_->exact ? wanted : 0);
}

LaneMask PhaseTest::Members(uint32_t leaf, LaneMask wanted) const {
  return MembersWhere(leaf, wanted, [this](Slot slot) { return Holds(slot); });
}

void IdTest::Start(const LookupContext& context, const Step& step) {
  context_ = context;
  lists_ = &std::get<IdLists>(step.source->part);
  starts_ = lists_->counts.empty() ? std::span<const size_t>() : context.sets->Starts(*lists_);
  ids_ = lists_->ids;
  scans_ = 0;
  set_ = nullptr;
  shared_ = nullptr;
}

void IdTest::Bind(Question question) {
  if (starts_.empty()) return;
  ids_ = std::span(lists_->ids).subspan(starts_[question.index], lists_->counts[question.index]);
  scans_ = 0;
  set_ = nullptr;
}

bool IdTest::Holds(Slot slot, double /*growth*/) {
  if (set_ != nullptr || (ids_.size() > kFewToList && ++scans_ > kScansPerListing)) {
    return Listed().Contains(slot);
  }
  return std::ranges::find(ids_, context_.tree().leaves().ids()[slot]) != ids_.end();
}

const SlotSet& IdTest::Listed() {
  if (set_ != nullptr) return *set_;
  const auto list = [this](SlotSet& set) {
    set.Clear();
    for (const EntityId id : ids_) {
      if (const Slot slot = context_.snapshot().Find(id); slot != kNone) {
        set.Add(context_.tree(), slot);
      }
    }
  };
  if (!starts_.empty() || ids_.size() <= kFewToList) {
    list(own_);
    set_ = &own_;
  } else {
    key_.Start(Lookup::kIds);
    key_.Add(reinterpret_cast<uintptr_t>(lists_));
    shared_ = context_.sets->Get(key_.bytes(), list);
    set_ = shared_.get();
  }
  return *set_;
}

}  // namespace ambit::core
