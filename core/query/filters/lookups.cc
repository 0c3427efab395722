#include "core/query/filters/lookups.h"

#include <algorithm>

#include "core/base/overloaded.h"

namespace ambit::core {
namespace {

// The most entities that all of a program's steps may list together.
constexpr size_t kMostListed = size_t{1} << 24;

}  // namespace

void Lookups::Start(const Scene& scene, std::span<const Step> steps, SharedSets& sets) {
  tests_.resize(std::ranges::count_if(
      steps, [](const Step& step) { return step.lookup != Lookup::kNothing; }));
  test_of_step_.resize(steps.size());
  const LookupContext context{&scene, &sets, kMostListed / std::max<size_t>(tests_.size(), 1)};
  uint32_t next = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    const auto start = [&]<typename Kind>(std::type_identity<Kind>) {
      Test& test = tests_[test_of_step_[i] = next++];
      if (!std::holds_alternative<Kind>(test)) test.emplace<Kind>();
      std::get<Kind>(test).Start(context, steps[i]);
    };
    switch (steps[i].lookup) {
      case Lookup::kNothing:
        break;
      case Lookup::kGroup:
        start(std::type_identity<GroupTest>());
        break;
      case Lookup::kPhase:
        start(std::type_identity<PhaseTest>());
        break;
      case Lookup::kIds:
        start(std::type_identity<IdTest>());
        break;
      case Lookup::kVisible:
        start(std::type_identity<SightTest>());
        break;
      case Lookup::kSeenBy:
        start(std::type_identity<FogTest>());
        break;
      case Lookup::kTrackRange:
        start(std::type_identity<TrackRangeTest>());
        break;
    }
  }
}

Verdict Lookups::Children(uint32_t step, uint32_t node, const RangeBlock& children, LaneMask wanted,
                          Verdict shape) {
  return With(step, Overloaded{[&](SightTest& test) {
                                 return test.Children(node, children, wanted, shape);
                               },
                               [&](auto& test) { return test.Children(node, wanted); }});
}

Verdict Lookups::Members(uint32_t step, uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                         Verdict shape) {
  return With(
      step, Overloaded{[&](SightTest& test) { return test.Members(leaf, members, wanted, shape); },
                       [&](auto& test) { return Verdict::Exactly(test.Members(leaf, wanted)); }});
}

}  // namespace ambit::core
