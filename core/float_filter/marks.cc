#include "core/float_filter/marks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/float_filter/marks.cc"
#include "hwy/foreach_target.h"

#include "core/float_filter/excess-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

constexpr size_t kBlockVectors = kLanes / kFloatStep;
// How many visits are marked before they are checked for doubts, and if need be gone over again.
constexpr size_t kVisitsPerDoubt = 32;

// Marks a block by its excesses less their margins. Those that are negative may pass, and surely do
// if they are below twice the margin.
class Marker {
 public:
  HWY_INLINE Marker(float margin, Marks& marks)
      : sure_(hn::BitCast(kInts, Spread(-2 * margin))),
        passing_(marks.passing.data()),
        marks_(marks) {}

  // `excess_at(vector)` gives one vector of the block's.
  template <typename ExcessAt>
  HWY_INLINE void Mark(size_t visit, LaneMask present, ExcessAt excess_at) {
    for (size_t vector = 0; vector < kBlockVectors; ++vector) {
      const Floats excess = excess_at(vector);
      // Of negative floats, the nearest to 0 is the least when read as an integer.
      nearest_ = hn::Min(nearest_, hn::BitCast(kInts, excess));
      const LaneMask lanes = SignsOf(excess) & present >> vector * kFloatStep;
      if constexpr (kFloatStep == 8) {
        static_assert(std::endian::native == std::endian::little);
        reinterpret_cast<uint8_t*>(passing_ + visit)[vector] = lanes;
      } else {
        passing_[visit] = (vector == 0 ? 0 : passing_[visit]) | lanes << vector * kFloatStep;
      }
    }
  }

  // Whether any that was marked since the last call may be in doubt.
  HWY_INLINE bool TakeDoubt() {
    return HWY_UNLIKELY(
        !hn::AllTrue(kInts, sure_ < std::exchange(nearest_, hn::Set(kInts, INT32_MAX))));
  }

  template <typename ExcessAt>
  HWY_INLINE void NoteDoubts(size_t visit, size_t asker, size_t block, ExcessAt excess_at) const {
    LaneMask doubts = passing_[visit];
    for (size_t vector = 0; vector < kBlockVectors; ++vector) {
      doubts &=
          ~(BitsOf(kInts, sure_ < hn::BitCast(kInts, excess_at(vector))) << vector * kFloatStep);
    }
    if (doubts != 0) marks_.Note(visit, asker, block, doubts);
  }

 private:
  const Ints sure_;
  Ints nearest_ = hn::Set(kInts, INT32_MAX);
  uint16_t* const passing_;
  Marks& marks_;
};

// For a float filter of one sphere, and candidates with one margin. The lanes that have no
// candidate fail by themselves.
template <typename Dimensions, bool kRadii>
class SphereMarker {
 public:
  HWY_INLINE SphereMarker(Dimensions dimensions, const Filtering& filtering, float size)
      : dimensions_(dimensions),
        margin_(MarginFor(dimensions) * size),
        weight_(filtering.coefficients.steps[0].weight),
        factors_(filtering.coefficients.factors.data()),
        spheres_(filtering.candidates.spheres[0]),
        stride_(filtering.candidates.spheres.stride()) {
    const auto first =
        static_cast<uint32_t>(filtering.questions.first - filtering.coefficients.questions.first);
    for (uint32_t i = 0; i < kLanes; ++i)
      places_[i] = filtering.coefficients.PlaceOfFactors(first + i);
  }

  HWY_INLINE void MarkVisits(const Visits& visits, Marks& marks) const {
    Marker marker(margin_, marks);
    const uint32_t* const blocks = visits.blocks.data();
    const uint32_t* const askers = visits.askers.data();
    const auto each = [&](size_t begin, size_t end, auto take) AMBIT_SIMD_LAMBDA {
      for (size_t visit = begin; visit < end; ++visit) {
        Block block;
        Load(blocks[visit], block);
        take(visit, ExcessOf(askers[visit], block));
      }
    };
    for (size_t begin = 0, count = visits.blocks.size(); begin < count; begin += kVisitsPerDoubt) {
      const size_t end = std::min(begin + kVisitsPerDoubt, count);
      each(begin, end, [&](size_t visit, auto excess_at) AMBIT_SIMD_LAMBDA {
        marker.Mark(visit, kAllLanes, excess_at);
      });
      if (!marker.TakeDoubt()) continue;
      each(begin, end, [&](size_t visit, auto excess_at) AMBIT_SIMD_LAMBDA {
        marker.NoteDoubts(visit, askers[visit], blocks[visit], excess_at);
      });
    }
  }

  // Each block is loaded once, for all the questions.
  HWY_INLINE void MarkAll(size_t questions, size_t blocks, Marks& marks) const {
    Marker marker(margin_, marks);
    for (size_t index = 0; index < blocks; ++index) {
      Block block;
      Load(index, block);
      for (size_t asker = 0; asker < questions; ++asker) {
        marker.Mark(asker * blocks + index, kAllLanes, ExcessOf(asker, block));
      }
      if (!marker.TakeDoubt()) continue;
      Load(index, block);
      for (size_t asker = 0; asker < questions; ++asker) {
        marker.NoteDoubts(asker * blocks + index, asker, index, ExcessOf(asker, block));
      }
    }
  }

 private:
  using Block = Balls<Dimensions, kRadii>[kBlockVectors];

  HWY_INLINE void Load(size_t index, Block& block) const {
    for (size_t vector = 0; vector < kBlockVectors; ++vector) {
      block[vector].Load(dimensions_, spheres_ + index * kLanes + vector * kFloatStep, stride_);
      block[vector].length = block[vector].length - Spread(margin_);
    }
  }

  HWY_INLINE auto ExcessOf(size_t asker, const Block& block) const {
    FloatSphere<Dimensions, kRadii> sphere;
    sphere.Load(dimensions_, factors_ + places_[asker], weight_);
    return [&block, sphere, dimensions = dimensions_](size_t vector) AMBIT_SIMD_LAMBDA {
      return sphere.Sum(dimensions, block[vector]) + sphere.constant;
    };
  }

  const Dimensions dimensions_;
  const float margin_;
  const float weight_;
  const float* const factors_;
  const float* const spheres_;
  const size_t stride_;
  std::array<uint32_t, kLanes> places_;  // Of each question's factors.
};

// Marks one question's visits by the excesses that have been found for them. Each candidate can
// have its own margin, so that a huge one does not blur the rest.
HWY_INLINE void MarkByExcess(const Candidates& candidates, size_t asker,
                             std::span<const uint32_t> blocks, size_t first_visit, Marks& marks) {
  const float margin = MarginFor(candidates.dimensions);
  const float* const excess = marks.excess[0];
  const float* const inverses =
      candidates.spheres[candidates.dimensions + Candidates::kInverseOfSize];
  const size_t sized = candidates.size_mask;
  const auto excess_of = [&](size_t i) AMBIT_SIMD_LAMBDA {
    const float* const own = excess + i * kLanes;
    const float* const inverse = inverses + (size_t{blocks[i]} * kLanes & sized);
    return [=](size_t vector) AMBIT_SIMD_LAMBDA {
      return hn::MulAdd(ReadEach(own + vector * kFloatStep),
                        ReadEach(inverse + vector * kFloatStep), Spread(-margin));
    };
  };
  const LaneMask* const present = candidates.present.data();
  Marker marker(margin, marks);
  for (size_t i = 0; i < blocks.size(); ++i)
    marker.Mark(first_visit + i, present[blocks[i]], excess_of(i));
  if (!marker.TakeDoubt()) return;
  for (size_t i = 0; i < blocks.size(); ++i)
    marker.NoteDoubts(first_visit + i, asker, blocks[i], excess_of(i));
}

}  // namespace

void MarkBySphere(const Filtering& filtering, float size, const Visits* visits, Marks& marks) {
  WithLayout(filtering.candidates.dimensions, filtering.candidates.has_radii,
             [&]<typename Dimensions, bool kRadii>(Dimensions dimensions,
                                                   std::bool_constant<kRadii>) HWY_ATTR {
               const SphereMarker<Dimensions, kRadii> marker(dimensions, filtering, size);
               if (visits != nullptr) return marker.MarkVisits(*visits, marks);
               marker.MarkAll(filtering.questions.count, filtering.candidates.blocks(), marks);
             });
}

void MarkByFloatFilter(const Filtering& filtering, const Visits* visits, Marks& marks) {
  const Candidates& candidates = filtering.candidates;
  marks.excess.Reset(filtering.coefficients.clauses.size(), candidates.blocks() * kLanes);
  if (visits == nullptr) {
    marks.every_block.resize(candidates.blocks());
    std::iota(marks.every_block.begin(), marks.every_block.end(), 0);
  }
  const auto mark = [&]<typename Dimensions, bool kRadii>(Dimensions dimensions,
                                                          std::bool_constant<kRadii>) HWY_ATTR {
    for (size_t asker = 0, first = 0; asker < filtering.questions.count; ++asker) {
      const std::span<const uint32_t> blocks =
          visits == nullptr ? std::span<const uint32_t>(marks.every_block)
                            : std::span(visits->blocks).subspan(first, visits->ends[asker] - first);
      const ExcessFinder<Dimensions, kRadii> finder{dimensions,
                                                    filtering.float_filter,
                                                    filtering.coefficients,
                                                    candidates,
                                                    filtering.questions.first + asker,
                                                    blocks,
                                                    marks.excess};
      finder.AllOf(0);
      MarkByExcess(candidates, asker, blocks, first, marks);
      first += blocks.size();
    }
  };
  WithLayout(candidates.dimensions, candidates.has_radii, mark);
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(MarkBySphere);
HWY_EXPORT(MarkByFloatFilter);

void Marks::Note(uint32_t visit, uint32_t asker, uint32_t block, LaneMask lanes) {
  doubts.push_back({visit, asker, block, lanes});
}

void MarkCandidates(const Filtering& filtering, const Visits* visits, Marks& marks) {
  const size_t count = visits != nullptr
                           ? visits->blocks.size()
                           : filtering.questions.count * filtering.candidates.blocks();
  marks.passing.clear();
  marks.passing.Room(count + 1)[count] = 0;
  marks.passing.resize(count);
  marks.doubts.clear();
  if (filtering.common_size) {
    return HWY_DYNAMIC_DISPATCH(MarkBySphere)(filtering, *filtering.common_size, visits, marks);
  }
  HWY_DYNAMIC_DISPATCH(MarkByFloatFilter)(filtering, visits, marks);
}

}  // namespace ambit::core
#endif
