// The SDK and a server process.
#include <optional>
#include <vector>

#include "ambit/race.h"
#include "tests/bench/scene.h"
#include "tests/bench/sidecar.h"
#include "tests/bench/track/contenders.h"

namespace ambit::bench {
namespace {

class AmbitGrpc : public Contender {
 public:
  AmbitGrpc(const RaceScene& scene, const Options& options)
      : scene_(scene),
        sidecar_(options),
        world_(sidecar_.CreateWorld({.dimensions = 2})),
        tick_(world_.NewTick()) {
    Check(tick_.DefineTrack({.name = kTrackName,
                             .points = scene.center_line(),
                             .left = {kHalfWidth},
                             .right = {kHalfWidth}}));
    for (const EntityId id : scene.ids()) {
      const float* at = &scene.coordinates()[2 * id];
      Check(tick_.Upsert({.id = id, .position = {at[0], at[1]}, .radius = kEntityRadius}));
    }
    Check(tick_.PutAllOnTrack(scene.ids(), kTrackName, scene.Laps()));
    Checked(world_.Run(tick_));
  }

  void RunTick() override {
    reply_.reset();
    tick_.Clear();
    Check(tick_.MoveAll(scene_.ids(), scene_.coordinates()));
    ticket_ = Checked(tick_.Ask(Standings(kTrackName)));
    reply_ = Checked(world_.Run(tick_));
  }

  uint64_t ReadAnswers() const override { return SumOfAnswers(reply_.value()[ticket_]); }
  std::vector<Digest> Digests() const override {
    const Answers answers = reply_.value()[ticket_];
    Check(answers.status());
    return scene_.Judge(answers[0].ids);
  }

 private:
  const RaceScene& scene_;
  Sidecar sidecar_;
  World world_;
  Tick tick_;
  QueryTicket ticket_;
  std::optional<Reply> reply_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitGrpcRanker(const RaceScene& scene, const Options& options) {
  return std::make_unique<AmbitGrpc>(scene, options);
}

}  // namespace ambit::bench
