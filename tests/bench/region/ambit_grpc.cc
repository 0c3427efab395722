// The SDK, making one blocking call a tick to a server process.
#include <optional>
#include <vector>

#include "ambit/client.h"
#include "tests/bench/region/contenders.h"
#include "tests/bench/sidecar.h"

namespace ambit::bench {
namespace {

Region MakeRegion(Question question) {
  if (question == Question::kSphere) return Around(kSightRadius);
  Region region = Around(kCompoundRadius) && Anchored(Box(kBoxLo, kBoxHi));
  for (const Offset& center : kSmokeCenters) {
    region = region && !Anchored(Sphere(center, kSmokeRadius));
  }
  return region;
}

class AmbitGrpc : public Contender {
 public:
  AmbitGrpc(const RegionWork& work, const Options& options)
      : work_(work),
        sidecar_(options),
        world_(sidecar_.CreateWorld()),
        tick_(world_.NewTick()),
        region_(MakeRegion(work.question)) {
    EntityId id = 0;
    for (const Vec3& position : work.scene.positions()) {
      Check(tick_.Upsert({.id = id++, .position = position, .radius = kEntityRadius}));
    }
    Checked(world_.Run(tick_));
  }

  void RunTick() override {
    reply_.reset();
    tick_.Clear();
    Check(tick_.MoveAll(work_.scene.moved_ids(), work_.scene.moved_coordinates()));
    ticket_ = Checked(tick_.Ask(Query(region_).ForEach(work_.askers).IncludeAnchor()));
    reply_ = Checked(world_.Run(tick_));
  }

  std::vector<Digest> Digests() const override {
    if (!reply_.has_value()) return {};
    const Answers answers = (*reply_)[ticket_];
    Check(answers.status());
    std::vector<Digest> digests(answers.size());
    for (size_t i = 0; i < digests.size(); ++i) digests[i] = Digest::Of(answers[i].ids);
    return digests;
  }

  std::optional<pid_t> server_pid() const override { return sidecar_.pid(); }

 private:
  const RegionWork& work_;
  Sidecar sidecar_;
  World world_;
  Tick tick_;
  Region region_;
  QueryTicket ticket_;
  std::optional<Reply> reply_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitGrpc(const RegionWork& work, const Options& options) {
  return std::make_unique<AmbitGrpc>(work, options);
}

}  // namespace ambit::bench
