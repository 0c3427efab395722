#include "core/tick/audience.h"

#include <array>
#include <chrono>
#include <new>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/checks.h"
#include "core/delivery/switchboard.h"
#include "core/tick/population.h"

namespace ambit::core {

std::shared_ptr<Audience> Audience::Of(World& world) {
  return std::static_pointer_cast<Audience>(
      world.companion([](World& its) -> std::shared_ptr<World::Companion> {
        return std::make_shared<Audience>(its);
      }));
}

Audience::Audience(World& world)
    : deleted_(absl::NotFoundError("world: has been deleted")),
      out_of_memory_(absl::ResourceExhaustedError(
          "the server ran out of memory, and the world's watches were lost")),
      world_(&world) {}

Audience::~Audience() = default;

auto Audience::PaceReader(std::unique_lock<std::mutex>& lock, const TickOptions& options) {
  while (options.reader && Instant::clock::now() < next_reader_turn_) {
    restored_.wait_until(lock, next_reader_turn_);
  }
  return [this, &options, start = options.reader ? ThreadTime() : std::chrono::nanoseconds()] {
    if (!options.reader) return;
    const auto rest = (ThreadTime() - start) * (1 / options.reader->time_share - 1);
    next_reader_turn_ = Instant::clock::now() + std::chrono::duration_cast<Instant::duration>(rest);
  };
}

absl::StatusOr<World::Commit> Audience::Take(const Turn& turn, Consumer* consumer, Means means,
                                             TurnResult& result) {
  ++waiting_turns_;
  std::unique_lock lock(mutex_);
  --waiting_turns_;
  const absl::Cleanup pace = PaceReader(lock, means.options);
  // Declared before the templates, which must not outlive the switchboard.
  const absl::Cleanup tidy = [this, consumer] {
    if (consumer != nullptr) {
      consumer->idle =
          consumer->watches.empty() && consumer->parked == 0 && consumer->outbox.empty();
      if (consumer->idle) consumers_.erase(consumer);
    }
    Tidy();
  };
  if (turn.recovery != nullptr) {
    AMBIT_RETURN_IF_ERROR(roster_.Admit(turn.stamp.writer, *turn.recovery));
  }
  if (turn.grace) {
    AMBIT_RETURN_IF_ERROR(ownership_.CheckRoom(turn.stamp.writer, means.options.limits.owners));
  }
  absl::StatusOr<Switchboard::Templates> templates = Switchboard::Templates();
  if (consumer != nullptr) {
    if (!consumer->outbox.closure().ok()) throw std::bad_alloc();
    Admit(*consumer);
    templates = board_->Prepare(*consumer, turn.orders, means.options.limits);
    AMBIT_RETURN_IF_ERROR(templates.status());
  }

  absl::StatusOr<World::Commit> commit = turn.writes != nullptr
                                             ? WriteClaims(turn, means, result.unknown)
                                             : World::Commit{world_->Read(), false};
  AMBIT_RETURN_IF_ERROR(commit.status());
  result.ownership_begun = turn.grace && ownership_.Claim(turn.stamp.writer, *turn.grace);
  if (turn.recovery != nullptr) {
    roster_.NoteTick(turn.stamp, commit->view->version(), result.receipt);
    restored_.notify_all();
  }
  result.restoring = roster_.restoring();
  if (board_ == nullptr) return commit;

  const Switchboard::Context context{*commit->view, world_->epoch(), means.pool, means.options,
                                     roster_.restoring()};
  const Instant start = Instant::clock::now();
  const bool done = ChangeWatches([&] {
    if (consumer != nullptr) board_->Give(*consumer, turn.orders, *templates, context);
    board_->Update(turn.writes != nullptr && !commit->duplicate, context);
    board_->Post(context);
    if (consumer != nullptr) consumer->outbox.TakeAll(result.events);
  });
  if (!done && consumer != nullptr) throw std::bad_alloc();
  result.watch_time = Instant::clock::now() - start;
  return commit;
}

std::optional<Instant> Audience::Expire(Instant now, Means means) {
  Writes writes;
  std::optional<Instant> next = ownership_.ListDue(now, writes.remove_owners);
  if (writes.remove_owners.empty()) return next;

  // Asked again, since a writer may have returned while this waited for its turn.
  const std::lock_guard lock(mutex_);
  const absl::Cleanup tidy = [this] { Tidy(); };
  writes.remove_owners.clear();
  next = ownership_.ListDue(now, writes.remove_owners);
  if (writes.remove_owners.empty()) return next;
  UnknownIds unknown;
  // Removing entities breaks no limit, so this is never refused.
  const absl::StatusOr<World::Commit> commit = Write(writes, {}, means, unknown);
  if (!commit.ok()) return next;
  ownership_.Disown(writes.remove_owners);
  roster_.NoteExpiry(writes.remove_owners);
  if (board_ == nullptr) return next;
  const Switchboard::Context context{*commit->view, world_->epoch(), means.pool, means.options,
                                     roster_.restoring()};
  ChangeWatches([&] {
    board_->Update(true, context);
    board_->Post(context);
  });
  return next;
}

void Audience::Subscribe(Consumer& consumer) {
  const std::lock_guard lock(mutex_);
  if (is_deleted_) return consumer.outbox.Close(deleted_, false);
  const World::View view = world_->Read();
  consumer.outbox.Open({world_->epoch(), view->version(), view->clock()});
  Admit(consumer);
}

absl::Status Audience::Request(Consumer& consumer, const Orders& orders, uint64_t sequence,
                               Means means, const std::function<bool()>& cancelled) {
  constexpr std::chrono::milliseconds kPollPeriod(100);
  std::unique_lock lock(mutex_);
  while (roster_.restoring() && consumer.outbox.closure().ok()) {
    if (cancelled && cancelled()) return absl::OkStatus();
    restored_.wait_for(lock, kPollPeriod);
  }
  const absl::Cleanup pace = PaceReader(lock, means.options);
  if (!consumer.outbox.closure().ok()) return absl::OkStatus();
  const absl::Cleanup tidy = [this] { Tidy(); };
  const absl::StatusOr<Switchboard::Templates> templates =
      board_->Prepare(consumer, orders, means.options.limits);
  AMBIT_RETURN_IF_ERROR(templates.status());
  const World::View view = world_->Read();
  const Switchboard::Context context{*view, world_->epoch(), means.pool, means.options};
  ChangeWatches([&] {
    board_->Give(consumer, orders, *templates, context);
    board_->Update(false, context);
    board_->Follow(consumer, orders.follows, context);
    board_->Answer(consumer, sequence);
    board_->Post(context);
  });
  return absl::OkStatus();
}

void Audience::Dismiss(Consumer& consumer, Means means) {
  const std::lock_guard lock(mutex_);
  if (consumers_.erase(&consumer) > 0) EndWatchesOf(std::array{&consumer}, means);
}

void Audience::EvictReaders(Means means) {
  const std::lock_guard lock(mutex_);
  std::vector<Consumer*> readers;
  for (Consumer* consumer : consumers_) {
    if (consumer->read_only) readers.push_back(consumer);
  }
  for (Consumer* reader : readers) {
    Switchboard::CutOffForMemory(*reader);
    consumers_.erase(reader);
  }
  if (!readers.empty()) EndWatchesOf(readers, means);
}

void Audience::EndWatchesOf(std::span<Consumer* const> gone, Means means) {
  if (!consumers_.empty()) {
    const World::View view = world_->Read();
    const Switchboard::Context context{*view, world_->epoch(), means.pool, means.options,
                                       roster_.restoring()};
    ChangeWatches([&] {
      for (Consumer* consumer : gone) board_->Dismiss(*consumer);
      board_->Update(false, context);
      board_->Post(context);
    });
  }
  Tidy();
}

WatchWork Audience::work() {
  const std::lock_guard lock(mutex_);
  return board_ == nullptr ? WatchWork() : board_->engine().work();
}

void Audience::OnDeleted() {
  const std::lock_guard lock(mutex_);
  is_deleted_ = true;
  for (Consumer* consumer : consumers_) {
    if (consumer->kind == Consumer::Kind::kSubscriber) consumer->outbox.Close(deleted_, false);
  }
}

void Audience::OnDestroyed() {
  const std::lock_guard lock(mutex_);
  for (Consumer* consumer : consumers_) {
    consumer->outbox.Close(deleted_, consumer->kind == Consumer::Kind::kStream);
    consumer->watches = {};
    consumer->staged = {};
  }
  consumers_.clear();
  Tidy();
  world_ = nullptr;
  ownership_.DisownAll();
  world_is_gone_ = true;
}

absl::StatusOr<World::Commit> Audience::Write(const Writes& writes, Stamp stamp, Means means,
                                              UnknownIds& unknown) {
  const uint64_t epoch = world_->epoch();
  try {
    absl::StatusOr<World::Commit> commit =
        world_->Write(writes, stamp, means.options.limits, means.pool, unknown,
                      board_ == nullptr ? nullptr : &board_->Expect(writes));
    if (commit.ok()) entities_ = commit->view->tree().size();
    return commit;
  } catch (const std::bad_alloc&) {
    if (world_->epoch() != epoch) {
      GiveUp();
      ownership_.DisownAll();
      entities_ = 0;
    }
    throw;
  }
}

void Audience::Admit(Consumer& consumer) {
  if (board_ == nullptr) {
    board_ = std::make_unique<Switchboard>(world_->settings().space());
  }
  consumers_.insert(&consumer);
}

bool Audience::ChangeWatches(absl::FunctionRef<void()> change) {
  try {
    change();
    return true;
  } catch (const std::bad_alloc&) {
    GiveUp();
    return false;
  }
}

// The next Tidy() frees the watches.
void Audience::GiveUp() {
  for (Consumer* consumer : consumers_) consumer->outbox.Close(out_of_memory_, true);
  consumers_.clear();
}

void Audience::Tidy() {
  if (consumers_.empty()) board_ = nullptr;
  watches_ = board_ == nullptr ? 0 : board_->size();
}

std::optional<Instant> ExpireOwners(World& world, Instant now, ThreadPool& pool,
                                    const TickOptions& options) {
  const std::shared_ptr<Audience> audience = Audience::Of(world);
  const std::optional<Instant> grace = audience->Expire(now, {pool, options});
  audience->ExpireRoster(now, {pool, options});
  return Earlier(grace, audience->roster().next_due());
}

void EvictReaders(World& world, ThreadPool& pool, const TickOptions& options) {
  Audience::Of(world)->EvictReaders({pool, options});
}

size_t EntitiesIn(World& world) { return Audience::Of(world)->entities(); }

size_t WatchesIn(World& world) { return Audience::Of(world)->watches(); }

WatchWork WatchWorkOf(World& world) { return Audience::Of(world)->work(); }

}  // namespace ambit::core
