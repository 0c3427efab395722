// The core, in process.
#include <vector>

#include "tests/bench/core_scene.h"
#include "tests/bench/pairs/contenders.h"
#include "tests/bench/pairs/pair_list.h"

namespace ambit::bench {
namespace {

class Ambit : public Contender {
 public:
  Ambit(const Scene& scene, const Options& options)
      : scene_(scene, options, {.collision = core::Pairs{}}) {}

  void RunTick() override { scene_.RunTick(); }

  uint64_t ReadAnswers() const override { return SumOfAnswers(scene_.answers()); }
  std::vector<Digest> Digests() const override {
    const core::Answer answer = scene_.answers()[0];
    return PairList(answer.ids, answer.other_ids).Digests();
  }

 private:
  CoreScene scene_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitPairs(const Scene& scene, const Options& options) {
  return std::make_unique<Ambit>(scene, options);
}

}  // namespace ambit::bench
