// Runs a region's program on a block, in three-valued logic.
#if defined(AMBIT_REGION_JUDGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_REGION_JUDGE_INL_H
#undef AMBIT_REGION_JUDGE_INL_H
#else
#define AMBIT_REGION_JUDGE_INL_H
#endif

#include <bit>

#include "absl/functional/function_ref.h"
#include "core/region/selects.h"
#include "core/region/tests-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// What holds for every block of a search.
template <typename Dimensions>
struct Rules {
  Dimensions dimensions;
  const Step* steps;
  // Unless this is set, the verdict on single entities has no undecided lane.
  bool conservative;
  // A radius in a block may then only enclose a body.
  bool has_bodies;
  BlockLookups* lookups;
};

// What was found for the block above, of whose lanes this block is one.
struct Inherited {
  const Verdict* verdicts;  // By step.
  int lane;
};

// The entities of a block that have bodies.
struct BodyLanes {
  LaneMask lanes;
  absl::FunctionRef<Solid(int lane)> solid_at;
};

// Judges one block. A step that was decided for the block as a whole is not run again, so deep in
// the tree only the shapes whose boundaries are near cost anything.
template <Kernel kKernel, typename Dimensions, typename Block>
struct Judge {
  // Lanes outside `wanted` get an arbitrary verdict. Requires that the block above left the whole
  // program undecided.
  HWY_INLINE Verdict Run(LaneMask wanted) const { return Record(0, Evaluate(0, wanted)); }

  const Rules<Dimensions>& rules;
  const Block block;
  const uint32_t number;  // Of the node or leaf.
  const Inherited above;
  Verdict* const verdicts;                  // For ranges: where to leave each step's verdict.
  const BodyLanes* const bodies = nullptr;  // For entities.

 private:
  HWY_INLINE Verdict Record(uint32_t index, Verdict verdict) const {
    if constexpr (!Block::kSingle) verdicts[index] = verdict;
    return verdict;
  }

  HWY_INLINE Verdict Operand(uint32_t index, LaneMask wanted) const {
    const Verdict whole = above.verdicts[index];
    if ((whole.undecided() >> above.lane & 1) != 0) return Record(index, Evaluate(index, wanted));
    return Record(index, Verdict::Exactly((whole.sure >> above.lane & 1) * kAllLanes));
  }

  HWY_INLINE Verdict Evaluate(uint32_t index, LaneMask wanted) const {
    const Step& step = rules.steps[index];
    if (step.op < Op::kWaived) return Combine(index, wanted);
    if (step.op == Op::kAnyTag || step.op == Op::kAllTags) return JudgeTags(step, block);
    if (step.op == Op::kWaived || step.lookup != Lookup::kNothing) return LookUp(index, wanted);
    return TestShape(step, wanted);
  }

  HWY_INLINE Verdict TestShape(const Step& step, LaneMask wanted) const {
    if (rules.has_bodies && step.match != Match::kCenter) return TestBodies(step, wanted);
    return Test(step, wanted);
  }

  HWY_NOINLINE Verdict LookUp(uint32_t index, LaneMask wanted) const {
    const Step& step = rules.steps[index];
    if (step.op == Op::kWaived) return Verdict::Exactly(kAllLanes);
    const Verdict shape = step.op == Op::kOther ? Verdict{} : TestShape(step, wanted);
    if constexpr (Block::kSingle) {
      return rules.lookups->Members(index, number, block, wanted, shape);
    } else {
      return rules.lookups->Children(index, number, block, wanted, shape);
    }
  }

  // An "or" is run as "not (not a and not b)", and a "not" as an "or" without the outer one.
  HWY_NOINLINE Verdict Combine(uint32_t index, LaneMask wanted) const {
    const Step& step = rules.steps[index];
    Verdict all = Verdict::Exactly(kAllLanes);
    for (uint32_t operand = index + 1; operand < step.end && (wanted & all.maybe) != 0;
         operand = rules.steps[operand].end) {
      const Verdict verdict = Operand(operand, wanted & all.maybe);
      all = all & (step.op == Op::kAllOf ? verdict : ~verdict);
    }
    return step.op == Op::kAnyOf ? ~all : all;
  }

  HWY_INLINE Verdict Test(const Step& step, LaneMask wanted) const {
    const Verdict verdict = JudgeShape<kKernel>(rules.dimensions, step, block, wanted);
    if constexpr (Block::kSingle && kKernel != Kernel::kSquared) {
      if (!rules.conservative && (verdict.undecided() & wanted) != 0) {
        return JudgeShape<Kernel::kSquared>(rules.dimensions, step, block, wanted);
      }
    }
    return verdict;
  }

  // A body passes either test if its enclosing sphere is inside, and neither if that does not
  // touch.
  HWY_NOINLINE Verdict TestBodies(const Step& step, LaneMask wanted) const {
    const bool touches = step.match == Match::kTouches;
    const Verdict plain = Test(step, wanted);
    if constexpr (Block::kSingle) {
      const LaneMask doubtful = bodies->lanes & wanted & (touches ? plain.maybe : ~plain.sure);
      LaneMask selected = 0;
      for (LaneMask lanes = doubtful; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        selected |= LaneMask{Selects(step, bodies->solid_at(lane))} << lane;
      }
      return (plain & Verdict::Exactly(~doubtful)) | Verdict::Exactly(selected);
    } else {
      Step twin = step;
      twin.match = touches ? Match::kInside : Match::kTouches;
      const Verdict other = Test(twin, wanted);
      return touches ? Verdict{plain.maybe, other.sure & plain.maybe}
                     : Verdict{other.maybe | plain.sure, plain.sure};
    }
  }
};

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
