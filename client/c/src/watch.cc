#include "ambit/c/watch.h"

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "client/c/src/field_reader.h"
#include "client/c/src/field_values.h"
#include "client/c/src/handles.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/tick/callback_scope.h"
#include "client/cpp/src/watch/listener.h"

namespace ambit::c {
namespace {

// Reads the last of a call's fields.
WatchSpec ReadSpec(FieldReader& in) {
  WatchSpec spec(in.OneRegion(AMBIT_WHERE));
  in.ReadAnchorsInto(spec);
  if (in.Flag(AMBIT_INCLUDE_ANCHOR)) spec.IncludeAnchor();
  if (in.Has(AMBIT_MARGIN)) spec.LeaveMargin(in.Number<double>(AMBIT_MARGIN));
  if (in.Has(AMBIT_STAY_WHILE)) spec.StayWhile(in.OneRegion(AMBIT_STAY_WHILE));
  if (in.Has(AMBIT_CAP)) spec.Cap(in.Number<uint32_t>(AMBIT_CAP));
  if (in.Has(AMBIT_BUDGET)) spec.Budget(in.Number<uint32_t>(AMBIT_BUDGET));
  spec.Bands(in.RealsOrNone(AMBIT_BAND_LIMITS));
  if (in.Has(AMBIT_FROM)) spec.From(in.Points(AMBIT_FROM));
  if (in.Has(AMBIT_ALWAYS)) spec.Always(in.IdLists(AMBIT_ALWAYS, AMBIT_ALWAYS_COUNT));
  in.Finish();
  return spec;
}

// Holds the watches of many handles side by side, and then gives them back.
class BorrowedWatches {
 public:
  explicit BorrowedWatches(std::span<const ambit_watch* const> handles) : handles_(handles) {
    watches_.reserve(handles.size());
    for (const ambit_watch* handle : handles) watches_.push_back(std::move(handle->watch));
  }
  BorrowedWatches(const BorrowedWatches&) = delete;
  BorrowedWatches& operator=(const BorrowedWatches&) = delete;
  ~BorrowedWatches() {
    // Backwards, because a handle that is listed twice had nothing to lend the second time.
    for (size_t i = handles_.size(); i-- > 0;) handles_[i]->watch = std::move(watches_[i]);
  }

  std::span<const Watch> watches() const {
    for (const Watch& watch : watches_) {
      if (!internal::Access::Data(watch)) Refuse("watch", "has the same handle twice");
    }
    return watches_;
  }

 private:
  std::span<const ambit_watch* const> handles_;
  std::vector<Watch> watches_;
};

ambit_field NewHandles(std::vector<Watch> watches, std::vector<ambit_watch*>& handles) {
  std::vector<std::unique_ptr<ambit_watch>> owned;
  owned.reserve(watches.size());
  for (Watch& watch : watches) owned.emplace_back(new ambit_watch{std::move(watch)});
  handles.resize(owned.size());
  for (size_t i = 0; i < owned.size(); ++i) handles[i] = owned[i].release();
  ambit_field field = FieldOf(handles);
  field.key = AMBIT_WATCH;
  return field;
}

// `owner` is a Tick or a Subscription.
template <typename Owner>
void Edit(Owner& owner, int32_t kind, FieldReader in, std::vector<ambit_watch*>& handles,
          ambit_field* added) {
  switch (kind) {
    case AMBIT_WATCH_ADD: {
      ambit_field& made = Require(added, "added");
      const auto keys = in.ArrayOrNone<WatchKey>(AMBIT_KEY);
      const WatchSpec spec = ReadSpec(in);
      made = NewHandles(
          Take(in.Has(AMBIT_KEY) ? owner.AddWatches(keys, spec) : owner.AddWatches(spec)), handles);
      return;
    }
    case AMBIT_WATCH_CHANGE: {
      const BorrowedWatches borrowed(in.Watches(AMBIT_WATCH));
      return Check(owner.ChangeWatches(borrowed.watches(), ReadSpec(in)));
    }
    case AMBIT_WATCH_DROP: {
      const auto dropped = in.Watches(AMBIT_WATCH);
      in.Finish();
      for (const ambit_watch* handle : dropped) owner.DropWatch(handle->watch);
      return;
    }
    case AMBIT_WATCH_FOLLOW:
      if constexpr (requires { owner.FollowAll({}); }) {
        ambit_field& made = Require(added, "added");
        const auto keys = in.Array<WatchKey>(AMBIT_KEY);
        in.Finish();
        made = NewHandles(Take(owner.FollowAll(keys)), handles);
        return;
      }
      [[fallthrough]];
    default:
      RefuseKind(kind);
  }
}

static_assert(internal::CallbackColumns::kEnd == AMBIT_CALLBACK_END &&
              internal::CallbackColumns::kRelease == AMBIT_CALLBACK_RELEASE);

ambit_field CallbackColumn(const internal::CallbackColumns& callbacks, ambit_key key) {
  switch (key) {
    case AMBIT_WATCH:
      return FieldOf(callbacks.watches);
    case AMBIT_CHANGE:
      return FieldOf(callbacks.kinds);
    case AMBIT_ID:
      return FieldOf(callbacks.ids);
    case AMBIT_BAND:
      return FieldOf(callbacks.bands);
    default:
      RefuseKey(key);
  }
}

// Blanks the columns but for their keys, and refuses a bad key before any callback is taken.
std::span<ambit_field> BlankColumns(ambit_field* first, size_t count) {
  const std::span columns(count == 0 ? nullptr : &Require(first, "columns"), count);
  for (ambit_field& column : columns) column = ambit_array(column.key, 0, nullptr, 0);
  for (const ambit_field& column : columns) CallbackColumn({}, column.key);
  return columns;
}

void FillColumns(const internal::CallbackColumns& callbacks, std::span<ambit_field> columns) {
  for (ambit_field& column : columns) {
    const ambit_field values = CallbackColumn(callbacks, column.key);
    column = ambit_array(column.key, values.type, values.as.data, values.size);
  }
}

}  // namespace
}  // namespace ambit::c

using namespace ambit::c;

ambit_code ambit_tick_watch(ambit_tick* tick, int32_t kind, const ambit_field* fields, size_t count,
                            ambit_field* added) {
  if (added != nullptr) *added = {};
  return Guard([&] {
    ambit_tick& held = Require(tick, "tick");
    Edit(held.tick, kind, {fields, count}, held.added, added);
  });
}

ambit_code ambit_subscription_watch(ambit_subscription* subscription, int32_t kind,
                                    const ambit_field* fields, size_t count, ambit_field* added) {
  if (added != nullptr) *added = {};
  return Guard([&] {
    ambit_subscription& held = Require(subscription, "subscription");
    Edit(held.subscription, kind, {fields, count}, held.added, added);
  });
}

void ambit_watch_free(ambit_watch* watch) { delete watch; }

ambit_code ambit_watch_get(const ambit_watch* watch, ambit_key key, ambit_field* value) {
  return Give(key, value, [&] {
    const ambit::Watch& held = Require(watch, "watch").watch;
    switch (key) {
      case AMBIT_KEY:
        return FieldOf(held.key());
      case AMBIT_ACTIVE:
        return FieldOf(held.active());
      case AMBIT_ENDED:
        return FieldOf(held.ended());
      case AMBIT_ID:
        return FieldOf(held.members());
      case AMBIT_BAND:
        return FieldOf(held.bands());
      default:
        RefuseKey(key);
    }
  });
}

ambit_code ambit_watch_band(const ambit_watch* watch, uint64_t id, int32_t* band) {
  return Guard([&] {
    Require(band, "band") = -1;
    *band = Require(watch, "watch").watch.band(id).value_or(-1);
  });
}

ambit_code ambit_watch_status(const ambit_watch* watch) {
  return Guard([&] { Check(Require(watch, "watch").watch.status()); });
}

ambit_code ambit_world_watches_holding(ambit_world* world, uint64_t id, ambit_field* keys) {
  return Give(AMBIT_KEY, keys,
              [&] { return FieldOf(Require(world, "world").world.WatchesHolding(id)); });
}

ambit_code ambit_subscription_watches_holding(ambit_subscription* subscription, uint64_t id,
                                              ambit_field* keys) {
  return Give(AMBIT_KEY, keys, [&] {
    return FieldOf(Require(subscription, "subscription").subscription.WatchesHolding(id));
  });
}

ambit_code ambit_watch_listen(ambit_watch* watch, int32_t to_members) {
  return Guard(
      [&] { ambit::internal::Listen(Require(watch, "watch").watch, watch, to_members != 0); });
}

void ambit_callbacks_begin() { ambit::internal::CallbackScope::Begin(); }
void ambit_callbacks_end() { ambit::internal::CallbackScope::End(); }

ambit_code ambit_world_take_callbacks(ambit_world* world, ambit_field* columns, size_t count) {
  return Guard([&] {
    const auto wanted = BlankColumns(columns, count);
    ambit_world& held = Require(world, "world");
    ambit::internal::TakeCallbacks(held.world, held.callbacks);
    FillColumns(held.callbacks, wanted);
  });
}

ambit_code ambit_subscription_take_callbacks(ambit_subscription* subscription, ambit_field* columns,
                                             size_t count) {
  return Guard([&] {
    const auto wanted = BlankColumns(columns, count);
    ambit_subscription& held = Require(subscription, "subscription");
    ambit::internal::TakeCallbacks(held.subscription, held.callbacks);
    FillColumns(held.callbacks, wanted);
  });
}
