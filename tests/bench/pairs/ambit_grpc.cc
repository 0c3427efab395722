// The SDK and a server process.
#include <vector>

#include "ambit/collision.h"
#include "tests/bench/pairs/contenders.h"
#include "tests/bench/pairs/pair_list.h"
#include "tests/bench/sidecar_scene.h"

namespace ambit::bench {
namespace {

class AmbitGrpc : public Contender {
 public:
  AmbitGrpc(const Scene& scene, const Options& options) : scene_(scene, options) {}

  void RunTick() override { scene_.RunTick(Pairs()); }

  uint64_t ReadAnswers() const override { return SumOfAnswers(scene_.answers()); }
  std::vector<Digest> Digests() const override {
    const Answer answer = scene_.answers()[0];
    return PairList(answer.ids, answer.other_ids).Digests();
  }

 private:
  SidecarScene scene_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitGrpcPairs(const Scene& scene, const Options& options) {
  return std::make_unique<AmbitGrpc>(scene, options);
}

}  // namespace ambit::bench
