// Runs a region's program on a block, in three-valued logic.
#if defined(AMBIT_REGION_JUDGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_REGION_JUDGE_INL_H
#undef AMBIT_REGION_JUDGE_INL_H
#else
#define AMBIT_REGION_JUDGE_INL_H
#endif

#include "core/region/tests-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// What was found for the block above, of whose lanes this block is one.
struct Inherited {
  const Verdict* verdicts;  // By step.
  int lane;
};

// Judges one block. A step that was decided for the block as a whole is not run again, so deep in
// the tree only the shapes whose boundaries are near cost anything.
template <Kernel kKernel, typename Dimensions, typename Block>
class Judge {
 public:
  // Leaves each step's verdict in `verdicts`, for the blocks below. Unless `conservative`, the
  // verdict on single entities has no undecided lane.
  Judge(Dimensions dimensions, const Step* steps, bool conservative, const Block& block,
        Inherited above, Verdict* verdicts)
      : dimensions_(dimensions),
        conservative_(conservative),
        steps_(steps),
        block_(block),
        above_(above),
        verdicts_(verdicts) {}

  // Lanes outside `wanted` get an arbitrary verdict. Requires that the block above left the whole
  // program undecided.
  HWY_INLINE Verdict Run(LaneMask wanted) const { return Record(0, Evaluate(0, wanted)); }

 private:
  HWY_INLINE Verdict Record(uint32_t index, Verdict verdict) const {
    if constexpr (!Block::kSingle) verdicts_[index] = verdict;
    return verdict;
  }

  HWY_INLINE Verdict Operand(uint32_t index, LaneMask wanted) const {
    const Verdict above = above_.verdicts[index];
    if ((above.undecided() >> above_.lane & 1) != 0) return Record(index, Evaluate(index, wanted));
    return Record(index, Verdict::Exactly((above.sure >> above_.lane & 1) * kAllLanes));
  }

  HWY_INLINE Verdict Evaluate(uint32_t index, LaneMask wanted) const {
    const Step& step = steps_[index];
    if (step.op < Op::kSphere) return Combine(index, wanted);
    const Verdict verdict = Test<kKernel>(step);
    if constexpr (Block::kSingle && kKernel != Kernel::kSquared) {
      if (!conservative_ && (verdict.undecided() & wanted) != 0)
        return Test<Kernel::kSquared>(step);
    }
    return verdict;
  }

  template <Kernel kBy>
  HWY_INLINE Verdict Test(const Step& step) const {
    if (step.op == Op::kSphere) return JudgeSphere<kBy>(dimensions_, step, block_);
    if (step.op == Op::kBox) return JudgeBox<kBy>(dimensions_, step, block_);
    return JudgeTags(step, block_);
  }

  // An "or" is run as "not (not a and not b)", and a "not" as an "or" without the outer one.
  HWY_NOINLINE Verdict Combine(uint32_t index, LaneMask wanted) const {
    const Step& step = steps_[index];
    Verdict all = Verdict::Exactly(kAllLanes);
    for (uint32_t operand = index + 1; operand < step.end && (wanted & all.maybe) != 0;
         operand = steps_[operand].end) {
      const Verdict verdict = Operand(operand, wanted & all.maybe);
      all = all & (step.op == Op::kAllOf ? verdict : ~verdict);
    }
    return step.op == Op::kAnyOf ? ~all : all;
  }

  const Dimensions dimensions_;
  const bool conservative_;
  const Step* const steps_;
  const Block block_;
  const Inherited above_;
  Verdict* const verdicts_;
};

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
