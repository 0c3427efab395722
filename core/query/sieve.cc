#include "core/query/sieve.h"

#include "core/query/search.h"

namespace ambit::core {

void Sieve::Start(const Scene& scene, const Region& region, Kernel kernel) {
  scene_ = &scene;
  kernel_ = kernel;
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

}  // namespace ambit::core
