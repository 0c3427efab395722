#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/query/filters/lookup.h"
#include "core/query/filters/slot_set.h"

namespace ambit::core {

// The test of what any of some viewers can see; lookup.h states what each member does. What they
// see is worked out when it is first needed, and shared by all who choose their viewers alike.
class FogTest {
 public:
  FogTest();
  FogTest(FogTest&& other) noexcept;
  FogTest& operator=(FogTest&& other) noexcept;
  ~FogTest();

  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question) {
    question_ = question;
    stale_ |= varies_;
  }

  bool Holds(Slot slot, double growth = 0) { return Seen(growth).Contains(slot); }
  Verdict Children(uint32_t node, LaneMask /*wanted*/) { return Seen(0).Children(node); }
  LaneMask Members(uint32_t leaf, LaneMask /*wanted*/) { return Seen(0).Members(leaf); }

 private:
  class Builder;

  const SlotSet& Seen(double growth) {
    if (stale_ || growth != growth_) Refresh(growth);
    return *seen_;
  }
  void Refresh(double growth);

  LookupContext context_;
  const Region* viewers_ = nullptr;
  bool varies_ = false;
  Question question_{};

  bool stale_ = true;
  double growth_ = 0;
  std::shared_ptr<const SlotSet> seen_;
  SetKey key_;
  SetKey seen_key_;
  std::unique_ptr<Builder> builder_;
};

}  // namespace ambit::core
