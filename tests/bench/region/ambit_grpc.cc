// The SDK, making one blocking call a tick to a server process.
#include <chrono>
#include <optional>
#include <thread>
#include <variant>
#include <vector>

#include "ambit/client.h"
#include "tests/bench/region/contenders.h"
#include "tests/bench/sidecar_scene.h"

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
  AmbitGrpc(const auto& scene, const std::vector<uint64_t>& askers, Question question,
            const Options& options)
      : scheme_(options.ids),
        askers_(scheme_.IdsOf(askers)),
        sidecar_(scene, options),
        region_(MakeRegion(question)) {}

  void RunTick() override { sidecar_.RunTick(Query(region_).ForEach(askers_).IncludeAnchor()); }
  uint64_t ReadAnswers() const override { return SumOfAnswers(sidecar_.answers()); }
  std::vector<Digest> Digests() const override { return DigestsOf(sidecar_.answers(), scheme_); }
  // The server frees a stream's buffers once it has been quiet for a second.
  void DropRequest() override { std::this_thread::sleep_for(std::chrono::milliseconds(1500)); }
  std::optional<pid_t> server_pid() const override { return sidecar_.pid(); }

 private:
  const IdScheme scheme_;
  const std::vector<uint64_t> askers_;
  SidecarScene sidecar_;
  Region region_;
};

}  // namespace

std::unique_ptr<Contender> MakeAmbitGrpc(const RegionWork& work, const Options& options) {
  return std::make_unique<AmbitGrpc>(work.scene, work.askers, work.question, options);
}

std::unique_ptr<Contender> MakeVariedAmbitGrpc(const VariedWork& work, const Options& options) {
  return std::visit(
      [&](const auto& scene) {
        return std::make_unique<AmbitGrpc>(scene, work.askers, Question::kSphere, options);
      },
      work.scene);
}

}  // namespace ambit::bench
