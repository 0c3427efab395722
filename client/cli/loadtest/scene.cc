#include "client/cli/loadtest/scene.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_format.h"

namespace ambit::cli::loadtest {
namespace {

// Each costs a scan of the world, or about 1% of what the server spends on the tick.
constexpr size_t kWatchesPerTurn = 3;

}  // namespace

void Findings::Compare(std::string_view kind, EntityId subject, std::span<const EntityId> answer,
                       std::span<const EntityId> expected) {
  ++checked;
  std::vector<EntityId> sorted(answer.begin(), answer.end());
  std::ranges::sort(sorted);
  const auto [got, wanted] = std::ranges::mismatch(sorted, expected);
  if (got == sorted.end() && wanted == expected.end()) return;
  const bool extra = wanted == expected.end() || (got != sorted.end() && *got < *wanted);
  wrong.push_back(absl::StrFormat("the %s of %d %s %d", std::string(kind), subject,
                                  extra ? "should not have" : "should have",
                                  extra ? *got : *wanted));
}

std::vector<std::string> SceneNames() { return {"mmo", "rts", "racing"}; }

std::unique_ptr<Scene> NewScene(const Load& load, size_t world) {
  const auto make = load.scene == "mmo"   ? NewMmoScene
                    : load.scene == "rts" ? NewRtsScene
                                          : NewRacingScene;
  std::unique_ptr<Scene> scene = make(load, load.seed * load.worlds + world);
  scene->MoveTo(0);
  return scene;
}

std::vector<EntityId> FirstIds(size_t count) {
  std::vector<EntityId> ids(count);
  std::iota(ids.begin(), ids.end(), EntityId{0});
  return ids;
}

void CheckWatches(const Scene& scene, std::span<const Watch> watches, uint64_t turn,
                  Findings& findings) {
  const size_t count = std::min(kWatchesPerTurn, watches.size());
  for (size_t i = 0; i < count; ++i) {
    const Watch& watch = watches[(turn * count + i) % watches.size()];
    findings.Compare("watch", watch.key(), watch.members(), scene.InView(watch.key()));
  }
}

}  // namespace ambit::cli::loadtest
