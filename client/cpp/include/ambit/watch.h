// Watches: standing regions that report who entered and who left.
//
//   Watch view = tick.AddWatch(WatchSpec(Around(80)).For(player).LeaveMargin(16),
//                              {.on_enter = [&](const WatchEvent& e) { Show(e.id); },
//                               .on_leave = [&](const WatchEvent& e) { Hide(e.id); }})
//                    .value();
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ambit/events.h"
#include "ambit/parameter.h"
#include "ambit/point.h"
#include "ambit/region.h"
#include "ambit/status.h"

namespace ambit {

namespace internal {
struct Access;
struct WatchData;

struct WatchSettings {
  Region region;
  std::optional<IdParameter> anchors = {};
  bool include_anchor = false;
  std::optional<Parameter<double>> leave_margin = {};
  std::optional<Region> stay = {};
  std::optional<Parameter<uint32_t>> cap = {};
  std::optional<Parameter<uint32_t>> budget = {};
  std::vector<double> bands = {};
  std::optional<PointParameter> distance_from = {};
  std::optional<IdListParameter> always = {};
};
}  // namespace internal

// What one watch or many are to watch. As in a query, each value is shared or is Each(values).
// Building one never fails: the call that takes it reports the first bad value.
//
// The members are what the region selects, and earlier members still within the leave margin. The
// cap then chooses among those, and then the ids of Always() are added.
class WatchSpec {
 public:
  WatchSpec(const Region& region) : settings_{region} {}  // NOLINT(google-explicit-constructor)

  // Gives every watch one anchor, or makes a watch for each. A watch ends when its anchor does not
  // exist at the end of a tick.
  WatchSpec& For(EntityId anchor) { return Set(settings_.anchors, IdParameter(anchor)); }
  WatchSpec& ForEach(std::span<const EntityId> anchors) {
    return Set(settings_.anchors, IdParameter(anchors));
  }
  // Lets the anchor be a member.
  WatchSpec& IncludeAnchor() { return Set(settings_.include_anchor, true); }

  // How far a member may stray before it leaves. It grows each shape, sight and visible range that
  // the region includes, and shrinks each that it excludes. Other tests act at once.
  WatchSpec& LeaveMargin(Parameter<double> margin) {
    return Set(settings_.leave_margin, std::move(margin));
  }
  // For members, takes the place of the first region's shapes. That region's other tests still
  // apply. The leave margin applies to this one.
  WatchSpec& StayWhile(const Region& region) { return Set(settings_.stay, region); }

  // Keeps only those with the least distance / priority, ties by id; 0 for no cap. Beside members,
  // others count as farther by the leave margin.
  WatchSpec& Cap(Parameter<uint32_t> count) { return Set(settings_.cap, std::move(count)); }
  // Lists up to so many members as Due in each tick; 0 for none. New members come first. The rest
  // take turns, and more often the nearer they are and the higher their priority.
  WatchSpec& Budget(Parameter<uint32_t> count) { return Set(settings_.budget, std::move(count)); }
  // Up to 255 rising distances. A member's band is the number of them that its distance is above.
  // It moves to a farther band only once it is past the limit by the leave margin.
  WatchSpec& Bands(std::vector<double> limits) { return Set(settings_.bands, std::move(limits)); }
  // What the cap, the budget and the bands measure from. The default is the anchor's centre.
  WatchSpec& From(PointParameter point) { return Set(settings_.distance_from, std::move(point)); }

  // Members wherever they are, such as a party.
  WatchSpec& Always(IdListParameter ids) { return Set(settings_.always, std::move(ids)); }

 private:
  friend struct internal::Access;

  template <typename Field, typename Value>
  WatchSpec& Set(Field& field, Value&& value) {
    field = std::forward<Value>(value);
    return *this;
  }

  internal::WatchSettings settings_;
};

struct WatchEvent {
  WatchKey key = 0;
  EntityId anchor = 0;  // The watch's. 0 if it has none, or is followed.
  EntityId id = 0;
  Change change = Change::kEntered;  // For a leave, the reason.
  uint8_t band = 0;                  // The member's band now; 0 for a leave.
};

// Each may be left empty. They run only inside Run(), Poll() and Wait(), on the caller's thread,
// after every handle has been brought up to date. They may add, change, drop and destroy watches,
// and may Send(). They must not throw. Inside one, Run() and Wait() of the same World or
// Subscription fail with kFailedPrecondition, and Poll() gives nothing.
struct WatchCallbacks {
  std::function<void(const WatchEvent&)> on_enter = {};
  std::function<void(const WatchEvent&)> on_leave = {};
  std::function<void(const WatchEvent&)> on_band = {};
  std::function<void(const WatchEvent&)> on_replace = {};
  std::function<void(WatchKey)> on_end = {};  // After every member has left.
};

// A watch and its members. Get one from a Tick or a Subscription.
//
// Destroying a handle, or assigning to it, stops its callbacks at once and drops the watch with the
// next tick, or the next call of its Subscription. To hear its members leave, use DropWatch() and
// keep the handle until it has ended.
//
// A handle may outlive its World or Subscription. It is then pending again and keeps its members,
// so that ChangeWatch() on another reports only the difference.
//
// Threads: that of its World or Subscription.
class Watch {
 public:
  // No watch: ended, with key 0.
  Watch() = default;
  Watch(Watch&&) noexcept = default;
  Watch& operator=(Watch&& other) noexcept;
  ~Watch();

  WatchKey key() const;

  // A watch is neither of these until the reply that starts it has been taken.
  bool active() const;
  bool ended() const;
  // Not OK if it ended through an error: its Subscription refused it or lost its world, the server
  // was at a limit, or it could not be set again after a broken stream.
  Status status() const;

  // Ascending. These spans last until the next call of the World or Subscription. The first read
  // after a reply may do the work of merging its events, and wait for a recovery that is under way.
  std::span<const EntityId> members() const;
  std::span<const uint8_t> bands() const;  // One for each member.

  bool contains(EntityId id) const { return band(id).has_value(); }
  // Empty unless it is a member.
  std::optional<int> band(EntityId id) const;

 private:
  friend struct internal::Access;

  explicit Watch(std::shared_ptr<internal::WatchData> data) : data_(std::move(data)) {}

  std::shared_ptr<internal::WatchData> data_;
};

}  // namespace ambit
