#include "core/float_filter/narrowing.h"

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/float_filter/narrowing.cc"
#include "hwy/foreach_target.h"

#include "core/float_filter/hull-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// Moves together the lanes that were kept of some columns of spheres and one of words, and returns
// how many there are.
template <typename Count>
HWY_NOINLINE size_t Pack(Count columns, int word, const Candidates& all, Sources& sources,
                         Candidates& out) {
  const float* const spheres = all.spheres[0];
  const uint32_t* const words = all.words[word];
  float* const near_spheres = out.spheres[0];
  uint32_t* const near_words = out.words[word];
  const size_t from_stride = all.spheres.stride();
  const size_t to_stride = out.spheres.stride();
  const LaneMask* kept = sources.lanes.data();
  uint32_t* start = sources.starts.data();
  size_t count = 0;
  LaneMask next = *kept;
  for (const size_t block : sources.blocks) {
    const LaneMask lanes = std::exchange(next, *++kept);
    *start++ = count;
    for (size_t lane = 0; lane < kLanes; lane += kFloatStep) {
      const LaneMask taken = lanes >> lane & FirstLanes(kFloatStep);
      const Packer packer(taken);
      const float* from = spheres + block * kLanes + lane;
      float* to = near_spheres + count;
      for (int column = 0; column < columns; ++column, from += from_stride, to += to_stride) {
        packer.Store(hn::Load(kFloats, from), kFloats, to);
      }
      packer.Store(hn::Load(kUnsigneds, words + block * kLanes + lane), kUnsigneds,
                   near_words + count);
      count += hwy::PopCount(taken);
    }
  }
  return count;
}

HWY_INLINE size_t PackAll(const Candidates& all, Sources& sources, Candidates& out) {
  out.spheres.Reset(all.dimensions + Candidates::kColumns, sources.blocks.size() * kLanes);
  out.words.Reset(Candidates::kWords, sources.blocks.size() * kLanes);
  if (all.has_tags) {
    for (const int half : {Candidates::kLowTags, Candidates::kHighTags}) {
      Pack(0, half, all, sources, out);
    }
  }
  const int columns = all.dimensions + (all.has_radii ? 1 : 0);
  const auto pack = [&](auto count)
                        HWY_ATTR { return Pack(count, Candidates::kName, all, sources, out); };
  return columns == 4 ? pack(std::integral_constant<int, 4>()) : WithDimensions(columns, pack);
}

}  // namespace

void Narrow(const Candidates& all, const BlockRanges& ranges,
            const FilterCoefficients& coefficients, QuestionRun questions, Candidates& out,
            Sources& sources) {
  out.dimensions = all.dimensions;
  out.has_radii = all.has_radii;
  out.has_tags = all.has_tags;
  WithLayout(coefficients.axes.count, all.has_radii,
             [&]<typename Dimensions, bool kRadii>(Dimensions dimensions,
                                                   std::bool_constant<kRadii>) HWY_ATTR {
               const FloatHull<Dimensions, kRadii> hull(dimensions, coefficients, questions);
               Buffer<uint32_t>& blocks = sources.blocks;
               sources.lanes.resize(MasksFor(all.blocks()));
               hull.MaskBlocks(ranges, all.blocks(), sources.lanes.data());
               blocks.clear();
               blocks.EndAt(ListBlocks(sources.lanes.data(), all.blocks(),
                                       blocks.Room(all.blocks() + kLanes)));
               sources.starts.resize(blocks.size());
               // Pack() reads one ahead.
               sources.lanes.resize(blocks.size() + 1);
               sources.lanes.back() = 0;
               hull.MaskCandidates(all, coefficients.axes, blocks, sources.lanes.data());
             });
  const size_t count = PackAll(all, sources, out);
  for (int column = 0; column <= all.dimensions; ++column) {
    for (size_t lane = 0; lane < kLanes; lane += kFloatStep) {
      hn::StoreU(Spread(column == 0 ? Candidates::kFarOff : 0), kFloats,
                 out.spheres[column] + count + lane);
    }
  }
  out.present.assign((count + kLanes - 1) / kLanes, kAllLanes);
  if (count > 0) out.present.back() = FirstLanes((count - 1) % kLanes + 1);
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(Narrow);

size_t Sources::PlaceOf(size_t candidate) const {
  const size_t source = std::ranges::upper_bound(starts, candidate) - starts.begin() - 1;
  LaneMask rest = lanes[source];
  for (size_t before = starts[source]; before < candidate; ++before) rest &= rest - 1;
  return size_t{blocks[source]} * kLanes + std::countr_zero(rest);
}

void NarrowCandidates(const Candidates& all, const BlockRanges& ranges,
                      const FilterCoefficients& coefficients, QuestionRun questions,
                      Candidates& out, Sources& sources) {
  HWY_DYNAMIC_DISPATCH(Narrow)(all, ranges, coefficients, questions, out, sources);
}

}  // namespace ambit::core
#endif
