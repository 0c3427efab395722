// The core, in process.
#include <numeric>
#include <stdexcept>
#include <vector>

#include "core/tick/tick.h"
#include "tests/bench/region/contenders.h"

namespace ambit::bench {
namespace {

core::Region AnchoredSphere(const Offset& center, double radius) {
  return {core::Sphere{.center = {center.begin(), center.end()},
                       .radius = {radius},
                       .placement = core::Placement::kAnchored}};
}

core::Region Around(double radius) {
  return {core::Sphere{.radius = {radius}, .placement = core::Placement::kAnchored}};
}

core::Region MakeRegion(Question question) {
  if (question == Question::kSphere) return Around(kSightRadius);
  core::AllOf all;
  all.operands.push_back(Around(kCompoundRadius));
  all.operands.push_back({core::Box{.lo = {kBoxLo.begin(), kBoxLo.end()},
                                    .hi = {kBoxHi.begin(), kBoxHi.end()},
                                    .placement = core::Placement::kAnchored}});
  for (const Offset& center : kSmokeCenters) {
    all.operands.push_back(core::Negate(AnchoredSphere(center, kSmokeRadius)));
  }
  return {all};
}

void Check(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error("ambit: " + status.ToString());
}

class Ambit : public Contender {
 public:
  Ambit(const RegionWork& work, const Options& options, core::Kernel kernel)
      : work_(work), pool_(options.threads), runner_(pool_, {.kernel = kernel}) {
    core::Tick load;
    core::Upserts& upserts = load.writes.upserts;
    upserts.ids.resize(work.scene.size());
    std::iota(upserts.ids.begin(), upserts.ids.end(), 0);
    upserts.positions.reserve(work.scene.size() * 3);
    for (const Vec3& position : work.scene.positions()) {
      upserts.positions.insert(upserts.positions.end(), position.begin(), position.end());
    }
    upserts.radii.assign(work.scene.size(), kEntityRadius);
    Check(runner_.Run(world_, load, result_));

    tick_.queries.push_back({.region = MakeRegion(work.question),
                             .questions = work.askers.size(),
                             .include_anchor = true});
  }

  void RunTick() override {
    const auto ids = work_.scene.moved_ids();
    const auto coordinates = work_.scene.moved_coordinates();
    tick_.writes.moves.ids.assign(ids.begin(), ids.end());
    tick_.writes.moves.positions.assign(coordinates.begin(), coordinates.end());
    tick_.queries.front().anchors = work_.askers;
    Check(runner_.Run(world_, tick_, result_));
  }

  std::vector<Digest> Digests() const override {
    const core::Answers& answers = result_.answers.front();
    Check(answers.status());
    std::vector<Digest> digests(answers.size());
    for (size_t i = 0; i < digests.size(); ++i) digests[i] = Digest::Of(answers[i].ids);
    return digests;
  }

  void DropRequest() override { tick_.writes = {}; }

 private:
  const RegionWork& work_;
  core::ThreadPool pool_;
  core::TickRunner runner_;
  core::World world_{{.dimensions = 3}};
  core::Tick tick_;
  core::TickResult result_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbit(const RegionWork& work, const Options& options) {
  return std::make_unique<Ambit>(work, options, core::Kernel::kSquared);
}

std::unique_ptr<Contender> MakeAmbitSorted(const RegionWork& work, const Options& options) {
  return std::make_unique<Ambit>(work, options, core::Kernel::kSorted);
}

}  // namespace ambit::bench
