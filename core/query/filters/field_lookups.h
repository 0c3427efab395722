// The tests of an entity's group, phase and id. lookup.h states what each member does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/query/filters/lookup.h"
#include "core/query/filters/shared_sets.h"

namespace ambit::core {

// Each gives a question's own value, or else its anchor's.
uint64_t GroupOf(const Group& test, const LookupContext& context, Question question);
uint32_t PhaseOf(const Phase& test, const LookupContext& context, Question question);

class GroupTest {
 public:
  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question);

  bool Holds(Slot slot, double /*growth*/ = 0) const {
    return group_ != 0 && context_.extras().group(context_.row(slot)) == group_;
  }
  Verdict Children(uint32_t node, LaneMask wanted);
  LaneMask Members(uint32_t leaf, LaneMask wanted);

 private:
  void ListIfWorthwhile();

  LookupContext context_;
  const Group* test_ = nullptr;
  uint64_t group_ = 0;
  ListingBudget budget_;
  bool sought_ = false;           // It has been looked for among the shared sets.
  const SlotSet* set_ = nullptr;  // `own_` or `shared_`, once the group is listed.
  SlotSet own_;
  std::shared_ptr<const SlotSet> shared_;
  SetKey key_;
};

class PhaseTest {
 public:
  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question) { phase_ = PhaseOf(*test_, context_, question); }

  bool Holds(Slot slot, double /*growth*/ = 0) const {
    const uint32_t phase = context_.extras().phase(context_.row(slot));
    return test_->exact ? phase == phase_ : SharePhase(phase, phase_);
  }
  Verdict Children(uint32_t node, LaneMask wanted) const;
  LaneMask Members(uint32_t leaf, LaneMask wanted) const;

 private:
  LookupContext context_;
  const Phase* test_ = nullptr;
  uint32_t phase_ = 0;
};

class IdTest {
 public:
  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question);

  bool Holds(Slot slot, double growth = 0);
  Verdict Children(uint32_t node, LaneMask /*wanted*/) { return Listed().Children(node); }
  LaneMask Members(uint32_t leaf, LaneMask /*wanted*/) { return Listed().Members(leaf); }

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
