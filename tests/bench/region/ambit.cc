// The core, in process.
#include <variant>
#include <vector>

#include "tests/bench/core_scene.h"
#include "tests/bench/region/contenders.h"

namespace ambit::bench {
namespace {

core::Region AnchoredSphere(const Offset& center, double radius) {
  return {core::Sphere{.center = {center.begin(), center.end()},
                       .radius = {radius},
                       .placement = core::Placement::kAnchored}};
}

core::Region CoreSphere(double radius) {
  return {core::Sphere{.radius = {radius}, .placement = core::Placement::kAnchored}};
}

core::Region MakeCoreRegion(Question question) {
  if (question == Question::kSphere) return CoreSphere(kSightRadius);
  core::AllOf all;
  all.operands.push_back(CoreSphere(kCompoundRadius));
  all.operands.push_back({core::Box{.lo = {kBoxLo.begin(), kBoxLo.end()},
                                    .hi = {kBoxHi.begin(), kBoxHi.end()},
                                    .placement = core::Placement::kAnchored}});
  for (const Offset& center : kSmokeCenters) {
    all.operands.push_back(core::Negate(AnchoredSphere(center, kSmokeRadius)));
  }
  return {all};
}

class Ambit : public Contender {
 public:
  Ambit(const auto& scene, const std::vector<uint64_t>& askers, Question question,
        const Options& options, core::Kernel kernel = core::Kernel::kSquared)
      : scheme_(options.ids),
        askers_(scheme_.IdsOf(askers)),
        core_(scene, options,
              {.region = MakeCoreRegion(question),
               .questions = askers.size(),
               .include_anchor = true,
               .narrow_ids = true},
              kernel) {}

  void RunTick() override {
    core_.query().anchors = askers_;
    core_.RunTick();
  }

  uint64_t ReadAnswers() const override { return SumOfAnswers(core_.answers()); }
  std::vector<Digest> Digests() const override { return DigestsOf(core_.answers(), scheme_); }
  void DropRequest() override { core_.DropRequest(); }

 private:
  const IdScheme scheme_;
  const std::vector<uint64_t> askers_;
  CoreScene core_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbit(const RegionWork& work, const Options& options) {
  return std::make_unique<Ambit>(work.scene, work.askers, work.question, options);
}

std::unique_ptr<Contender> MakeAmbitSorted(const RegionWork& work, const Options& options) {
  return std::make_unique<Ambit>(work.scene, work.askers, work.question, options,
                                 core::Kernel::kSorted);
}

std::unique_ptr<Contender> MakeVariedAmbit(const VariedWork& work, const Options& options) {
  return std::visit(
      [&](const auto& scene) {
        return std::make_unique<Ambit>(scene, work.askers, Question::kSphere, options);
      },
      work.scene);
}

}  // namespace ambit::bench
