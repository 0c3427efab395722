#pragma once

#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "core/query/filters/shared_sets.h"
#include "core/schema/region.h"
#include "core/world/changes.h"

namespace ambit::core {

// What a region's tests of tags, group, phase and ids say of one entity. A test fails if its
// verdict counts against the entity, so one under a `not` fails when it holds.
class Verdicts {
 public:
  // Requires a region whose lists of ids are each ascending. `sets` is as for a Membership.
  Verdicts(const Region& region, uint32_t question, const Traits& entity, const Traits& anchor,
           SharedSets& sets);

  // Whether the same tests fail, by their order in the region.
  bool SameAs(const Verdicts& other) const {
    return failed_ == other.failed_ && out_of_phase_ == other.out_of_phase_;
  }
  // Whether a test of tags under a `not` fails, as it does for an entity in stealth.
  bool has_excluded_tag() const { return has_excluded_tag_; }

 private:
  struct Subject;

  void Judge(const Region& region, bool negated, const Subject& subject);

  // The tests that require the anchor's phase count as one, since InAnchorsPhase() adds some.
  bool out_of_phase_ = false;
  bool has_excluded_tag_ = false;
  uint32_t tests_ = 0;
  absl::InlinedVector<uint32_t, 8> failed_;
};

}  // namespace ambit::core
