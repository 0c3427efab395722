#include "core/query/sieve.h"

#include "core/query/search.h"

namespace ambit::core {

void Sieve::Start(const Job& job) {
  const Scene& scene = job.scene;
  const Region& region = job.query.region;
  scene_ = &scene;
  kernel_ = job.kernel;
  passes_all_ = std::holds_alternative<AllOf>(region.part) && OperandsOf(region).empty();
  varies_ = FindVariation(region, scene.dimensions()).varies;
  bound_ = false;
  program_.Compile(region, scene.snapshot().space());
}

void Sieve::Bind(Question question) {
  if (bound_ && !varies_) return;
  BindQuestion(*scene_, question, program_);
  bound_ = true;
}

Verdict Sieve::Children(uint32_t node, LaneMask wanted) {
  if (passes_all_ || wanted == 0) return Verdict::Exactly(wanted);
  return JudgeChildren(*scene_, program_, kernel_, node, wanted, verdicts_);
}

LaneMask Sieve::Members(uint32_t leaf, LaneMask wanted) {
  if (passes_all_ || wanted == 0) return wanted;
  return JudgeMembers(*scene_, program_, kernel_, leaf, wanted, verdicts_);
}

bool Sieve::Passes(Slot slot) { return Members(slot / kLanes, LaneMask{1} << slot % kLanes) != 0; }

}  // namespace ambit::core
