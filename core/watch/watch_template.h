#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/schema/values.h"

namespace ambit::core {

// A region that selects only within one sphere, or within the anchor's sight, as the parts that an
// entity must pass. Watches with such regions share their descents, whatever their templates.
struct RoundRegion {
  const Sphere* sphere = nullptr;  // Null for the sight.
  const AnyTag* any = nullptr;
  bool same_phase = false;
  std::vector<const AllTags*> all;
  std::vector<const AnyTag*> none;
  std::vector<const Region*> others;  // In the region's order.
};

// The settings of one Watches message, which its watches share for as long as any has them.
class WatchTemplate {
 public:
  // `watches` has passed CheckWatches(). The template's memory is counted in `bytes` while it
  // lives.
  WatchTemplate(const Watches& watches, size_t& bytes);
  ~WatchTemplate() { account_ -= bytes_; }
  WatchTemplate(const WatchTemplate&) = delete;
  WatchTemplate& operator=(const WatchTemplate&) = delete;

  // Ascending, each once.
  std::span<const EntityId> always(uint32_t question) const {
    const size_t list = always_ends_.size() == 1 ? 0 : question;
    return {always_.data() + (list == 0 ? 0 : always_ends_[list - 1]),
            always_.data() + always_ends_[list]};
  }

  // In `region` and `stay`, each list of ids is ascending. An anchored `region` has its tests of
  // phase added.
  const Region region;
  const std::optional<Region> stay;
  const std::vector<double> bands;
  const std::vector<double> distance_from;
  const std::optional<RoundRegion> round;
  // Whether some member may stay unselected even with no leave margin.
  const bool lenient;
  // Whether a write to any entity may change whether any other is a member.
  const bool depends_on_others;

 private:
  std::vector<EntityId> always_;
  std::vector<size_t> always_ends_;
  size_t& account_;
  size_t bytes_ = 0;
};

}  // namespace ambit::core
