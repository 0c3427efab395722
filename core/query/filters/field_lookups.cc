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

std::span<const EntityId> IdsOf(const IdLists& lists, SharedSets& sets, uint32_t question) {
  const std::span<const EntityId> ids = lists.ids;
  return lists.counts.empty() ? ids
                              : ids.subspan(sets.Starts(lists)[question], lists.counts[question]);
}

void KeyedSet::Start(const LookupContext& context, Lookup kind, const RowLists& lists) {
  context_ = context;
  kind_ = kind;
  lists_ = &lists;
  key_ = 0;
  budget_ = {};
  sought_ = false;
  set_ = nullptr;
  shared_ = nullptr;
}

const SlotSet* KeyedSet::ListIfWorthwhile() {
  if (set_ != nullptr) return set_;
  const size_t entities = context_.tree().size();
  const size_t size = key_ != 0 ? lists_->Count(key_) : entities - lists_->CountAll();
  // Those with no key have no list, and so are looked for among all.
  const size_t cost = key_ == 0 && size > 0 ? entities : size;
  if (size > context_.most_listed) return nullptr;
  if (cost <= kFewToList) {
    if (!budget_.Affords(cost)) return nullptr;
    List(own_);
    return set_ = &own_;
  }
  const bool affordable = budget_.Affords(cost);
  if (std::exchange(sought_, true) && !affordable) return nullptr;
  set_key_.Start(kind_);
  set_key_.Add(key_);
  shared_ = affordable ? context_.sets->Get(set_key_.bytes(), [this](SlotSet& set) { List(set); })
                       : context_.sets->Find(set_key_.bytes());
  return set_ = shared_.get();
}

bool KeyedSet::Append(size_t most, Buffer<Slot>& found) const {
  if (lists_->Count(key_) > most) return false;
  lists_->ForEach(key_, [&](Row row) {
    found.push_back(context_.tree().slot(row));
    context_.tree().PrefetchCenter(found.back());
  });
  return true;
}

void KeyedSet::List(SlotSet& set) const {
  const Tree& tree = context_.tree();
  set.Clear();
  if (key_ != 0) return lists_->ForEach(key_, [&](Row row) { set.Add(tree, tree.slot(row)); });
  if (lists_->CountAll() == tree.size()) return;
  for (Row row = 0; row < context_.snapshot().rows(); ++row) {
    if (lists_->key(row) == 0 && tree.slot(row) != kNone) set.Add(tree, tree.slot(row));
  }
}

void GroupTest::Start(const LookupContext& context, const Step& step) {
  context_ = context;
  test_ = &std::get<Group>(step.source->part);
  members_.Start(context, Lookup::kGroup, context.extras().groups());
}

Verdict GroupTest::Children(uint32_t node, LaneMask wanted) {
  if (group_ == 0) return {};
  if (const SlotSet* set = members_.ListIfWorthwhile()) return set->Children(node);
  members_.Spend(kLanes);
  return {.maybe = wanted};
}

LaneMask GroupTest::Members(uint32_t leaf, LaneMask wanted) {
  if (group_ == 0) return 0;
  if (const SlotSet* set = members_.listed()) return set->Members(leaf);
  members_.Spend(std::popcount(wanted));
  return MembersWhere(leaf, wanted, [this](Slot slot) { return Holds(slot); });
}

void PhaseFilter::Start(const LookupContext& context, bool exact) {
  context_ = context;
  exact_ = exact;
  phase_ = 0;
  own_.Start(context, Lookup::kPhase, context.extras().phases());
  common_.Start(context, Lookup::kPhase, context.extras().phases());
}

Verdict PhaseFilter::Children(uint32_t node, LaneMask wanted) {
  if (passes_all()) return Verdict::Exactly(wanted);
  if (!context_.extras().has_phases()) {
    return Verdict::Exactly(phase_ == 0 || !exact_ ? wanted : 0);
  }
  // Neither set prunes without the other, so the one that all phases need comes first.
  const SlotSet* const common = exact_ ? nullptr : common_.ListIfWorthwhile();
  const SlotSet* const own = exact_ || common != nullptr ? own_.ListIfWorthwhile() : nullptr;
  if (own == nullptr) {
    (exact_ || common != nullptr ? own_ : common_).Spend(kLanes);
    return {.maybe = wanted};
  }
  return exact_ ? own->Children(node) : own->Children(node) | common->Children(node);
}

LaneMask PhaseFilter::Members(uint32_t leaf, LaneMask wanted) {
  if (passes_all()) return wanted;
  if (const SlotSet* const own = own_.listed()) {
    return wanted & (own->Members(leaf) | (exact_ ? 0 : common_.listed()->Members(leaf)));
  }
  const LaneMask passing = MembersWhere(leaf, wanted, [this](Slot slot) { return Holds(slot); });
  // Only the tests that fail would be saved.
  (exact_ || common_.listed() != nullptr ? own_ : common_).Spend(std::popcount(wanted ^ passing));
  return passing;
}

void PhaseTest::Start(const LookupContext& context, const Step& step) {
  context_ = context;
  test_ = &std::get<Phase>(step.source->part);
  PhaseFilter::Start(context, test_->exact);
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

bool IdTest::List(size_t most, Buffer<Slot>& found) const {
  if (ids_.size() > std::min(most, kFewToList)) return false;
  const size_t first = found.size();
  for (const EntityId id : ids_) {
    const Slot slot = context_.snapshot().Find(id);
    if (slot != kNone && std::find(found.begin() + first, found.end(), slot) == found.end()) {
      found.push_back(slot);
    }
  }
  return true;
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
