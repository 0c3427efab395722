#include "core/picture/selection.h"

#include <variant>

#include "core/base/overloaded.h"
#include "core/query/filters/membership.h"
#include "core/query/filters/shared_sets.h"

namespace ambit::core {
namespace {

constexpr size_t kCurvedWeight = 8;
constexpr size_t kBodyWeight = 16;

// A search cannot be stopped, so it is used only if the region's weight times the number of
// entities is within this. That takes some milliseconds even if nothing can be pruned.
constexpr size_t kMostSearchWork = size_t{1} << 24;

constexpr size_t kTestsPerPoll = 16;

void Descend(const Scene& scene, const Region& region, Kernel kernel, SharedSets& sets,
             Buffer<Slot>& found) {
  Membership membership;
  membership.Start(scene, region, sets);
  membership.Bind({0, kNone});
  found.clear();
  membership.Find({.kernel = kernel}, kNone, found);
}

}  // namespace

size_t WeightOf(const Region& region) {
  size_t weight = std::visit(
      Overloaded{[](const Polygon& polygon) { return kCurvedWeight + polygon.corners.size(); },
                 [](const Sphere& /*sphere*/) { return size_t{1}; },
                 [](const Box& /*box*/) { return size_t{1}; },
                 [](const auto& part) {
                   return requires { part.placement; } ? kCurvedWeight : size_t{1};
                 }},
      region.part);
  for (const Region& operand : OperandsOf(region)) weight += WeightOf(operand);
  return weight;
}

bool FindSelected(const Scene& scene, const Region& region, Kernel kernel, StopToken& stop,
                  Buffer<Slot>& found) {
  SharedSets sets(&stop);
  const size_t weight = WeightOf(region) * (scene.has_bodies() ? kBodyWeight : 1);
  if (weight * scene.tree().size() <= kMostSearchWork) {
    Descend(scene, region, kernel, sets, found);
    return !stop.stopped();
  }

  FindSelected(scene, Region(), kernel, found);
  Membership membership;
  membership.Start(scene, region, sets);
  membership.Bind({0, kNone});
  size_t kept = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    if (i % kTestsPerPoll == 0 && stop.Poll()) return false;
    if (membership.Selects(found[i])) found[kept++] = found[i];
  }
  found.resize(kept);
  return !stop.stopped();
}

void FindSelected(const Scene& scene, const Region& region, Kernel kernel, Buffer<Slot>& found) {
  SharedSets sets;
  Descend(scene, region, kernel, sets, found);
}

}  // namespace ambit::core
