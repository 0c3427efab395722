#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "tests/bench/case.h"
#include "tests/bench/lineup.h"
#include "tests/bench/region/peer.h"
#include "tests/bench/watch/contenders.h"

namespace ambit::bench {
namespace {

// Compares each tick's answers of a region peer with the last, by marking ids rather than
// sorting them.
class PeerWatcher : public Contender {
 public:
  PeerWatcher(std::unique_ptr<Contender> peer, size_t entities)
      : peer_(std::move(peer)),
        now_(dynamic_cast<ListingPeer&>(*peer_).hits()),
        before_(entities),
        events_(2 * entities),
        marks_(entities) {
    peer_->RunTick();
  }

  void RunTick() override {
    std::swap(before_, now_);
    peer_->RunTick();
    events_.Clear();
    Mark* const marks = marks_.data();
    for (size_t watch = 0; watch < now_.size(); ++watch) {
      HitWriter events = events_.BeginAnswer();
      for (const uint32_t id : before_[watch]) marks[id] = Mark::kSet;
      for (const uint32_t id : now_[watch]) {
        events.AddIf(std::exchange(marks[id], Mark::kClear) == Mark::kClear, EventCode(id, true));
      }
      for (const uint32_t id : before_[watch]) {
        events.AddIf(std::exchange(marks[id], Mark::kClear) == Mark::kSet, EventCode(id, false));
      }
      events_.EndAnswer(events);
    }
  }

  uint64_t ReadAnswers() const override { return events_.Sum(); }
  std::vector<Digest> Digests() const override { return events_.Digests(); }

 private:
  enum class Mark : uint8_t { kClear, kSet };

  std::unique_ptr<Contender> peer_;
  HitLists& now_;
  HitLists before_;
  HitLists events_;
  std::vector<Mark> marks_;  // By id.
};

template <MakeContender* kMakePeer>
std::unique_ptr<Contender> MakePeerWatcher(const RegionWork& work, const Options& options) {
  return std::make_unique<PeerWatcher>(kMakePeer(work, options), work.scene.size());
}

constexpr auto kMakers = std::to_array<Maker<RegionWork>>({
    {"ambit", Role::kCore, MakeAmbitWatcher},
    {"ambit-grpc", Role::kOther, MakeAmbitGrpcWatcher},
    {"nanoflann", Role::kLibrary, MakePeerWatcher<MakeNanoflann>},
    {"boost-rtree", Role::kLibrary, MakePeerWatcher<MakeBoostRtree>},
    {"grid", Role::kGrid, MakePeerWatcher<MakeGrid>},
});

Case WatchCase(const char* name, size_t movers) {
  return {name, [name, movers](const Options& options) {
            RegionWork work(options.Shrunk(100'000), options.Shrunk(movers), options.Shrunk(10'000),
                            Layout::kClustered, Question::kSphere);
            RunLineup<RegionWork>(name, kMakers, work, work.scene, options);
          }};
}

}  // namespace

std::vector<Case> WatchCases() {
  return {WatchCase("watch", 100'000), WatchCase("watch-sparse", 100)};
}

}  // namespace ambit::bench
