// The tests of an entity's group, phase and id. lookup.h states what each member does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "core/query/filters/lookup.h"
#include "core/query/filters/shared_sets.h"

namespace ambit::core {

// Each gives a question's own value, or else its anchor's.
uint64_t GroupOf(const Group& test, const LookupContext& context, Question question);
uint32_t PhaseOf(const Phase& test, const LookupContext& context, Question question);

// A question's own list, or else the one for all.
std::span<const EntityId> IdsOf(const IdLists& lists, SharedSets& sets, uint32_t question);

// The entities that have one value of a field, marked in the tree once ListingBudget says so.
class KeyedSet {
 public:
  // `lists` has the rows of each value but 0, which every other entity has.
  void Start(const LookupContext& context, Lookup kind, const RowLists& lists);
  void Bind(uint64_t key) {
    if (std::exchange(key_, key) == key) return;
    sought_ = false;
    set_ = nullptr;
  }

  // Null while it is not listed.
  const SlotSet* listed() const { return set_; }
  const SlotSet* ListIfWorthwhile();
  // Appends the entities if they are at most `most`. Requires a key other than 0.
  bool Append(size_t most, Buffer<Slot>& found) const;
  void Spend(size_t entities) { budget_.Spend(entities); }

 private:
  void List(SlotSet& set) const;

  LookupContext context_;
  Lookup kind_ = Lookup::kNothing;
  const RowLists* lists_ = nullptr;
  uint64_t key_ = 0;
  ListingBudget budget_;
  bool sought_ = false;           // It has been looked for among the shared sets.
  const SlotSet* set_ = nullptr;  // `own_` or `shared_`.
  SlotSet own_;
  std::shared_ptr<const SlotSet> shared_;
  SetKey set_key_;
};

class GroupTest {
 public:
  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question) { members_.Bind(group_ = GroupOf(*test_, context_, question)); }

  bool Holds(Slot slot, double /*growth*/ = 0) const {
    return group_ != 0 && context_.extras().group(context_.row(slot)) == group_;
  }
  Verdict Children(uint32_t node, LaneMask wanted);
  LaneMask Members(uint32_t leaf, LaneMask wanted);
  bool List(size_t most, Buffer<Slot>& found) const {
    return group_ == 0 || members_.Append(most, found);
  }

 private:
  LookupContext context_;
  const Group* test_ = nullptr;
  uint64_t group_ = 0;
  KeyedSet members_;
};

// Passes those that share a phase, or if `exact` those that have it.
class PhaseFilter {
 public:
  void Start(const LookupContext& context, bool exact = false);
  void Bind(uint32_t phase) { own_.Bind(phase_ = phase); }

  bool passes_all() const { return phase_ == 0 && !exact_; }
  bool Holds(Slot slot, double /*growth*/ = 0) const {
    const uint32_t phase = context_.extras().phase(context_.row(slot));
    return exact_ ? phase == phase_ : SharePhase(phase, phase_);
  }
  Verdict Children(uint32_t node, LaneMask wanted);
  LaneMask Members(uint32_t leaf, LaneMask wanted);
  bool List(size_t most, Buffer<Slot>& found) const {
    const bool only_own = exact_ || context_.extras().phases().CountAll() == context_.tree().size();
    return phase_ != 0 && only_own && own_.Append(most, found);
  }

 private:
  LookupContext context_;
  bool exact_ = false;
  uint32_t phase_ = 0;
  KeyedSet own_;
  KeyedSet common_;  // Of phase 0.
};

class PhaseTest : public PhaseFilter {
 public:
  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question) { PhaseFilter::Bind(PhaseOf(*test_, context_, question)); }

 private:
  LookupContext context_;
  const Phase* test_ = nullptr;
};

class IdTest {
 public:
  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question);

  bool Holds(Slot slot, double growth = 0);
  Verdict Children(uint32_t node, LaneMask /*wanted*/) { return Listed().Children(node); }
  LaneMask Members(uint32_t leaf, LaneMask /*wanted*/) { return Listed().Members(leaf); }
  bool List(size_t most, Buffer<Slot>& found) const;

 private:
  const SlotSet& Listed();

  LookupContext context_;
  const IdLists* lists_ = nullptr;
  std::span<const size_t> starts_;
  std::span<const EntityId> ids_;
  int scans_ = 0;
  const SlotSet* set_ = nullptr;  // `own_` or `shared_`, once the ids are found.
  SlotSet own_;
  std::shared_ptr<const SlotSet> shared_;
  SetKey key_;
};

}  // namespace ambit::core
