// Checking and carrying out changes of watches.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/delivery/router.h"

namespace ambit::core {
namespace {

using Keys = absl::flat_hash_set<WatchKey>;

absl::Status PastLimit(const Consumer& consumer, const std::string& message) {
  const absl::Status status = absl::ResourceExhaustedError(message);
  return consumer.read_only ? ForReaders(status) : status;
}

Keys KeysSetBy(const WatchEdits& edits) {
  Keys keys;
  for (const Watches& watches : edits.watches)
    keys.insert(watches.keys.begin(), watches.keys.end());
  return keys;
}

absl::Status CheckFollowsAreNotOwn(const Consumer& consumer, const WatchEdits& edits) {
  const Keys dropped(edits.drops.begin(), edits.drops.end());
  const Keys set = KeysSetBy(edits);
  for (const WatchKey key : edits.follows) {
    if (!set.contains(key) && (!consumer.watches.contains(key) || dropped.contains(key))) continue;
    return FieldError("follows", absl::StrCat(key, " is the key of a watch of this subscriber's"));
  }
  for (size_t i = 0; i < edits.watches.size(); ++i) {
    for (const WatchKey key : edits.watches[i].keys) {
      if (!consumer.follows.contains(key) || dropped.contains(key)) continue;
      return FieldError(absl::StrCat("watches[", i, "].keys"),
                        absl::StrCat(key, " is a key that this subscriber follows"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<WatchRouter::Templates> WatchRouter::CheckEdits(const Consumer& consumer,
                                                               const WatchEdits& edits,
                                                               const Limits& limits) {
  AMBIT_RETURN_IF_ERROR(CheckKeys(consumer, edits));
  AMBIT_RETURN_IF_ERROR(CheckRoom(consumer, edits, limits));
  Templates templates;
  size_t& bytes = TierOf(consumer).template_bytes;
  for (const Watches& watches : edits.watches) {
    templates.push_back(std::make_shared<WatchTemplate>(watches, bytes));
    if (bytes <= limits.watch_bytes) continue;
    return PastLimit(
        consumer,
        absl::StrCat("watches: the settings of the world's watches would pass the limit of ",
                     limits.watch_bytes, " bytes"));
  }
  return templates;
}

absl::Status WatchRouter::CheckKeys(const Consumer& consumer, const WatchEdits& edits) const {
  if (consumer.kind == Consumer::Kind::kSubscriber) return CheckFollowsAreNotOwn(consumer, edits);
  const auto may_take = [&](const auto& watch) {
    // A broken stream may still run its queued ticks, and must not take back what has passed on.
    const bool passes = edits.stamp.writer != 0 && edits.stamp.writer == watch.stamp.writer &&
                        edits.stamp.sequence >= watch.stamp.sequence;
    return watch.holder == &consumer || passes || (watch.holder->read_only && !consumer.read_only);
  };
  for (size_t i = 0; i < edits.watches.size(); ++i) {
    for (const WatchKey key : edits.watches[i].keys) {
      const auto held = shared_.find(key);
      const auto parked = parked_.find(key);
      if ((held == shared_.end() || may_take(WatchOf(held->second))) &&
          (parked == parked_.end() || may_take(parked->second))) {
        continue;
      }
      return absl::AlreadyExistsError(absl::StrCat(
          "watches[", i, "].keys: ", key, " is the key of a watch that another stream holds"));
    }
  }
  return absl::OkStatus();
}

absl::Status WatchRouter::CheckRoom(const Consumer& consumer, const WatchEdits& edits,
                                    const Limits& limits) const {
  const Tier& tier = TierOf(consumer);
  if (tier.parked_members > limits.watch_members && !edits.watches.empty()) {
    return PastLimit(
        consumer,
        absl::StrCat("watches: those that wait for the world to be restored have more than ",
                     limits.watch_members, " members"));
  }
  const size_t before = tier.size() + tier.follows;
  size_t count = before;
  size_t most_added = edits.follows.size();
  for (const Watches& watches : edits.watches) most_added += watches.keys.size();
  if (most_added == 0 || (count + most_added <= limits.watches && edits.no_room.ok()))
    return absl::OkStatus();

  const auto has = [&consumer](WatchKey key) {
    return consumer.watches.contains(key) || consumer.follows.contains(key);
  };
  Keys given = KeysSetBy(edits);
  given.insert(edits.follows.begin(), edits.follows.end());
  for (const WatchKey key : given) {
    const auto in_tier = [&](const auto& watches) {
      const auto found = watches.find(key);
      return found != watches.end() && &TierOf(*found->second.holder) == &tier;
    };
    const bool taken_over =
        consumer.kind == Consumer::Kind::kStream && (in_tier(shared_) || in_tier(parked_));
    if (!has(key) && !taken_over) ++count;
  }
  for (const WatchKey key : edits.drops) {
    if (has(key) && given.insert(key).second) --count;
  }
  if (count <= limits.watches) return count > before ? edits.no_room : absl::OkStatus();
  return PastLimit(consumer, absl::StrCat(edits.watches.empty() ? "follows" : "watches",
                                          ": the world would pass the limit of ", limits.watches,
                                          " watches and follows"));
}

void WatchRouter::ApplyEdits(Consumer& consumer, const WatchEdits& edits,
                             const Templates& templates, const Context& context) {
  if (consumer.read_only && !reader_budget_) {
    reader_budget_.emplace(context.options, ReaderTime(context.options.reader->time_share));
  }
  if (!edits.drops.empty()) Drop(consumer, edits, context);
  for (size_t i = 0; i < edits.watches.size(); ++i) {
    const Watches& watches = edits.watches[i];
    const IdLists& members = watches.members;
    std::shared_ptr<Watches> kept;
    size_t first = 0;
    for (uint32_t row = 0; row < watches.keys.size(); ++row) {
      const size_t count = members.counts.empty() ? members.ids.size() : members.counts[row];
      Seed seed = {.ids = std::span(members.ids).subspan(first, count),
                   .locate = edits.locate_seeds};
      if (!watches.member_bands.empty()) {
        seed.bands = std::span(watches.member_bands).subspan(first, count);
      }
      if (!members.counts.empty()) first += count;
      const WatchKey key = watches.keys[row];
      if (context.restoring ? shared_.contains(key) : !parked_.contains(key)) {
        TierOf(consumer).engine.Set(Claim(consumer, key), watches, templates[i], row, seed,
                                    edits.stamp);
        continue;
      }
      if (kept == nullptr) {
        kept = std::make_shared<Watches>(watches);
        kept->members = {};
        kept->member_bands = std::vector<uint32_t>();
      }
      Parked& parked = Park(consumer, key, seed);
      parked.watches = kept;
      parked.settings = templates[i];
      parked.row = row;
      parked.stamp = edits.stamp;
    }
  }
}

// A watch that its own stream changes keeps the members that it had.
WatchRouter::Parked& WatchRouter::Park(Consumer& consumer, WatchKey key, Seed seed) {
  if (const auto known = parked_.find(key); known != parked_.end()) {
    if (known->second.holder == &consumer) return known->second;
    Unpark(known);
  }
  ++consumer.parked;
  ++TierOf(consumer).parked;
  TierOf(consumer).parked_members += seed.ids.size();
  return parked_[key] = {.holder = &consumer,
                         .members = {seed.ids.begin(), seed.ids.end()},
                         .bands = {seed.bands.begin(), seed.bands.end()}};
}

void WatchRouter::Unpark(ParkedWatches::iterator watch) {
  --watch->second.holder->parked;
  Tier& tier = TierOf(*watch->second.holder);
  --tier.parked;
  tier.parked_members -= watch->second.members.size();
  parked_.erase(watch);
}

WatchRouter::ParkedWatches WatchRouter::WakeParked() {
  ParkedWatches woken = std::exchange(parked_, {});
  for (Tier* tier : {&game_, &readers_}) tier->parked = tier->parked_members = 0;
  for (const auto& [key, watch] : woken) {
    watch.holder->parked = 0;
    TierOf(*watch.holder)
        .engine.Set(Claim(*watch.holder, key), *watch.watches, watch.settings, watch.row,
                    {watch.members, watch.bands}, watch.stamp);
  }
  return woken;
}

void WatchRouter::Drop(Consumer& consumer, const WatchEdits& edits, const Context& context) {
  const Keys set = KeysSetBy(edits);
  const Keys followed(edits.follows.begin(), edits.follows.end());
  for (const WatchKey key : edits.drops) {
    if (const auto parked = parked_.find(key);
        parked != parked_.end() && parked->second.holder == &consumer) {
      if (!set.contains(key)) Unpark(parked);
    } else if (const auto own = consumer.watches.find(key); own != consumer.watches.end()) {
      if (!set.contains(key)) TierOf(consumer).engine.End(own->second);
      if (followed.contains(key)) consumer.staged.repeats_keys = true;
    } else if (!followed.contains(key) && consumer.follows.erase(key) > 0) {
      Unfollow(consumer, key);
      const auto held = shared_.find(key);
      if (held != shared_.end()) StageMembers(consumer, WatchOf(held->second), true, context.world);
      if (set.contains(key)) consumer.staged.repeats_keys = true;
    }
  }
}

// The consumer's watch of that key, which may be new.
WatchId WatchRouter::Claim(Consumer& consumer, WatchKey key) {
  const auto [own, added] = consumer.watches.try_emplace(key);
  if (!added) return own->second;
  WatchEngine& engine = TierOf(consumer).engine;
  const WatchId id = own->second = engine.Add(key, &consumer);
  if (consumer.kind == Consumer::Kind::kSubscriber) {
    engine.SetLocated(id, consumer.outbox.width() > 0);
    return id;
  }
  if (const auto [held, unheld] = shared_.try_emplace(key, Shared{&consumer, id}); !unheld) {
    const Shared old = std::exchange(held->second, {&consumer, id});
    TierOf(*old.holder).engine.End(old.id);
    if (const auto followers = followers_.find(key); followers != followers_.end()) {
      for (Consumer* follower : followers->second) follower->staged.repeats_keys = true;
    }
  }
  RefreshLocated(key);
  return id;
}

void WatchRouter::Follow(Consumer& consumer, std::span<const WatchKey> keys,
                         const Context& context) {
  for (const WatchKey key : keys) {
    if (!consumer.follows.insert(key).second) continue;
    followers_[key].push_back(&consumer);
    ++TierOf(consumer).follows;
    RefreshLocated(key);
    const auto held = shared_.find(key);
    if (held == shared_.end()) continue;
    const Watch& watch = WatchOf(held->second);
    if (AffordCopy(consumer, watch.members.size(), context))
      StageMembers(consumer, watch, false, context.world);
  }
}

void WatchRouter::RemoveConsumer(Consumer& consumer) {
  for (const WatchKey key : consumer.follows) Unfollow(consumer, key);
  consumer.follows.clear();
  for (auto next = parked_.begin(); consumer.parked > 0;) {
    const auto watch = next++;
    if (watch->second.holder == &consumer) Unpark(watch);
  }
  for (const auto& [key, id] : consumer.watches) TierOf(consumer).engine.End(id);
}

void WatchRouter::Unfollow(Consumer& consumer, WatchKey key) {
  const auto followers = followers_.find(key);
  std::erase(followers->second, &consumer);
  if (followers->second.empty()) followers_.erase(followers);
  --TierOf(consumer).follows;
  RefreshLocated(key);
}

void WatchRouter::RefreshLocated(WatchKey key) {
  const auto held = shared_.find(key);
  if (held == shared_.end()) return;
  const auto followers = followers_.find(key);
  const auto wants = [](const Consumer* follower) { return follower->outbox.width() > 0; };
  TierOf(*held->second.holder)
      .engine.SetLocated(held->second.id, followers != followers_.end() &&
                                              std::ranges::any_of(followers->second, wants));
}

}  // namespace ambit::core
