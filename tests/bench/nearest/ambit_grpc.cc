// The SDK and a server process.
#include <vector>

#include "ambit/query.h"
#include "tests/bench/nearest/contenders.h"
#include "tests/bench/sidecar_scene.h"

namespace ambit::bench {
namespace {

class AmbitGrpc : public Contender {
 public:
  AmbitGrpc(const NearestWork& work, const Options& options)
      : work_(work), scene_(work.scene, options) {}

  void RunTick() override { scene_.RunTick(Nearest(kNeighbors).ForEach(work_.askers)); }

  uint64_t ReadAnswers() const override { return SumOfAnswers(scene_.answers()); }
  std::vector<Digest> Digests() const override { return DigestsOf(scene_.answers()); }

 private:
  const NearestWork& work_;
  SidecarScene scene_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitGrpcNearest(const NearestWork& work, const Options& options) {
  return std::make_unique<AmbitGrpc>(work, options);
}

}  // namespace ambit::bench
