// Watching a world that others write, as a gateway or an AI service does.
//
//   Subscription gateway = client.Subscribe("zone", {.positions = true}).value();
//   Watch view = gateway.Follow(player, callbacks).value();
//   while (auto update = gateway.Poll()) ...
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ambit/events.h"
#include "ambit/fields.h"
#include "ambit/point.h"
#include "ambit/reply.h"
#include "ambit/status.h"
#include "ambit/wakeup.h"
#include "ambit/watch.h"

namespace ambit {

namespace internal {
struct Access;
class Subscriber;
struct UpdateData;
}  // namespace internal

// A choice of entities' fields, as in Fields().WithVelocities().WithTags(). FieldOptions, in
// fields.h, lists them. Distances and contacts are not an entity's own, so they are refused.
class Fields : public FieldOptions<Fields> {
 public:
  // Chooses a field by its number in the protocol's Fields message, from 1 to 63.
  Fields& WithField(uint32_t number) {
    numbers_ |= uint64_t{1} << (number < 64 ? number : 0);
    return *this;
  }

 private:
  friend struct internal::Access;

  uint64_t numbers_ = 0;  // A bit for each. Bit 0 stands for any that is out of range.
};

struct SubscriptionOptions {
  // Keeps the position of every member, and says which have moved or been teleported.
  bool positions = false;
  // Carries on after a restart of the server.
  bool recover = true;
  // Keeps these fields of every member, and says when they change. WithPositions() also turns on
  // `positions`.
  Fields fields = {};
};

// What changed in a subscription's watches. Immutable, and cheap to copy.
class Update {
 public:
  // The version that the events lead up to, with the frame and time that its tick gave.
  uint64_t epoch() const;
  uint64_t version() const;
  std::optional<uint64_t> frame() const;
  std::optional<double> time() const;

  Events events() const;
  // The members whose turn has come. See WatchSpec::Budget().
  Due due() const;

  // It is the first since the server restarted. Its events are still only the difference.
  bool reset() const;

  // With SubscriptionOptions::positions: the members that have entered, been replaced or moved,
  // once each, and a point for each.
  std::span<const EntityId> moved() const;
  std::span<const double> positions() const;
  // Those of moved() that a tick has teleported. A teleport while the stream is broken is heard
  // only as a move.
  std::span<const EntityId> teleported() const;

  // With SubscriptionOptions::fields: the members that have entered, been replaced or had one of
  // those fields change, once each. It has `ids` and every chosen column. The first update after a
  // broken stream has all members.
  Answer changed() const;

 private:
  friend struct internal::Access;

  explicit Update(std::shared_ptr<const internal::UpdateData> data) : data_(std::move(data)) {}

  std::shared_ptr<const internal::UpdateData> data_;
};

// A stream of updates from one world. Each call that changes its watches is sent at once, without
// waiting, and is answered by an update. A watch's first has its current members, as entering.
//
// Only a little is read ahead. If the game stops taking updates, the server merges those that
// follow into one.
//
// Poll() and Wait() give an error, and the subscription carries on, when:
// - The server refused a call. Watches that it added have ended; those that it changed are as they
//   were.
// - The stream broke, or the server restarted (kUnavailable). Another is opened as soon as the
// server answers, and each
//   watch then reports only the difference.
//
// If the world is deleted, a last update ends every watch. Then comes kNotFound, and the
// subscription is over. Without SubscriptionOptions::recover, a restart does the same.
//
// Threads: one at a time.
class Subscription {
 public:
  Subscription(Subscription&&) noexcept;
  Subscription& operator=(Subscription&&) noexcept;
  ~Subscription();

  int dimensions() const;
  // Not OK once the subscription is over. Wait() and the calls that return a status then give this.
  Status status() const;

  // Watches of its own, as on a Tick. No other stream sees their keys.
  Result<Watch> AddWatch(const WatchSpec& spec, WatchCallbacks callbacks = {});
  Result<Watch> AddWatch(WatchKey key, const WatchSpec& spec, WatchCallbacks callbacks = {});
  Result<std::vector<Watch>> AddWatches(const WatchSpec& spec, WatchCallbacks callbacks = {});
  Result<std::vector<Watch>> AddWatches(std::span<const WatchKey> keys, const WatchSpec& spec,
                                        WatchCallbacks callbacks = {});
  Status ChangeWatch(const Watch& watch, const WatchSpec& spec);
  Status ChangeWatches(std::span<const Watch> watches, const WatchSpec& spec);

  // Follows the watch that a writer has under this key, or will have. When that watch ends, so does
  // the handle, but it starts again with the first event of the next watch to use the key.
  Result<Watch> Follow(WatchKey key, WatchCallbacks callbacks = {});
  Result<std::vector<Watch>> FollowAll(std::span<const WatchKey> keys,
                                       WatchCallbacks callbacks = {});

  // Ends a watch of its own, or stops following one.
  void DropWatch(const Watch& watch);

  // The next update, if one has arrived. Never blocks.
  std::optional<Result<Update>> Poll();
  // Waits for it, or gives kDeadlineExceeded, which loses nothing.
  Result<Update> Wait(std::chrono::milliseconds timeout);
  void SetWakeup(Wakeup wakeup);

  // How many changes of watches have yet to show in an update that was taken.
  size_t in_flight() const;
  // Whether its updates come through shared memory now. A stream gets that with its first update.
  bool shares_memory() const;

  // Where a member of any of its watches is, as of the last update taken. Empty for any other id,
  // and without SubscriptionOptions::positions. It lasts until the next Poll() or Wait().
  std::span<const double> position(EntityId id) const;
  // A member's one row of SubscriptionOptions::fields, as of the last update taken. There is no row
  // for any other id, or without that option. It lasts until the next Poll() or Wait().
  Answer fields(EntityId id) const;

  // The keys of its watches whose handles contain this id, ascending. They last until the next call
  // of this. The first call makes an index of all members, which events then keep up to date.
  std::span<const WatchKey> WatchesHolding(EntityId id) const;

 private:
  friend struct internal::Access;

  explicit Subscription(std::unique_ptr<internal::Subscriber> subscriber);

  std::unique_ptr<internal::Subscriber> subscriber_;
};

}  // namespace ambit
