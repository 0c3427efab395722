#include "core/query/filters/region_filter.h"

#include "core/query/search/search.h"

namespace ambit::core {
namespace {

bool SelectsAll(std::span<const Step> steps, uint32_t step) {
  if (steps[step].op != Op::kAllOf) return steps[step].op == Op::kWaived;
  for (uint32_t operand = step + 1; operand < steps[step].end; operand = steps[operand].end) {
    if (!SelectsAll(steps, operand)) return false;
  }
  return true;
}

}  // namespace

void RegionFilter::Start(const Scene& scene, const Region& region, SharedSets& sets, Kernel kernel,
                         StopToken* stop, LineMemory* lines) {
  scene_ = &scene;
  region_ = &region;
  sets_ = &sets;
  kernel_ = kernel;
  stop_ = stop;
  selects_all_ = std::holds_alternative<AllOf>(region.part) && OperandsOf(region).empty();
  varies_ = Varies(region, scene.dimensions());
  bound_ = false;
  phase_.Start({&scene, &sets});
  membership_.Start(scene, region, sets, lines);
  may_list_ = DependsOnOthers(region);
  blocks_judged_ = 0;
  listed_ = nullptr;
}

void RegionFilter::Bind(Question question) {
  phase_.Bind(0);
  if (bound_ && !varies_) return;
  membership_.Bind(question);
  bound_ = true;
  if (!may_list_) return;
  key_.Start(Lookup::kNothing);
  AddRegion(*region_, {scene_, sets_}, question, key_);
  listed_ = sets_->Find(key_.bytes());
}

void RegionFilter::Waive(std::span<const uint32_t> steps) {
  for (const uint32_t step : steps) membership_.Waive(step);
  selects_all_ = SelectsAll(membership_.program().steps(), 0);
  // What is left is not the region that a list would be shared under.
  may_list_ = false;
  listed_ = nullptr;
}

void RegionFilter::Widen(uint32_t step, const Coordinates& lo, const Coordinates& hi,
                         double radius) {
  membership_.Widen(step, lo, hi, radius);
  selects_all_ = false;
}

Verdict RegionFilter::Children(uint32_t node, LaneMask wanted) {
  if (may_list_ && listed_ == nullptr && ++blocks_judged_ > scene_->tree().leaves().size()) List();
  if (stop_ != nullptr && stop_->Poll()) return {};
  const Verdict in_phase = phase_.Children(node, wanted) & Verdict::Exactly(wanted);
  wanted = in_phase.maybe;
  Verdict verdict = Verdict::Exactly(wanted);
  if (listed_ != nullptr) {
    verdict = verdict & listed_->Children(node);
  } else if (!selects_all_ && wanted != 0) {
    verdict = JudgeChildren(*scene_, membership_.program(), kernel_, node, wanted, verdicts_);
  }
  return verdict & in_phase;
}

LaneMask RegionFilter::Members(uint32_t leaf, LaneMask wanted) {
  wanted = phase_.Members(leaf, wanted);
  if (selects_all_ || wanted == 0) return wanted;
  if (listed_ != nullptr) return wanted & listed_->Members(leaf);
  ++blocks_judged_;
  return JudgeMembers(*scene_, membership_.program(), kernel_, leaf, wanted, verdicts_);
}

bool RegionFilter::Passes(Slot slot) {
  return (phase_.passes_all() || phase_.Holds(slot)) && (selects_all_ || membership_.Selects(slot));
}

void RegionFilter::List() {
  blocks_judged_ = 0;
  listed_ = sets_->Get(key_.bytes(), [this](SlotSet& set) {
    found_.clear();
    membership_.Find({kernel_}, kNone, found_);
    set.AddAll(scene_->tree(), found_);
  });
}

}  // namespace ambit::core
