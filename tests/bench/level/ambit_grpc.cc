// The SDK, making one blocking call for each surface to a server process.
#include <memory>
#include <string>
#include <vector>

#include "ambit/client.h"
#include "ambit/collision.h"
#include "tests/bench/level/contenders.h"
#include "tests/bench/sidecar.h"

namespace ambit::bench {
namespace {

class AmbitGrpc : public SightContender {
 public:
  AmbitGrpc(const SightWork& work, const Options& options) : work_(work), sidecar_(options) {
    for (const SightLines& lines : work) {
      World& world = worlds_.emplace_back(
          sidecar_.CreateWorld({.ground_axes = {0, 2}}, {}, std::to_string(worlds_.size())));
      Tick& tick = ticks_.emplace_back(world.NewTick());
      Place(lines.surface, tick);
      Checked(world.Run(tick));
    }
  }

  void RunTick() override {
    blocked().clear();
    for (size_t i = 0; i < work_.size(); ++i) {
      ticks_[i].Clear();
      const QueryTicket ticket = Checked(
          ticks_[i].Ask(Cast(Each(work_[i].from), Each(work_[i].to)).FirstHit().CountOnly()));
      const Reply reply = Checked(worlds_[i].Run(ticks_[i]));
      const Answers answers = reply[ticket];
      Check(answers.status());
      for (size_t line = 0; line < answers.size(); ++line) blocked().push_back(answers[line].count);
    }
  }

 private:
  const SightWork& work_;
  Sidecar sidecar_;
  std::vector<World> worlds_;
  std::vector<Tick> ticks_;
};

}  // namespace

void Place(const Surface& surface, Tick& tick) {
  Check(tick.DefineGeometry(surface.geometry));
  Check(tick.UpsertObstacle({.id = kSurfaceId, .geometry = surface.geometry.name}));
}

std::unique_ptr<Contender> MakeSightAmbitGrpc(const SightWork& work, const Options& options) {
  return std::make_unique<AmbitGrpc>(work, options);
}

}  // namespace ambit::bench
