#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "core/base/buffer.h"
#include "core/query/filters/field_lookups.h"
#include "core/query/filters/fog.h"
#include "core/query/filters/sight.h"
#include "core/query/filters/track_lookup.h"
#include "core/region/program.h"

namespace ambit::core {

// The tests for all the steps of one program that have a lookup. Reusing the object reuses its
// memory.
class Lookups final : public BlockLookups {
 public:
  // The arguments must outlive the testing.
  void Start(const Scene& scene, std::span<const Step> steps, SharedSets& sets);

  void Bind(Question question) {
    for (Test& test : tests_) std::visit([&](auto& kind) { kind.Bind(question); }, test);
  }

  // Calls `visit` with a step's test.
  template <typename Visit>
  decltype(auto) With(uint32_t step, Visit visit) {
    return std::visit(visit, tests_[test_of_step_[step]]);
  }
  // Requires a step that is a Visible.
  SightTest& sight(uint32_t step) { return std::get<SightTest>(tests_[test_of_step_[step]]); }

  Verdict Children(uint32_t step, uint32_t node, const RangeBlock& children, LaneMask wanted,
                   Verdict shape) override;
  Verdict Members(uint32_t step, uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                  Verdict shape) override;

 private:
  using Test = std::variant<PhaseTest, GroupTest, IdTest, SightTest, FogTest, TrackRangeTest>;

  std::vector<Test> tests_;
  Buffer<uint32_t> test_of_step_;
};

}  // namespace ambit::core
