#include "core/query/sieve.h"

#include "core/query/lookup.h"
#include "core/query/search.h"

namespace ambit::core {

void Sieve::Start(const Job& job) {
  const Region& region = job.query.region;
  scene_ = &job.scene;
  kernel_ = job.kernel;
  selects_all_ = std::holds_alternative<AllOf>(region.part) && OperandsOf(region).empty();
  varies_ = Varies(region, job.scene.dimensions());
  bound_ = false;
  phase_ = 0;
  membership_.Start(job.scene, region, job.sets);
}

void Sieve::Bind(Question question) {
  phase_ = 0;
  if (bound_ && !varies_) return;
  membership_.Bind(question);
  bound_ = true;
}

Verdict Sieve::Children(uint32_t node, LaneMask wanted) {
  const Verdict verdict =
      selects_all_ || wanted == 0
          ? Verdict::Exactly(wanted)
          : JudgeChildren(*scene_, membership_.program(), kernel_, node, wanted, verdicts_);
  return {verdict.maybe, phase_ == 0 ? verdict.sure : 0};
}

LaneMask Sieve::Members(uint32_t leaf, LaneMask wanted) {
  if (phase_ != 0)
    wanted = MembersWhere(leaf, wanted, [this](Slot slot) { return SharesPhase(slot); });
  if (selects_all_ || wanted == 0) return wanted;
  return JudgeMembers(*scene_, membership_.program(), kernel_, leaf, wanted, verdicts_);
}

bool Sieve::Passes(Slot slot) {
  return (phase_ == 0 || SharesPhase(slot)) && (selects_all_ || membership_.Selects(slot));
}

bool Sieve::SharesPhase(Slot slot) const {
  return SharePhase(phase_, scene_->snapshot().extras().phase(scene_->tree().leaves().row(slot)));
}

}  // namespace ambit::core
