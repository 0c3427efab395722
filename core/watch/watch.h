#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/prefetch.h"
#include "core/query/search/sphere_scan.h"
#include "core/region/column.h"
#include "core/schema/values.h"
#include "core/tree/tree.h"
#include "core/watch/event_runs.h"
#include "core/watch/line_cache.h"
#include "core/watch/member_list.h"
#include "core/watch/slot_map.h"
#include "core/world/snapshot.h"
#include "core/world/writes.h"

namespace ambit::core {

// A region that selects only within one sphere or circle, or the anchor's sight, as the parts that
// an entity must pass. Watches with such regions share their descents, whatever their templates.
struct RoundRegion {
  // Exactly one of these three is set.
  const Visible* sight = nullptr;
  const Sphere* sphere = nullptr;
  const Circle* circle = nullptr;
  const AnyTag* any = nullptr;
  const SharesTag* shared = nullptr;
  bool same_phase = false;
  std::vector<const AllTags*> all;
  std::vector<const AnyTag*> none;
  std::vector<const Region*> others;  // In the region's order.
  // The last of those, if it is the region's only test of lines.
  const Unblocked* lines = nullptr;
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

  // In `region` and `stay`, each list of ids is ascending, and lines are last. An anchored `region`
  // has its tests of phase added.
  const Region region;
  const std::optional<Region> stay;
  const std::vector<double> bands;
  const std::vector<double> distance_from;
  const std::optional<RoundRegion> round;
  // Whether some member may stay unselected even with no leave margin.
  const bool lenient;
  // Whether a write to any entity may change whether any other is a member.
  const bool depends_on_others;
  // Whether a write to the level may.
  const bool tests_lines;
  // Whether the region is everything, but for the anchor's phase.
  const bool selects_all;

 private:
  std::vector<EntityId> always_;
  std::vector<size_t> always_ends_;
  size_t& account_;
  size_t bytes_ = 0;
};

struct Consumer;

// The members that a new watch starts from.
struct Seed {
  std::span<const EntityId> ids;
  std::span<const uint32_t> bands;  // One per id, or empty.
  bool locate = false;              // As WatchEdits::locate_seeds.
};

// What a watch was set to before a change.
struct EarlierSettings {
  std::shared_ptr<const WatchTemplate> settings;
  uint32_t question = 0;
  std::optional<EntityId> anchor;
};

// One watch. What a round one needs in a steady tick is copied here from its template, and comes
// first, so that such a tick reads one cache line of it.
struct alignas(64) Watch {
  // Every form but kIrregular is round: it selects only within one sphere or circle, or a sight.
  enum class Form : uint8_t { kTouchesSphere, kCenterInSphere, kCircle, kSight, kIrregular };

  bool has_sphere() const { return form <= Form::kCenterInSphere; }
  // Requires a round watch, and that its anchor, if any, exists. A circle's centre means
  // nothing off the ground.
  void ReadCenter(const Snapshot& world, double* center) const;
  // The point that its cap, bands and budget measure from.
  void ReadOrigin(const Tree& tree, double* origin) const {
    const std::vector<double>& given = settings->distance_from;
    if (given.empty()) return tree.ReadCenter(tree.slot(anchor), origin);
    std::copy_n(RowOf(given, question, tree.dimensions()), tree.dimensions(), origin);
  }
  // Whether its members are simply those in its region or its margin, and its events their changes.
  bool is_plain() const { return !(ranks || names || located); }
  // Whether its members can be held as lanes, given that it is round.
  bool suits_lanes() const { return is_plain() && is_only_round(); }
  // Whether it ranks, and its candidates can be found as lanes are, given that it is round.
  bool suits_ranking() const { return ranks && !names && is_only_round(); }
  bool is_only_round() const { return !(changed || tests_others || has_stay); }
  bool locates_seed() const { return fresh && seed.locate; }
  Row excluded() const { return include_anchor ? kNone : anchor; }
  size_t size() const { return in_lanes ? lane_members : members.size(); }
  // Frees memory if most is unused.
  void Trim() {
    constexpr size_t kSlack = 48;
    if (lanes.capacity() > 4 * lanes.size() + kSlack) lanes = Buffer<BlockLanes>(lanes);
    if (!in_lanes) members.Trim();
  }
  void Prefetch() const {
    constexpr size_t kUsualLeaves = 24;
    if (in_lanes && !lanes.empty()) FetchLines(lanes.data(), kUsualLeaves);
    if (in_lanes && !tests_tags) return;
    FetchLine(&members);
    FetchLine(&cutoff);
  }

  // While `in_lanes`, its members are these lanes of leaves, and `members` is empty.
  Buffer<BlockLanes> lanes;
  uint32_t lane_members = 0;
  Row anchor = kNone;  // kNone if it has none.
  double radius = 0;   // Of its sphere or circle.
  double margin = 0;
  WatchKey key = 0;

  Form form : 3 = Form::kIrregular;
  bool live : 1 = false;
  // From `on_anchor` to `tests_others`, the flags are for a round region.
  bool on_anchor : 1 = false;
  bool on_ground : 1 = false;
  bool tests_tags : 1 = false;   // By `tags`, or as `shares_tag` says.
  bool shares_tag : 1 = false;   // Members must pass the round region's `shared`.
  bool tests_phase : 1 = false;  // Members must share the anchor's phase.
  bool tests_others : 1 = false;
  bool anchored : 1 = false;
  bool include_anchor : 1 = false;
  bool lenient : 1 = false;  // Some member may stay that the region does not select.
  bool has_stay : 1 = false;
  bool ranks : 1 = false;    // It has a cap, bands or a budget.
  bool names : 1 = false;    // It has ids in `always`.
  bool located : 1 = false;  // Somebody wants to hear of members that move.
  bool in_lanes : 1 = false;
  bool tests_lines : 1 = false;  // It has `lines`.
  bool guessing : 1 = false;     // Its review looks about where its cap was last reached.
  bool ending : 1 = false;
  bool needs_reindex : 1 = false;  // The index of watches has yet to learn where it is.

  bool fresh = false;    // It has yet to be reviewed.
  bool changed = false;  // It has not been reviewed since its settings were given.
  bool stale = false;    // It must be reviewed in full.
  SlotMap::Edition edition = 0;

  MemberList members;
  Consumer* holder = nullptr;
  TagTests tags;
  // The last of its links in the tick's list of nearby writes, or kNone.
  uint32_t nearby = kNone;
  uint32_t budget = 0;
  std::shared_ptr<const WatchTemplate> settings;
  uint32_t question = 0;  // Its row in the settings.
  uint32_t cap = 0;

  // While the cap leaves some out: the key of the last that it kept.
  double cutoff = std::numeric_limits<double>::infinity();
  EntityId anchor_id = 0;
  Seed seed;                                 // While it is fresh.
  const EarlierSettings* earlier = nullptr;  // While it is changed, and not fresh.
  Stamp stamp;                               // Of the tick that last set it.
  std::unique_ptr<KnownLines> lines;
};

// Sets a watch's form, and what goes with it, from its settings.
void CopyRound(Watch& watch);

}  // namespace ambit::core
