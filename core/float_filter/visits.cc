#include "core/float_filter/visits.h"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/float_filter/visits.cc"
#include "hwy/foreach_target.h"

#include "core/float_filter/hull-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

void ListVisits(const Candidates& all, const BlockRanges& ranges,
                const FilterCoefficients& coefficients, QuestionRun questions, Visits& out) {
  const size_t masks = MasksFor(all.blocks());
  out.masks.resize(questions.count * masks);
  WithLayout(coefficients.axes.count, all.has_radii,
             [&]<typename Dimensions, bool kRadii>(Dimensions dimensions,
                                                   std::bool_constant<kRadii>) HWY_ATTR {
               LaneMask* next = out.masks.data();
               for (size_t question = questions.first; question < questions.end(); ++question) {
                 next = FloatHull<Dimensions, kRadii>(dimensions, coefficients, question)
                            .MaskBlocks(ranges, all.blocks(), next);
               }
             });

  constexpr size_t kAskersAtOnce = 2 * kLanes;
  const size_t most = questions.count * all.blocks() + kAskersAtOnce;
  out.blocks.resize(most);
  out.askers.resize(most);
  out.ends.resize(questions.count);
  uint32_t* const blocks = out.blocks.data();
  uint32_t* const askers = out.askers.data();
  size_t count = 0;
  for (size_t i = 0; i < questions.count; ++i) {
    const size_t end =
        ListBlocks(out.masks.data() + i * masks, all.blocks(), blocks + count) - blocks;
    do {
      for (size_t lane = 0; lane < kAskersAtOnce; lane += kFloatStep) {
        hn::StoreU(hn::Set(kUnsigneds, i), kUnsigneds, askers + count + lane);
      }
    } while ((count += kAskersAtOnce) < end);
    out.ends[i] = count = end;
  }
  out.blocks.resize(count);
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(ListVisits);

namespace {

// The lanes after the last are read too, and so get a range that nothing touches.
void Reset(int dimensions, size_t count, Columns<float>& ranges) {
  ranges.Reset(2 * dimensions + 1, count);
  for (int column = 0; column <= 2 * dimensions; ++column) {
    std::fill_n(ranges[column] + count, kLanes, column < 2 * dimensions ? Candidates::kFarOff : 0);
  }
}

}  // namespace

void GatherRanges(const Tree& tree, std::span<const BlockLanes> members,
                  const FilterCoefficients& coefficients, bool with_radii, BlockRanges& out) {
  WithDimensions(coefficients.axes.count, [&](auto dimensions) {
    Reset(dimensions, members.size(), out.each);
    const size_t stride = out.each.stride();
    const Coordinates origin = coefficients.origin;
    const AxisList axes = coefficients.axes;
    const int radius_axis = tree.dimensions();
    float* to = out.each[0];
    for (const BlockLanes each : members) {
      const double* const lo = tree.nodes().ranges(tree.leaves().link(each.block));
      const double* const hi = lo + (radius_axis + 1) * kLanes;
      for (int i = 0; i < dimensions; ++i) {
        const int axis = axes.list[i];
        to[i * stride] = static_cast<float>(lo[axis * kLanes] - origin[axis]);
        to[(dimensions + i) * stride] = static_cast<float>(hi[axis * kLanes] - origin[axis]);
      }
      if (with_radii) to[2 * dimensions * stride] = static_cast<float>(hi[radius_axis * kLanes]);
      ++to;
    }
  });
  if (members.size() <= BlockRanges::kMostWithoutRuns) return;
  const int dimensions = coefficients.axes.count;
  Reset(dimensions, (members.size() + kLanes - 1) / kLanes, out.runs);
  for (int column = 0; column < 2 * dimensions + (with_radii ? 1 : 0); ++column) {
    for (size_t first = 0; first < members.size(); first += kLanes) {
      const std::span run(out.each[column] + first,
                          std::min<size_t>(members.size() - first, kLanes));
      out.runs[column][first / kLanes] =
          column < dimensions ? std::ranges::min(run) : std::ranges::max(run);
    }
  }
}

void PlanVisits(const Candidates& all, const BlockRanges& ranges,
                const FilterCoefficients& coefficients, QuestionRun questions, Visits& out) {
  HWY_DYNAMIC_DISPATCH(ListVisits)(all, ranges, coefficients, questions, out);
}

}  // namespace ambit::core
#endif
