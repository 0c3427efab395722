#include "core/distance/shortlist_kernels.h"

#include <algorithm>

#include "core/base/dimensions.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/distance/shortlist_kernels.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

using Floats = hn::Vec<decltype(kFloats)>;
constexpr size_t kStep = hn::MaxLanes(kFloats);
constexpr size_t kMarkBits = 32;

// A probe's terms, but for the last, which is 1.
using Factors = std::array<float, kMaxDimensions + 2>;

HWY_INLINE Floats Spread(float value) { return hn::Set(kFloats, value); }

HWY_INLINE Floats Margin(int dimensions) {
  return Spread(static_cast<float>(dimensions + 8) * 0x1p-22F);
}

// Follows the last sphere with a vector of terms that touch nothing.
HWY_INLINE void Pad(TermColumns& spheres) {
  const int last = spheres.dimensions + 2;
  for (int term = 0; term <= last; ++term) {
    hn::StoreU(Spread(term == last ? 1 : 0), kFloats, spheres.column(term) + spheres.count);
  }
}

// The dot product of a candidate's terms and a probe's.
template <bool kOneRadius, typename Dimensions, typename Candidate, typename Probe>
HWY_INLINE Floats Excess(Dimensions dimensions, Candidate candidate, Probe probe) {
  Floats excess = candidate(dimensions + (kOneRadius ? 3 : 2));
  for (int term = 0; term < dimensions + 2; ++term) {
    if (!kOneRadius || term != dimensions)
      excess = hn::MulAdd(candidate(term), probe(term), excess);
  }
  return excess;
}

// Packs some lanes of one aligned vector of `values` at `out`, and overwrites the rest of a vector.
HWY_INLINE void StoreLanes(const uint32_t* values, LaneMask lanes, uint32_t* out) {
  const auto order = hn::IndicesFromVec(kUnsigneds, SetLanes(lanes));
  hn::StoreU(hn::TableLookupLanes(hn::Load(kUnsigneds, values), order), kUnsigneds, out);
}

// For each vector of spheres, gives `finish` the place of the term after the radius, and the sum
// and the difference of |centre|^2 and radius^2. It returns what to multiply centres and radii by.
template <typename Dimensions, typename Finish>
HWY_INLINE void Scale(Dimensions dimensions, TermColumns& spheres, Finish finish) {
  Pad(spheres);
  float* values = spheres.column(0);
  for (size_t i = 0, count = spheres.count, stride = spheres.stride; i < count; i += kStep) {
    Floats length_squared = Spread(0);
    for (int axis = 0; axis < dimensions; ++axis) {
      const Floats value = hn::Load(kFloats, values + axis * stride + i);
      length_squared = hn::MulAdd(value, value, length_squared);
    }
    const Floats radius = hn::Load(kFloats, values + dimensions * stride + i);
    const Floats factor =
        finish(values + (dimensions + 1) * stride + i, hn::MulAdd(radius, radius, length_squared),
               hn::NegMulAdd(radius, radius, length_squared));
    for (int term = 0; term <= dimensions; ++term) {
      float* at = values + term * stride + i;
      hn::Store(hn::Load(kFloats, at) * factor, kFloats, at);
    }
  }
  Pad(spheres);
}

// The terms of a sphere that holds up to 16 probes.
template <typename Dimensions>
HWY_INLINE Factors Enclose(Dimensions dimensions, const TermColumns& probes, size_t first,
                           size_t count) {
  // Lanes past the last probe repeat the first.
  const auto term_at = [&](int term, size_t lane) AMBIT_SIMD_LAMBDA {
    const float* values = probes.column(term) + first;
    return hn::IfThenElse(hn::Iota(kFloats, lane) < Spread(count),
                          hn::LoadU(kFloats, values + lane), Spread(values[0]));
  };
  const auto least = [](auto value_at) AMBIT_SIMD_LAMBDA {
    Floats result = value_at(0);
    for (size_t lane = kStep; lane < kLanes; lane += kStep)
      result = hn::Min(result, value_at(lane));
    return hn::GetLane(hn::MinOfLanes(kFloats, result));
  };

  Factors whole;
  float length_squared = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    const float lo = least([&](size_t lane) AMBIT_SIMD_LAMBDA { return term_at(axis, lane); });
    const float hi =
        -least([&](size_t lane) AMBIT_SIMD_LAMBDA { return hn::Neg(term_at(axis, lane)); });
    whole[axis] = (lo + hi) / 2;
    length_squared += whole[axis] * whole[axis];
  }
  whole[dimensions] = least([&](size_t lane) AMBIT_SIMD_LAMBDA {
    Floats sum = Spread(0);
    for (int axis = 0; axis < dimensions; ++axis) {
      const Floats gap = term_at(axis, lane) - Spread(whole[axis]);
      sum = hn::MulAdd(gap, gap, sum);
    }
    return term_at(dimensions, lane) - hn::Sqrt(sum);
  });
  whole[dimensions + 1] = (length_squared - whole[dimensions] * whole[dimensions]) / 4;
  return whole;
}

template <typename Dimensions>
HWY_INLINE void Select(Dimensions dimensions, const TermColumns& candidates, const Factors& whole,
                       uint32_t* HWY_RESTRICT kept, Selection& near) {
  // The enclosing sphere can be several times the frame's size, and its error with it.
  const Floats margin = Spread(32) * Margin(dimensions);
  const size_t total = candidates.count;
  const size_t stride = candidates.stride;
  const float* terms = candidates.column(0);
  for (size_t i = 0; i < total; i += kStep) {
    const auto excess = Excess<false>(
        dimensions,
        [&](int term) AMBIT_SIMD_LAMBDA { return hn::Load(kFloats, terms + term * stride + i); },
        [&](int term) AMBIT_SIMD_LAMBDA { return Spread(whole[term]); });
    kept[i / kStep] = BitsOf(kFloats, excess < margin);
  }

  const uint32_t* names = candidates.names.data();
  near.positions.clear();
  near.names.clear();
  uint32_t* HWY_RESTRICT near_positions = near.positions.Room(stride);
  uint32_t* HWY_RESTRICT near_names = near.names.Room(stride);
  size_t count = 0;
  for (size_t i = 0; i < total; i += kStep) {
    const LaneMask lanes = kept[i / kStep];
    hn::StoreU(SetLanes(lanes) + hn::Set(kUnsigneds, i), kUnsigneds, near_positions + count);
    StoreLanes(names + i, lanes, near_names + count);
    count += hwy::PopCount(lanes);
  }
  near.positions.resize(count);
  near.names.resize(count);
}

// Marks `kVectors` vectors of probes. With a probe in each lane the marks build up in vectors, and
// the loop never waits for a mask to reach an ordinary register.
template <size_t kVectors, bool kSkips, bool kOneRadius, typename Dimensions>
HWY_INLINE LaneMask Mark(Dimensions dimensions, const TermColumns& candidates,
                         const Selection& selection, const TermColumns& probes, size_t first,
                         uint32_t* HWY_RESTRICT marks) {
  const size_t count = selection.positions.size();
  const uint32_t* positions = selection.positions.data();
  const uint32_t* names = selection.names.data();
  const float* terms = candidates.column(0);
  const size_t stride = candidates.stride;
  Floats factors[kVectors][kMaxDimensions + 2];
  Floats closest[kVectors];
  hn::Vec<decltype(kUnsigneds)> skips[kVectors];
  for (size_t v = 0; v < kVectors; ++v) {
    for (int term = 0; term < dimensions + 2; ++term) {
      factors[v][term] = hn::LoadU(kFloats, probes.column(term) + first + v * kStep);
    }
    closest[v] = Spread(1);
    skips[v] = hn::LoadU(kUnsigneds, &probes.names[first + v * kStep]);
  }

  for (size_t begin = 0; begin < count; begin += kMarkBits, marks += kLanes) {
    hn::Vec<decltype(kUnsigneds)> bits[kVectors];
    for (size_t v = 0; v < kVectors; ++v) bits[v] = hn::Zero(kUnsigneds);
    // From the last down, since each bit is shifted in at the low end.
    for (size_t i = std::min(count, begin + kMarkBits); i-- > begin;) {
      const float* own = terms + positions[i];
      for (size_t v = 0; v < kVectors; ++v) {
        const Floats excess = Excess<kOneRadius>(
            dimensions, [&](int term) AMBIT_SIMD_LAMBDA { return Spread(own[term * stride]); },
            [&](int term) AMBIT_SIMD_LAMBDA { return factors[v][term]; });
        closest[v] = hn::Min(closest[v], hn::Abs(excess));
        auto touches = hn::ShiftRight<31>(hn::BitCast(kUnsigneds, excess));
        if constexpr (kSkips)
          touches = hn::IfThenZeroElse(hn::Set(kUnsigneds, names[i]) == skips[v], touches);
        bits[v] = bits[v] + bits[v] + touches;
      }
    }
    for (size_t v = 0; v < kVectors; ++v) hn::Store(bits[v], kUnsigneds, marks + v * kStep);
  }

  LaneMask too_close = 0;
  for (size_t v = 0; v < kVectors; ++v)
    too_close |= BitsOf(kFloats, closest[v] <= Margin(dimensions)) << v * kStep;
  return too_close;
}

}  // namespace

void MakeTermsLanes(float size, TermColumns& candidates, TermColumns& probes) {
  WithDimensions(candidates.dimensions, [&](auto dimensions) HWY_ATTR {
    const size_t stride = candidates.stride;
    Scale(dimensions, candidates, [&](float* at, Floats sum, Floats difference) AMBIT_SIMD_LAMBDA {
      const Floats scale = Spread(1) / (sum + Spread(size));
      hn::Store(scale, kFloats, at);
      hn::Store(difference * scale, kFloats, at + stride);
      return scale;
    });
    Scale(dimensions, probes, [](float* at, Floats /*sum*/, Floats difference) AMBIT_SIMD_LAMBDA {
      hn::Store(difference, kFloats, at);
      return Spread(-2);
    });
    const Floats radius_factor = Spread(probes.column(dimensions)[0]);
    float* radii = candidates.column(dimensions);
    for (size_t i = 0; probes.one_radius && i < candidates.count; i += kStep) {
      const Floats last = hn::Load(kFloats, radii + 2 * stride + i);
      hn::Store(hn::MulAdd(hn::Load(kFloats, radii + i), radius_factor, last), kFloats,
                radii + 3 * stride + i);
    }
  });
}

void SelectNearLanes(const TermColumns& candidates, const TermColumns& probes, size_t first,
                     size_t count, uint32_t* scratch, Selection& near) {
  WithDimensions(candidates.dimensions, [&](auto dimensions) HWY_ATTR {
    Select(dimensions, candidates, Enclose(dimensions, probes, first, count), scratch, near);
  });
}

LaneMask MarkLanes(const TermColumns& candidates, const Selection& selection,
                   const TermColumns& probes, size_t first, size_t count, bool skips,
                   Buffer<uint32_t>& marks) {
  marks.resize((selection.names.size() / kMarkBits + 1) * kLanes);
  return WithDimensions(candidates.dimensions, [&](auto dimensions) HWY_ATTR {
    const auto mark = [&]<size_t kVectors>(size_t lane) AMBIT_SIMD_LAMBDA {
      uint32_t* out = marks.data() + lane;
      const auto run = [&]<bool kSkips, bool kOneRadius>() AMBIT_SIMD_LAMBDA {
        return Mark<kVectors, kSkips, kOneRadius>(dimensions, candidates, selection, probes,
                                                  first + lane, out);
      };
      if (!probes.one_radius) return run.template operator()<true, false>();
      return skips ? run.template operator()<true, true>() : run.template operator()<false, true>();
    };
    LaneMask too_close = 0;
    size_t lane = 0;
    if constexpr (kStep < kLanes) {
      for (; lane + kStep < count; lane += 2 * kStep)
        too_close |= mark.template operator()<2>(lane) << lane;
    }
    if (lane < count) too_close |= mark.template operator()<1>(lane) << lane;
    return too_close & FirstLanes(count);
  });
}

size_t CollectLanes(const Selection& selection, const uint32_t* marks, size_t probes, uint32_t* out,
                    size_t first, size_t* ends) {
  const size_t count = selection.names.size();
  const uint32_t* names = selection.names.data();
  size_t written = 0;
  for (size_t probe = 0; probe < probes; ++probe) {
    const uint32_t* word = marks + probe;
    size_t begin = 0;
    const auto collect = [&](size_t end) AMBIT_SIMD_LAMBDA {
      uint32_t bits = *word;
      for (size_t i = 0; i < end; i += kStep, bits >>= kStep) {
        StoreLanes(names + begin + i, bits & FirstLanes(kStep), out + written);
        written += hwy::PopCount(bits & FirstLanes(kStep));
      }
    };
    for (; begin + kMarkBits <= count; begin += kMarkBits, word += kLanes) collect(kMarkBits);
    if (begin < count) collect(count - begin);
    ends[probe] = first + written;
  }
  return written;
}

void WidenLanes(std::span<const uint32_t> names, uint64_t high_half, uint64_t* HWY_RESTRICT out) {
  for (size_t i = 0; i < names.size(); ++i) out[i] = high_half | names[i];
  // About as many will follow, and their memory can be fetched while they are being found.
  for (size_t i = names.size(); i < 2 * names.size(); i += 8) __builtin_prefetch(out + i, 1);
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(MakeTermsLanes);
HWY_EXPORT(SelectNearLanes);
HWY_EXPORT(MarkLanes);
HWY_EXPORT(CollectLanes);
HWY_EXPORT(WidenLanes);

void MakeTerms(float size, TermColumns& candidates, TermColumns& probes) {
  HWY_DYNAMIC_DISPATCH(MakeTermsLanes)(size, candidates, probes);
}

void SelectNear(const TermColumns& candidates, const TermColumns& probes, size_t first,
                size_t count, Buffer<uint32_t>& scratch, Selection& near) {
  scratch.resize(candidates.count);
  HWY_DYNAMIC_DISPATCH(SelectNearLanes)(candidates, probes, first, count, scratch.data(), near);
}

LaneMask MarkTouching(const TermColumns& candidates, const Selection& selection,
                      const TermColumns& probes, size_t first, size_t count, bool skips,
                      Buffer<uint32_t>& marks) {
  return HWY_DYNAMIC_DISPATCH(MarkLanes)(candidates, selection, probes, first, count, skips, marks);
}

size_t CollectMarked(const Selection& selection, const uint32_t* marks, size_t probes,
                     uint32_t* out, size_t first, size_t* ends) {
  return HWY_DYNAMIC_DISPATCH(CollectLanes)(selection, marks, probes, out, first, ends);
}

void WidenNames(std::span<const uint32_t> names, uint64_t high_half, uint64_t* out) {
  HWY_DYNAMIC_DISPATCH(WidenLanes)(names, high_half, out);
}

}  // namespace ambit::core
#endif
