#include "core/distance/shortlist.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/distance/shortlist.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

// For a candidate (p, r) and a probe (q, R), the excess |p - q|^2 - (R + r)^2 is the dot product
//
//   (p, r, 1, |p|^2 - r^2) . (-2q, -2R, |q|^2 - R^2, 1)
//
// Each candidate's terms are divided by its own size, |p|^2 + r^2 plus the frame's. One margin then
// fits every candidate, and a huge one does not blur the rest.
HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

HWY_INLINE float Margin(int dimensions) { return static_cast<float>(dimensions + 8) * 0x1p-22F; }

// Added to every size, so that what underflows in float is far below the margin.
constexpr double kLeastSize = 1e-25;

template <typename Dimensions>
HWY_INLINE void Fill(Dimensions dimensions, const Shortlist::Source& source,
                     Shortlist::Columns& list) {
  const size_t count = list.count;
  const size_t stride = list.stride;
  const double* origin = list.frame.origin.data();
  const double radius_weight = source.ignore_radii ? 0 : 1;
  const uint32_t* indexes = list.indexes.data();
  float* HWY_RESTRICT terms = list.terms.data();
  float* radii = terms + dimensions * stride;
  for (int column = 0; column <= dimensions; ++column) {
    std::fill_n(terms + column * stride + count, kLanes, 0.0F);
  }
  for (size_t i = 0; i < count; ++i) {
    const size_t index = indexes[i];
    const double* sphere =
        source.blocks + index / kLanes * (dimensions + 1) * kLanes + index % kLanes;
    for (int axis = 0; axis < dimensions; ++axis) {
      terms[axis * stride + i] = static_cast<float>(sphere[axis * kLanes] - origin[axis]);
    }
    radii[i] = static_cast<float>(sphere[dimensions * kLanes] * radius_weight);
  }

  const auto one = hn::Set(kFloats, 1);
  const auto frame = hn::Set(kFloats, static_cast<float>(list.frame.size_squared + kLeastSize));
  for (size_t i = 0; i < count; i += hn::Lanes(kFloats)) {
    auto length_squared = hn::Zero(kFloats);
    for (int axis = 0; axis < dimensions; ++axis) {
      const auto p = hn::Load(kFloats, terms + axis * stride + i);
      length_squared = hn::MulAdd(p, p, length_squared);
    }
    const auto r = hn::Load(kFloats, radii + i);
    const auto real = hn::FirstN(kFloats, std::min<size_t>(count - i, kLanes));
    const auto scale = hn::IfThenElseZero(real, one / (hn::MulAdd(r, r, length_squared) + frame));
    for (int column = 0; column <= dimensions; ++column) {
      float* at = terms + column * stride + i;
      hn::Store(hn::Load(kFloats, at) * scale, kFloats, at);
    }
    const auto constant = hn::NegMulAdd(r, r, length_squared) * scale;
    hn::Store(scale, kFloats, radii + stride + i);
    hn::Store(hn::IfThenElse(real, constant, one), kFloats, radii + 2 * stride + i);
  }
}

// A probe's side of the dot product.
struct Factors {
  template <typename Dimensions>
  HWY_INLINE Factors(Dimensions dimensions, const Shortlist::Probe& probe, const double* origin) {
    double sum = -probe.radius * probe.radius;
    for (int axis = 0; axis < dimensions; ++axis) {
      const double q = probe.center[axis] - origin[axis];
      sum += q * q;
      by_column[axis] = static_cast<float>(-2 * q);
    }
    by_column[dimensions] = static_cast<float>(-2 * probe.radius);
    by_column[dimensions + 1] = static_cast<float>(sum);
  }

  std::array<float, kMaxDimensions + 2> by_column;
};

// Marks two probes at once, since loading the terms costs more than using them. Returns a bit for
// each probe that has a candidate too close to call.
template <bool kSkips, typename Dimensions>
HWY_INLINE int MarkTwo(Dimensions dimensions, const Shortlist::Columns& list,
                       const Shortlist::Probe& a, const Shortlist::Probe& b, uint64_t* marks) {
  const Factors factors_a(dimensions, a, list.frame.origin.data());
  const Factors factors_b(dimensions, b, list.frame.origin.data());
  const size_t count = list.count;
  const size_t stride = list.stride;
  const uint32_t* indexes = list.indexes.data();
  const float* terms = list.terms.data();
  const size_t words = list.words;
  auto closest_a = hn::Set(kFloats, 1);
  auto closest_b = closest_a;
  for (size_t word = 0; word < words; ++word) {
    uint64_t bits_a = 0;
    uint64_t bits_b = 0;
    const size_t end = std::min(count, (word + 1) * 64);
    for (size_t i = word * 64; i < end; i += hn::Lanes(kFloats)) {
      auto excess_a = hn::Load(kFloats, terms + (dimensions + 2) * stride + i);
      auto excess_b = excess_a;
      for (int column = 0; column < dimensions + 2; ++column) {
        const auto term = hn::Load(kFloats, terms + column * stride + i);
        excess_a = hn::MulAdd(term, hn::Set(kFloats, factors_a.by_column[column]), excess_a);
        excess_b = hn::MulAdd(term, hn::Set(kFloats, factors_b.by_column[column]), excess_b);
      }
      closest_a = hn::Min(closest_a, hn::Abs(excess_a));
      closest_b = hn::Min(closest_b, hn::Abs(excess_b));
      const auto touching = [&](auto excess, uint32_t skip) AMBIT_SIMD_LAMBDA {
        auto mask = hn::RebindMask(kUnsigneds, excess < hn::Zero(kFloats));
        if constexpr (kSkips) {
          mask = hn::AndNot(hn::Load(kUnsigneds, indexes + i) == hn::Set(kUnsigneds, skip), mask);
        }
        return uint64_t{BitsOf(kUnsigneds, mask)} << i % 64;
      };
      bits_a |= touching(excess_a, a.skip);
      bits_b |= touching(excess_b, b.skip);
    }
    marks[word] = bits_a;
    marks[words + word] = bits_b;
  }
  const auto margin = hn::Set(kFloats, Margin(dimensions));
  return int{!hn::AllTrue(kFloats, margin < closest_a)} |
         int{!hn::AllTrue(kFloats, margin < closest_b)} << 1;
}

// A sphere that holds all the probes.
template <typename Dimensions>
HWY_INLINE Shortlist::Probe Enclose(Dimensions dimensions,
                                    std::span<const Shortlist::Probe> probes) {
  Shortlist::Probe whole;
  for (int axis = 0; axis < dimensions; ++axis) {
    double lo = probes[0].center[axis];
    double hi = lo;
    for (const Shortlist::Probe& probe : probes) {
      lo = std::min(lo, probe.center[axis]);
      hi = std::max(hi, probe.center[axis]);
    }
    whole.center[axis] = (lo + hi) / 2;
  }
  double farthest = 0;
  double largest = 0;
  for (const Shortlist::Probe& probe : probes) {
    double sum = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      const double gap = probe.center[axis] - whole.center[axis];
      sum += gap * gap;
    }
    farthest = std::max(farthest, sum);
    largest = std::max(largest, probe.radius);
  }
  whole.radius = std::sqrt(farthest) + largest;
  return whole;
}

template <typename Dimensions>
HWY_INLINE void Narrow(Dimensions dimensions, const Shortlist::Columns& wide,
                       const Shortlist::Probe& whole, Shortlist::Columns& list) {
  // The enclosing sphere can be several times the frame's size, and its error with it.
  const auto margin = hn::Set(kFloats, 16 * Margin(dimensions));
  const Factors factors(dimensions, whole, wide.frame.origin.data());
  const size_t stride = wide.stride;
  const float* terms = wide.terms.data();
  // For each vector with something to keep, its start and which lanes.
  uint64_t* const kept = list.marks.data();
  uint64_t* kept_end = kept;
  for (size_t i = 0, count = wide.count; i < count; i += hn::Lanes(kFloats)) {
    auto excess = hn::Load(kFloats, terms + (dimensions + 2) * stride + i);
    for (int column = 0; column < dimensions + 2; ++column) {
      excess = hn::MulAdd(hn::Load(kFloats, terms + column * stride + i),
                          hn::Set(kFloats, factors.by_column[column]), excess);
    }
    const LaneMask lanes = BitsOf(kFloats, excess < margin);
    *kept_end = i << kLanes | lanes;
    kept_end += lanes != 0 ? 1 : 0;
  }

  const uint32_t* indexes = wide.indexes.data();
  uint32_t* HWY_RESTRICT out_indexes = list.indexes.data();
  float* HWY_RESTRICT out = list.terms.data();
  size_t count = 0;
  for (const uint64_t entry : std::span(kept, kept_end)) {
    const size_t i = entry >> kLanes;
    const auto order = SetLanes(entry & kAllLanes);
    hn::StoreU(hn::TableLookupLanes(hn::Load(kUnsigneds, indexes + i),
                                    hn::IndicesFromVec(kUnsigneds, order)),
               kUnsigneds, out_indexes + count);
    for (int column = 0; column < dimensions + 3; ++column) {
      hn::StoreU(hn::TableLookupLanes(hn::Load(kFloats, terms + column * stride + i),
                                      hn::IndicesFromVec(kFloats, order)),
                 kFloats, out + column * stride + count);
    }
    count += hwy::PopCount(entry & kAllLanes);
  }
  for (int column = 0; column < dimensions + 3; ++column) {
    hn::StoreU(hn::Set(kFloats, column == dimensions + 2 ? 1 : 0), kFloats,
               out + column * stride + count);
  }
  list.count = count;
}

}  // namespace

void FillShortlist(const Shortlist::Source& source, Shortlist::Columns& list) {
  WithDimensions(source.dimensions,
                 [&](auto dimensions) HWY_ATTR { Fill(dimensions, source, list); });
}

void NarrowShortlist(const Shortlist::Columns& wide, std::span<const Shortlist::Probe> probes,
                     Shortlist::Columns& list) {
  WithDimensions(wide.dimensions, [&](auto dimensions) HWY_ATTR {
    Narrow(dimensions, wide, Enclose(dimensions, probes), list);
  });
}

size_t MarkShortlist(Shortlist::Columns& list, std::span<const Shortlist::Probe> probes) {
  return WithDimensions(list.dimensions, [&](auto dimensions) HWY_ATTR {
    for (size_t i = 0; i < probes.size(); i += 2) {
      const Shortlist::Probe& a = probes[i];
      const Shortlist::Probe& b = probes[std::min(i + 1, probes.size() - 1)];
      uint64_t* marks = &list.marks[i * list.words];
      const int too_close = (a.skip & b.skip) == UINT32_MAX
                                ? MarkTwo<false>(dimensions, list, a, b, marks)
                                : MarkTwo<true>(dimensions, list, a, b, marks);
      if (too_close != 0) return i + (too_close == 2 ? 1 : 0);
    }
    return probes.size();
  });
}

// Writes the marked candidates' `labels` at `out`, and for each probe `first` plus the number so
// far at `ends`. Returns that number.
size_t CollectMarked(const Shortlist::Columns& list, const uint32_t* labels, uint32_t* out,
                     size_t first, size_t* ends) {
  constexpr int kStep = hn::MaxLanes(kUnsigneds);
  const size_t count = list.count;
  const size_t words = list.words;
  size_t written = 0;
  for (const uint64_t *marks = list.marks.begin(), *last = list.marks.end(); marks != last;
       marks += words) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(marks);
    for (size_t block = 0; block < count; block += kLanes, bytes += 2) {
      for (int lane = 0; lane < kLanes; lane += kStep) {
        const LaneMask hits = kStep == kLanes ? bytes[0] | bytes[1] << 8
                                              : bytes[lane / 8] >> lane % 8 & FirstLanes(kStep);
        hn::StoreU(hn::TableLookupLanes(hn::Load(kUnsigneds, labels + block + lane),
                                        hn::IndicesFromVec(kUnsigneds, SetLanes(hits))),
                   kUnsigneds, out + written);
        written += hwy::PopCount(hits);
      }
    }
    *ends++ = first + written;
  }
  return written;
}

void Widen(const uint32_t* HWY_RESTRICT low_halves, size_t count, uint64_t high_half,
           uint64_t* HWY_RESTRICT out) {
  for (size_t i = 0; i < count; ++i) out[i] = high_half | low_halves[i];
  // About as many will follow, and their memory can be fetched while they are being found.
  for (size_t i = count; i < 2 * count; i += 8) __builtin_prefetch(out + i, 1);
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(FillShortlist);
HWY_EXPORT(NarrowShortlist);
HWY_EXPORT(MarkShortlist);
HWY_EXPORT(CollectMarked);
HWY_EXPORT(Widen);

void Shortlist::Fill(const Source& source, std::span<const uint32_t> indexes, const Frame& frame) {
  MakeRoom(source.dimensions, frame, indexes.size());
  std::ranges::copy(indexes, columns_.indexes.data());
  HWY_DYNAMIC_DISPATCH(FillShortlist)(source, columns_);
}

void Shortlist::Narrow(const Shortlist& wide, std::span<const Probe> probes) {
  MakeRoom(wide.columns_.dimensions, wide.columns_.frame, wide.size());
  columns_.marks.resize(columns_.stride);
  HWY_DYNAMIC_DISPATCH(NarrowShortlist)(wide.columns_, probes, columns_);
}

void Shortlist::MakeRoom(int dimensions, const Frame& frame, size_t count) {
  columns_.dimensions = dimensions;
  columns_.frame = frame;
  columns_.count = count;
  // A whole vector may be written after the last candidate.
  columns_.stride = (count / kLanes + 2) * kLanes;
  columns_.indexes.resize(columns_.stride);
  columns_.terms.resize((dimensions + 3) * columns_.stride);
}

size_t Shortlist::Mark(std::span<const Probe> probes) {
  columns_.words = std::max<size_t>(1, (size() + 63) / 64);
  columns_.marks.resize((probes.size() + 1) * columns_.words);
  const size_t marked = HWY_DYNAMIC_DISPATCH(MarkShortlist)(columns_, probes);
  columns_.marks.resize(marked * columns_.words);
  return marked;
}

void Shortlist::CollectIndexes(Buffer<uint32_t>& out, Buffer<size_t>& ends) const {
  Collect(columns_.indexes.data(), out.size(), out, ends);
}

void Shortlist::CollectLabels(const uint64_t* labels, Buffer<uint64_t>& out, Buffer<size_t>& ends) {
  low_halves_.resize(columns_.stride);
  uint64_t any = 0;
  uint64_t all = ~uint64_t{0};
  const uint32_t* indexes = columns_.indexes.data();
  uint32_t* low_halves = low_halves_.data();
  for (size_t i = 0, count = size(); i < count; ++i) {
    const uint64_t label = labels[indexes[i]];
    any |= label;
    all &= label;
    low_halves[i] = static_cast<uint32_t>(label);
  }

  // Labels usually differ only in their low halves, which can then be packed in place of indexes.
  const bool narrow = (any ^ all) >> 32 == 0;
  packed_.clear();
  Collect(narrow ? low_halves : indexes, out.size(), packed_, ends);
  const size_t count = packed_.size();
  uint64_t* wide = out.Room(2 * count);
  if (narrow) {
    HWY_DYNAMIC_DISPATCH(Widen)(packed_.data(), count, any >> 32 << 32, wide);
  } else {
    std::ranges::transform(packed_, wide, [labels](uint32_t index) { return labels[index]; });
  }
  out.EndAt(wide + count);
}

void Shortlist::Collect(const uint32_t* values, size_t first, Buffer<uint32_t>& out,
                        Buffer<size_t>& ends) const {
  const size_t probes = columns_.marks.size() / columns_.words;
  uint32_t* room = out.Room(probes * size() + kLanes);
  size_t* end = ends.Room(probes);
  out.EndAt(room + HWY_DYNAMIC_DISPATCH(CollectMarked)(columns_, values, room, first, end));
  ends.EndAt(end + probes);
}

}  // namespace ambit::core
#endif
