#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ambit/client.h"
#include "tests/bench/options.h"
#include "tests/bench/scene.h"
#include "tests/bench/sidecar.h"

namespace ambit::bench {

// A scene in a server process, to which the SDK makes one blocking call a tick.
class SidecarScene {
 public:
  // `scene` must outlive this.
  template <size_t kDimensions>
  SidecarScene(const BasicScene<kDimensions>& scene, const Options& options)
      : scattered_ids_(options.ids.scattered() ? options.ids.IdsOf(scene.moved_ids())
                                               : std::vector<uint64_t>()),
        moved_ids_(options.ids.scattered() ? scattered_ids_ : scene.moved_ids()),
        moved_coordinates_(scene.moved_coordinates()),
        sidecar_(options),
        world_(sidecar_.CreateWorld({.dimensions = kDimensions, .history = options.history})),
        tick_(world_.NewTick()) {
    for (size_t i = 0; i < scene.size(); ++i) {
      Check(tick_.Upsert({.id = options.ids.IdOf(i),
                          .position = scene.positions()[i],
                          .radius = scene.radii()[i]}));
    }
    Checked(world_.Run(tick_));
  }

  // Runs a tick of what `fill` writes.
  void Write(const auto& fill) {
    tick_.Clear();
    fill(tick_);
    Checked(world_.Run(tick_));
  }

  std::vector<Watch> AddWatches(std::span<const WatchKey> keys, const WatchSpec& spec) {
    tick_.Clear();
    std::vector<Watch> watches = Checked(tick_.AddWatches(keys, spec));
    Checked(world_.Run(tick_));
    return watches;
  }

  // Applies the scene's last step, and asks the query if there is one.
  void RunTick(const auto&... query) {
    reply_.reset();
    tick_.Clear();
    Check(tick_.MoveAll(moved_ids_, moved_coordinates_));
    ((ticket_ = Checked(tick_.Ask(query))), ...);
    reply_ = Checked(world_.Run(tick_));
  }

  Events events() const { return reply().events(); }

  // Throws if there has been no tick, or the last one's query failed.
  Answers answers() const {
    const Answers answers = reply()[ticket_];
    Check(answers.status());
    return answers;
  }

  pid_t pid() const { return sidecar_.pid(); }

 private:
  const Reply& reply() const {
    if (!reply_.has_value()) throw std::logic_error("ambit-grpc: no tick has been run");
    return *reply_;
  }

  std::vector<uint64_t> scattered_ids_;  // For a scene whose movers are always the same.
  std::span<const uint64_t> moved_ids_;
  std::span<const float> moved_coordinates_;
  Sidecar sidecar_;
  World world_;
  Tick tick_;
  QueryTicket ticket_;
  std::optional<Reply> reply_;
};

}  // namespace ambit::bench
