// The core in process, and the SDK, whose handles also keep each watch's members.
#include <vector>

#include "tests/bench/core_scene.h"
#include "tests/bench/sidecar_scene.h"
#include "tests/bench/watch/contenders.h"

namespace ambit::bench {
namespace {

class Ambit : public Contender {
 public:
  Ambit(const RegionWork& work, const Options& options)
      : watches_(work.askers.size()), core_(work.scene, options, core::Kernel::kSquared) {
    core_.AddWatches({.keys = KeysOf(work),
                      .region = {core::Sphere{.radius = {kSightRadius},
                                              .placement = core::Placement::kAnchored}},
                      .anchors = work.askers,
                      .include_anchor = true});
  }

  void RunTick() override { core_.RunTick(); }
  uint64_t ReadAnswers() const override { return SumOfEvents(core_.events()); }
  std::vector<Digest> Digests() const override { return DigestsOfEvents(core_.events(), watches_); }

 private:
  size_t watches_;
  CoreScene core_;
};

class AmbitGrpc : public Contender {
 public:
  AmbitGrpc(const RegionWork& work, const Options& options)
      : sidecar_(work.scene, options),
        watches_(sidecar_.AddWatches(
            KeysOf(work), WatchSpec(Around(kSightRadius)).ForEach(work.askers).IncludeAnchor())) {}

  void RunTick() override { sidecar_.RunTick(); }
  uint64_t ReadAnswers() const override { return SumOfEvents(sidecar_.events()); }
  std::vector<Digest> Digests() const override {
    return DigestsOfEvents(sidecar_.events(), watches_.size());
  }

 private:
  SidecarScene sidecar_;
  std::vector<Watch> watches_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitWatcher(const RegionWork& work, const Options& options) {
  return std::make_unique<Ambit>(work, options);
}

std::unique_ptr<Contender> MakeAmbitGrpcWatcher(const RegionWork& work, const Options& options) {
  return std::make_unique<AmbitGrpc>(work, options);
}

}  // namespace ambit::bench
