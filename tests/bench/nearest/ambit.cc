// The core, in process.
#include <vector>

#include "tests/bench/core_scene.h"
#include "tests/bench/nearest/contenders.h"

namespace ambit::bench {
namespace {

class Ambit : public Contender {
 public:
  Ambit(const NearestWork& work, const Options& options)
      : work_(work),
        scene_(work.scene, options,
               {.questions = work.askers.size(),
                .order = core::Order::kDistance,
                .limit = kNeighbors}) {}

  void RunTick() override {
    scene_.query().anchors = work_.askers;
    scene_.RunTick();
  }

  uint64_t ReadAnswers() const override { return SumOfAnswers(scene_.answers()); }
  std::vector<Digest> Digests() const override { return DigestsOf(scene_.answers()); }

 private:
  const NearestWork& work_;
  CoreScene scene_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitNearest(const NearestWork& work, const Options& options) {
  return std::make_unique<Ambit>(work, options);
}

}  // namespace ambit::bench
