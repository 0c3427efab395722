#include "core/level/crossings.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/level/crossings.cc"
#include "hwy/foreach_target.h"

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// The compiler makes vectors of this loop.
HWY_FLATTEN void WeighCrossings(Crossings& all, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const auto& [a, b, c, travel] = all.points;
    all.verdicts[i] =
        WeighCrossing({a[0][i], a[1][i], a[2][i]}, {b[0][i], b[1][i], b[2][i]},
                      {c[0][i], c[1][i], c[2][i]}, {travel[0][i], travel[1][i], travel[2][i]});
  }
}

}  // namespace
}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(WeighCrossings);

void Crossings::Weigh(size_t count) { HWY_DYNAMIC_DISPATCH(WeighCrossings)(*this, count); }

}  // namespace ambit::core
#endif
