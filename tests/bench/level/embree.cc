#include "tests/bench/level/contenders.h"
#include "tests/bench/level/embree_scene.h"

namespace ambit::bench {

std::unique_ptr<Contender> MakeSightEmbree(const SightWork& work, const Options& /*options*/) {
  return std::make_unique<SightPeer<EmbreeScene>>(work);
}

}  // namespace ambit::bench
