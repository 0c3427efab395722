#include "core/float_filter/collect.h"

#include <span>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/float_filter/collect.cc"
#include "hwy/foreach_target.h"

#include "core/float_filter/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// Answers are written to memory that has long left the cache.
HWY_INLINE void PrefetchAfter(const uint32_t* out) { __builtin_prefetch(out + 512, 1); }

}  // namespace

// CollectVisits() and CollectAll() read a mark ahead of its turn, and so one too many.

// Sets the total before each visit, and after the last.
void CollectVisits(std::span<const uint32_t> blocks, const uint16_t* marks, const uint32_t* names,
                   uint32_t* first, uint32_t* totals) {
  uint32_t* out = first;
  LaneMask next = *marks;
  for (const size_t block : blocks) {
    *totals++ = out - first;
    PrefetchAfter(out);
    out = StoreLanes(names + block * kLanes, std::exchange(next, *++marks), out);
  }
  *totals = out - first;
}

void CollectAll(size_t blocks, const uint16_t* marks, const uint32_t* names, uint32_t* first,
                std::span<size_t> ends) {
  uint32_t* out = first;
  LaneMask next = *marks;
  for (size_t& end : ends) {
    for (const uint32_t* own = names; own != names + blocks * kLanes; own += kLanes) {
      PrefetchAfter(out);
      out = StoreLanes(own, std::exchange(next, *++marks), out);
    }
    end = out - first;
  }
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(CollectVisits);
HWY_EXPORT(CollectAll);

void CollectNames(const Filtering& filtering, const Visits* visits, Marks& marks,
                  Buffer<uint32_t>& names, size_t* ends) {
  const uint32_t* const own = filtering.candidates.words[Candidates::kName];
  const size_t questions = filtering.questions.count;
  uint32_t* const out = names.Room((marks.passing.size() + 1) * kLanes);
  if (visits == nullptr) {
    const auto collect = HWY_DYNAMIC_DISPATCH(CollectAll);
    collect(filtering.candidates.blocks(), marks.passing.data(), own, out, {ends, questions});
  } else {
    marks.totals.resize(marks.passing.size() + 1);
    const auto collect = HWY_DYNAMIC_DISPATCH(CollectVisits);
    collect(visits->blocks, marks.passing.data(), own, out, marks.totals.data());
    for (size_t i = 0; i < questions; ++i) ends[i] = marks.totals[visits->ends[i]];
  }
  names.EndAt(out + ends[questions - 1]);
}

}  // namespace ambit::core
#endif
