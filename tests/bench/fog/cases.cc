// Fog of war. Every entity moves; the askers of a region case are the viewers, dealt in turn to two
// teams; and each team asks what it can see.
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "ambit/query.h"
#include "tests/bench/case.h"
#include "tests/bench/core_scene.h"
#include "tests/bench/lineup.h"
#include "tests/bench/region/contenders.h"
#include "tests/bench/region/peer.h"
#include "tests/bench/sidecar_scene.h"

namespace ambit::bench {
namespace {

constexpr const char* kName = "fog";
constexpr std::array<uint64_t, 2> kTeams = {1, 2};

uint64_t TeamOf(size_t viewer) { return kTeams[viewer % kTeams.size()]; }

class AmbitFog : public Contender {
 public:
  AmbitFog(const RegionWork& work, const Options& options)
      : scene_(work.scene, options, TeamsQuery()) {
    core::Patch patch{.ids = work.askers};
    for (size_t i = 0; i < work.askers.size(); ++i) patch.extras.groups.push_back(TeamOf(i));
    patch.extras.sights.assign(work.askers.size(), kSightRadius);
    scene_.Write({.patches = {std::move(patch)}});
  }

  void RunTick() override { scene_.RunTick(); }
  uint64_t ReadAnswers() const override { return SumOfAnswers(scene_.answers()); }
  std::vector<Digest> Digests() const override { return DigestsOf(scene_.answers()); }

 private:
  static core::Query TeamsQuery() {
    const core::Region team{core::Group{{kTeams.begin(), kTeams.end()}}};
    return {.region = {core::SeenBy{{team}}}, .questions = kTeams.size()};
  }

  CoreScene scene_;
};

class AmbitGrpcFog : public Contender {
 public:
  AmbitGrpcFog(const RegionWork& work, const Options& options) : scene_(work.scene, options) {
    scene_.Write([&](Tick& tick) {
      for (size_t i = 0; i < work.askers.size(); ++i) {
        tick.SetGroup(work.askers[i], TeamOf(i));
        Check(tick.SetSight(work.askers[i], kSightRadius));
      }
    });
  }

  void RunTick() override { scene_.RunTick(Query(SeenBy(InGroup(Each(kTeams))))); }
  uint64_t ReadAnswers() const override { return SumOfAnswers(scene_.answers()); }
  std::vector<Digest> Digests() const override { return DigestsOf(scene_.answers()); }

 private:
  SidecarScene scene_;
};

// Has a region peer ask once for each viewer, and unites each team's answers by marking ids.
template <MakeContender* kMakePeer>
class PeerFog : public ListingPeer {
 public:
  PeerFog(const RegionWork& work, const Options& options)
      : ListingPeer(work.scene.size()),
        peer_(kMakePeer(work, options)),
        sightings_(dynamic_cast<ListingPeer&>(*peer_).hits()),
        entities_(work.scene.size()) {}

  void RunTick() override {
    peer_->RunTick();
    hits().Clear();
    for (size_t team = 0; team < kTeams.size(); ++team) {
      marks_.assign(entities_, Mark::kUnseen);
      HitWriter seen = hits().BeginAnswer();
      for (size_t viewer = team; viewer < sightings_.size(); viewer += kTeams.size()) {
        for (const uint32_t id : sightings_[viewer]) {
          seen.AddIf(std::exchange(marks_[id], Mark::kSeen) == Mark::kUnseen, id);
        }
      }
      hits().EndAnswer(seen);
    }
  }

 private:
  enum class Mark : uint8_t { kUnseen, kSeen };

  std::unique_ptr<Contender> peer_;
  const HitLists& sightings_;
  size_t entities_;
  std::vector<Mark> marks_;  // By id.
};

template <typename Kind>
std::unique_ptr<Contender> Make(const RegionWork& work, const Options& options) {
  return std::make_unique<Kind>(work, options);
}

constexpr auto kMakers = std::to_array<Maker<RegionWork>>({
    {"ambit", Role::kCore, Make<AmbitFog>},
    {"ambit-grpc", Role::kOther, Make<AmbitGrpcFog>},
    {"nanoflann", Role::kLibrary, Make<PeerFog<MakeNanoflann>>},
    {"grid", Role::kGrid, Make<PeerFog<MakeGrid>>},
});

void Run(const Options& options) {
  const size_t entities = options.Shrunk(100'000);
  RegionWork work(entities, entities, options.Shrunk(5000), Layout::kClustered, Question::kSphere);
  RunLineup<RegionWork>(kName, kMakers, work, work.scene, options);
}

}  // namespace

std::vector<Case> FogCases() { return {{kName, Run}}; }

}  // namespace ambit::bench
