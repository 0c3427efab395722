#include "core/tick/coordinator.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <chrono>
#include <new>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/checks.h"
#include "core/tick/population.h"
#include "core/tick/tick.h"
#include "core/writers/holdings.h"

namespace ambit::core {

std::shared_ptr<WorldCoordinator> WorldCoordinator::Of(World& world) {
  return std::static_pointer_cast<WorldCoordinator>(
      world.companion([](World& its) -> std::shared_ptr<World::Companion> {
        return std::make_shared<WorldCoordinator>(its);
      }));
}

WorldCoordinator::WorldCoordinator(World& world)
    : deleted_(absl::NotFoundError("world: has been deleted")),
      out_of_memory_(absl::ResourceExhaustedError(
          "the server ran out of memory, and the world's watches were lost")),
      world_(&world) {}

WorldCoordinator::~WorldCoordinator() = default;

auto WorldCoordinator::PaceReader(std::unique_lock<std::mutex>& lock, const TickOptions& options) {
  while (options.reader && Instant::clock::now() < readers_paused_until_) {
    restored_.wait_until(lock, readers_paused_until_);
  }
  return [this, &options, start = options.reader ? ThreadTime() : std::chrono::nanoseconds()] {
    if (!options.reader) return;
    const auto rest = (ThreadTime() - start) * (1 / options.reader->time_share - 1);
    readers_paused_until_ =
        Instant::clock::now() + std::chrono::duration_cast<Instant::duration>(rest);
  };
}

// A tick.

absl::StatusOr<World::Commit> WorldCoordinator::ApplyTick(const WriteRequest& request,
                                                          Consumer* consumer, TickContext context,
                                                          TickResult& result) {
  assert(consumer != nullptr || request.edits.watches.empty());
  ++waiting_ticks_;
  std::unique_lock lock(mutex_);
  --waiting_ticks_;
  assert(world_ != nullptr);
  const absl::Cleanup pace = PaceReader(lock, context.options);
  // Declared before the templates, which must not outlive the router.
  const absl::Cleanup finish = [this, consumer, context] {
    EndOrphans(context);
    if (consumer != nullptr) {
      consumer->idle =
          consumer->watches.empty() && consumer->parked == 0 && consumer->outbox.empty();
      if (consumer->idle) consumers_.erase(consumer);
    }
    FinishChange();
  };

  // Check what depends on the world's writers and watches.
  AMBIT_RETURN_IF_ERROR(CheckRequest(request, consumer, context.options.limits));
  WatchEdits edits = request.edits;
  std::vector<WatchFailure> failures;
  absl::StatusOr<WatchRouter::Templates> templates = WatchRouter::Templates();
  if (consumer != nullptr) {
    const Limits& limits = context.options.limits;
    templates = edits.carried ? router_->SkipBadEdits(*consumer, edits, limits, failures)
                              : router_->CheckEdits(*consumer, edits, limits);
    // Watches that have no stream make room for those that have.
    if (absl::IsResourceExhausted(templates.status()) && !orphans_.empty() &&
        !consumer->read_only) {
      EndOrphans(context, /*all=*/true);
      if (!consumer->outbox.closure().ok()) throw std::bad_alloc();
      templates = router_->CheckEdits(*consumer, edits, limits);
    }
  }
  AMBIT_RETURN_IF_ERROR(templates.status());

  // Write.
  absl::StatusOr<World::Commit> commit = request.writes != nullptr
                                             ? WriteWithClaims(request, context, result.unknown)
                                             : World::Commit{world_->Read(), false};
  AMBIT_RETURN_IF_ERROR(commit.status());
  RecordWriter(request, commit->view->version(), result);

  // Update everybody's watches, and collect this stream's events.
  if (router_ == nullptr) return commit;
  const WatchRouter::Context version = RouterContext(*commit->view, context);
  const Instant start = Instant::clock::now();
  const bool done = ChangeWatches([&] {
    if (consumer != nullptr) router_->ApplyEdits(*consumer, edits, *templates, version);
    router_->Update(request.writes != nullptr && !commit->duplicate, version);
    router_->Deliver(version);
    if (consumer != nullptr) consumer->outbox.TakeAll(result.events);
  });
  if (!done && consumer != nullptr) throw std::bad_alloc();
  ReportFailures(failures, result.events);
  result.watch_time = Instant::clock::now() - start;
  return commit;
}

absl::Status WorldCoordinator::CheckRequest(const WriteRequest& request, Consumer* consumer,
                                            const Limits& limits) {
  if (request.recovery != nullptr) {
    AMBIT_RETURN_IF_ERROR(roster_.CheckAttempt(request.stamp.writer, *request.recovery));
  }
  if (request.grace) {
    AMBIT_RETURN_IF_ERROR(ownership_.CheckRoom(request.stamp.writer, limits.owners));
  }
  if (consumer == nullptr) return absl::OkStatus();
  if (!consumer->outbox.closure().ok()) throw std::bad_alloc();
  AddConsumer(*consumer);
  return absl::OkStatus();
}

// Leaves out of a restore the entities that another writer has a later claim to, and notes which
// recovering writers lose entities to this tick.
absl::StatusOr<World::Commit> WorldCoordinator::WriteWithClaims(const WriteRequest& request,
                                                                TickContext context,
                                                                UnknownIds& unknown) {
  const Writes* writes = request.writes;
  const bool restores =
      request.recovery != nullptr && request.recovery->kind == Recovery::Kind::kRestore;
  Writes current;
  std::vector<WriterRoster::Loss> losses;
  if (restores || roster_.has_others_than(writes->owner)) {
    // The view is released before the write, which can then be in place.
    const World::View view = world_->Read();
    if (restores) {
      const auto outdated = roster_.ListOutdated(*view, *writes, *request.recovery);
      if (!outdated.empty()) writes = &(current = Without(*writes, outdated));
    }
    losses = roster_.ListLosses(*view, *writes);
  }
  absl::StatusOr<World::Commit> commit = Write(*writes, request.stamp, context, unknown);
  if (commit.ok() && !commit->duplicate) {
    roster_.NoteWrites(*writes, restores ? request.recovery->new_ids : writes->upserts.ids, losses);
  }
  if (absl::IsNotFound(commit.status()) && request.recovery != nullptr &&
      roster_.AwaitAgain(request.stamp.writer)) {
    return absl::UnavailableError("the tick names what another writer has yet to restore");
  }
  return commit;
}

absl::StatusOr<World::Commit> WorldCoordinator::Write(const Writes& writes, Stamp stamp,
                                                      TickContext context, UnknownIds& unknown) {
  const uint64_t epoch = world_->epoch();
  try {
    absl::StatusOr<World::Commit> commit =
        world_->Write(writes, stamp, context.options.limits, context.pool, unknown,
                      router_ == nullptr ? nullptr : &router_->ChangesFor(writes));
    if (commit.ok()) entities_ = commit->view->tree().size();
    return commit;
  } catch (const std::bad_alloc&) {
    if (world_->epoch() != epoch) {
      CloseAllConsumers();
      ownership_.DisownAll();
      entities_ = 0;
    }
    throw;
  }
}

void WorldCoordinator::RecordWriter(const WriteRequest& request, uint64_t version,
                                    TickResult& result) {
  result.ownership_begun = request.grace && ownership_.Claim(request.stamp.writer, *request.grace);
  if (request.recovery != nullptr) {
    roster_.NoteTick(request.stamp, version, result.receipt);
    restored_.notify_all();
  }
  result.restoring = roster_.restoring();
}

// Watches and their consumers.

void WorldCoordinator::UpdateWatches(const Snapshot& world, bool written, TickContext context) {
  if (router_ == nullptr) return;
  const WatchRouter::Context version = RouterContext(world, context);
  ChangeWatches([&] {
    router_->Update(written, version);
    router_->Deliver(version);
  });
}

WatchRouter::Context WorldCoordinator::RouterContext(const Snapshot& world,
                                                     TickContext context) const {
  return {world,           world_->epoch(),     context.pool,
          context.options, roster_.restoring(), roster_.overdue()};
}

bool WorldCoordinator::ChangeWatches(absl::FunctionRef<void()> change) {
  try {
    change();
    return true;
  } catch (const std::bad_alloc&) {
    CloseAllConsumers();
    return false;
  }
}

void WorldCoordinator::Subscribe(Consumer& consumer) {
  const std::lock_guard lock(mutex_);
  assert(world_ != nullptr);
  if (is_deleted_) return consumer.outbox.Close(deleted_, false);
  const World::View view = world_->Read();
  consumer.outbox.Open({world_->epoch(), view->version(), view->clock()});
  AddConsumer(consumer);
}

absl::Status WorldCoordinator::ApplySubscriberRequest(Consumer& consumer, const WatchEdits& edits,
                                                      uint64_t sequence, TickContext context,
                                                      const std::function<bool()>& cancelled) {
  constexpr std::chrono::milliseconds kPollPeriod(100);
  std::unique_lock lock(mutex_);
  while (roster_.restoring() && consumer.outbox.closure().ok()) {
    if (cancelled && cancelled()) return absl::OkStatus();
    restored_.wait_for(lock, kPollPeriod);
  }
  const absl::Cleanup pace = PaceReader(lock, context.options);
  if (!consumer.outbox.closure().ok()) return absl::OkStatus();
  const absl::Cleanup finish = [this] { FinishChange(); };
  const absl::StatusOr<WatchRouter::Templates> templates =
      router_->CheckEdits(consumer, edits, context.options.limits);
  AMBIT_RETURN_IF_ERROR(templates.status());
  const World::View view = world_->Read();
  const WatchRouter::Context version = RouterContext(*view, context);
  ChangeWatches([&] {
    router_->ApplyEdits(consumer, edits, *templates, version);
    router_->Update(false, version);
    router_->Follow(consumer, edits, version);
    router_->Acknowledge(consumer, sequence);
    router_->Deliver(version);
  });
  return absl::OkStatus();
}

void WorldCoordinator::AddConsumer(Consumer& consumer) {
  if (router_ == nullptr) {
    router_ = std::make_unique<WatchRouter>(world_->settings().space());
  }
  consumers_.insert(&consumer);
}

void WorldCoordinator::RemoveConsumer(Consumer& consumer, TickContext context) {
  const std::lock_guard lock(mutex_);
  if (consumers_.erase(&consumer) > 0) EndWatchesOf(std::array{&consumer}, context);
}

void WorldCoordinator::Orphan(std::unique_ptr<Consumer> consumer, uint64_t writer,
                              std::optional<Instant> grace_end, Instant now, TickContext context) {
  const std::lock_guard lock(mutex_);
  if (!consumers_.contains(consumer.get())) return;
  try {
    orphans_.emplace_back(writer, nullptr);
  } catch (const std::bad_alloc&) {
    consumers_.erase(consumer.get());
    return EndWatchesOf(std::array{consumer.get()}, context);
  }
  consumer->orphaned = true;
  consumer->outbox.Close(absl::CancelledError(), true);
  orphans_.back().second = std::move(consumer);
  if (!grace_end || *grace_end > now) roster_.KeepWatches(writer, grace_end, now);
  EndOrphans(context);
}

void WorldCoordinator::EndOrphans(TickContext context, bool all) {
  for (size_t i = orphans_.size(); i-- > 0;) {
    if (!all && roster_.keeps_watches(orphans_[i].first)) continue;
    Consumer* const orphan = orphans_[i].second.get();
    if (consumers_.erase(orphan) > 0) EndWatchesOf(std::array{orphan}, context);
    orphans_[i].swap(orphans_.back());
    orphans_.pop_back();
  }
}

void WorldCoordinator::EvictReaders(TickContext context) {
  const std::lock_guard lock(mutex_);
  assert(world_ != nullptr);
  std::vector<Consumer*> readers;
  for (Consumer* consumer : consumers_) {
    if (consumer->read_only) readers.push_back(consumer);
  }
  for (Consumer* reader : readers) {
    WatchRouter::CutOffForMemory(*reader);
    consumers_.erase(reader);
  }
  if (!readers.empty()) EndWatchesOf(readers, context);
}

void WorldCoordinator::EndWatchesOf(std::span<Consumer* const> gone, TickContext context) {
  if (!consumers_.empty()) {
    const World::View view = world_->Read();
    const WatchRouter::Context version = RouterContext(*view, context);
    ChangeWatches([&] {
      for (Consumer* consumer : gone) router_->RemoveConsumer(*consumer);
      router_->Update(false, version);
      router_->Deliver(version);
    });
  }
  FinishChange();
}

void WorldCoordinator::CloseAllConsumers() {
  for (Consumer* consumer : consumers_) consumer->outbox.Close(out_of_memory_, true);
  consumers_.clear();
}

void WorldCoordinator::FinishChange() {
  if (consumers_.empty()) router_ = nullptr;
  watches_ = router_ == nullptr ? 0 : router_->size();
  bytes_to_resend_watches_ = router_ == nullptr ? 0 : router_->BytesToResend();
}

// Writers that recover or expire.

absl::StatusOr<ResumeReply> WorldCoordinator::Resume(const ResumeRequest& request, Instant now) {
  const std::lock_guard lock(mutex_);
  assert(world_ != nullptr);
  absl::StatusOr<ResumeReply> reply = roster_.Resume(request, now);
  AMBIT_RETURN_IF_ERROR(reply.status());
  const World::View view = world_->Read();
  for (const Body* body : view->extras().ListBodies()) reply->bodies.push_back(body->name());
  for (const Track* track : view->tracks().List()) reply->tracks.push_back(track->name());
  return reply;
}

absl::Status WorldCoordinator::Await(const Expectation& expectation, Instant now) {
  const std::lock_guard lock(mutex_);
  return roster_.Await(expectation, now);
}

absl::Status WorldCoordinator::RegisterWriter(uint64_t writer) {
  const std::lock_guard lock(mutex_);
  return roster_.Register(writer);
}

void WorldCoordinator::UnregisterWriter(uint64_t writer, Instant now) {
  const std::lock_guard lock(mutex_);
  roster_.Unregister(writer, now);
}

void WorldCoordinator::NoteRefusal(Stamp stamp) {
  const std::lock_guard lock(mutex_);
  roster_.NoteRefusal(stamp);
}

void WorldCoordinator::NoteClosing(uint64_t writer) {
  const std::lock_guard lock(mutex_);
  roster_.NoteClosing(writer);
}

void WorldCoordinator::AddWritingStream(const HungUp& hung_up) {
  const std::lock_guard lock(mutex_);
  writing_streams_.insert(&hung_up);
}

void WorldCoordinator::RemoveWritingStream(const HungUp& hung_up) {
  const std::lock_guard lock(mutex_);
  writing_streams_.erase(&hung_up);
  stream_ended_.notify_all();
}

size_t WorldCoordinator::RemoveAbandoned(TickContext context) {
  constexpr std::chrono::seconds kTimeToEnd(5);
  std::unique_lock lock(mutex_);
  assert(world_ != nullptr);
  // A game's successor may come before the game's own call has finished its last tick.
  const Instant deadline = Instant::clock::now() + kTimeToEnd;
  const auto has_hung_up = [](const HungUp* hung_up) { return *hung_up && (*hung_up)(); };
  while (!writing_streams_.empty()) {
    if (!std::ranges::all_of(writing_streams_, has_hung_up)) return 0;
    if (stream_ended_.wait_until(lock, deadline) == std::cv_status::timeout) return 0;
  }
  std::vector<uint64_t> writers = roster_.ListVanished();
  std::erase_if(writers, [this](uint64_t writer) { return ownership_.IsOwner(writer); });
  if (writers.empty()) return 0;
  const absl::Cleanup finish = [this] { FinishChange(); };
  const size_t before = entities_;
  RemoveEntitiesOf(std::move(writers), context);
  return before - entities_;
}

std::optional<Instant> WorldCoordinator::ExpireOwners(Instant now, TickContext context) {
  std::vector<uint64_t> due;
  std::optional<Instant> next = ownership_.ListDue(now, due);
  if (due.empty()) return next;

  // Asked again, since a writer may have returned while this waited for the lock.
  const std::lock_guard lock(mutex_);
  const absl::Cleanup finish = [this] { FinishChange(); };
  assert(world_ != nullptr);
  due.clear();
  next = ownership_.ListDue(now, due);
  if (!due.empty()) RemoveEntitiesOf(std::move(due), context);
  return next;
}

void WorldCoordinator::RemoveEntitiesOf(std::vector<uint64_t> writers, TickContext context) {
  const Writes writes{.remove_owners = std::move(writers)};
  UnknownIds unknown;
  // Removing entities breaks no limit, so this is never refused.
  const absl::StatusOr<World::Commit> commit = Write(writes, {}, context, unknown);
  if (!commit.ok()) return;
  ownership_.Disown(writes.remove_owners);
  roster_.NoteExpiry(writes.remove_owners);
  UpdateWatches(*commit->view, true, context);
  EndOrphans(context);
}

void WorldCoordinator::ExpireRoster(Instant now, TickContext context) {
  if (roster_.next_due().value_or(Instant::max()) > now) return;
  const std::lock_guard lock(mutex_);
  const absl::Cleanup finish = [this] { FinishChange(); };
  roster_.Expire(now);
  EndOrphans(context);
  if (roster_.restoring()) return;
  restored_.notify_all();
  if (router_ != nullptr) UpdateWatches(*world_->Read(), false, context);
}

// The world itself.

void WorldCoordinator::Inspect(absl::FunctionRef<void(const Snapshot&, const WatchEngine*)> look) {
  const std::lock_guard lock(mutex_);
  assert(world_ != nullptr);
  const World::View view = world_->Read();
  look(*view, router_ == nullptr ? nullptr : &router_->engine());
}

WatchWork WorldCoordinator::work() {
  const std::lock_guard lock(mutex_);
  return router_ == nullptr ? WatchWork() : router_->engine().work();
}

void WorldCoordinator::OnDeleted() {
  const std::lock_guard lock(mutex_);
  is_deleted_ = true;
  for (Consumer* consumer : consumers_) {
    if (consumer->kind == Consumer::Kind::kSubscriber) consumer->outbox.Close(deleted_, false);
  }
}

void WorldCoordinator::OnDestroyed() {
  const std::lock_guard lock(mutex_);
  for (Consumer* consumer : consumers_) {
    consumer->outbox.Close(deleted_, consumer->kind == Consumer::Kind::kStream);
    consumer->watches = {};
    consumer->staged = {};
  }
  consumers_.clear();
  FinishChange();
  orphans_.clear();
  world_ = nullptr;
  ownership_.DisownAll();
  world_is_gone_ = true;
}

// The calls that reach a world's coordinator from outside a tick.

std::optional<Instant> ExpireOwners(World& world, Instant now, ThreadPool& pool,
                                    const TickOptions& options) {
  const std::shared_ptr<WorldCoordinator> coordinator = WorldCoordinator::Of(world);
  const std::optional<Instant> grace = coordinator->ExpireOwners(now, {pool, options});
  coordinator->ExpireRoster(now, {pool, options});
  return Earlier(grace, coordinator->roster().next_due());
}

size_t RemoveAbandoned(World& world, ThreadPool& pool, const TickOptions& options) {
  return WorldCoordinator::Of(world)->RemoveAbandoned({pool, options});
}

std::optional<Instant> NoteClosing(World& world, uint64_t writer) {
  const std::shared_ptr<WorldCoordinator> coordinator = WorldCoordinator::Of(world);
  coordinator->NoteClosing(writer);
  return coordinator->roster().next_due();
}

void EvictReaders(World& world, ThreadPool& pool, const TickOptions& options) {
  WorldCoordinator::Of(world)->EvictReaders({pool, options});
}

size_t EntitiesIn(World& world) { return WorldCoordinator::Of(world)->entities(); }

size_t WatchesIn(World& world) { return WorldCoordinator::Of(world)->watches(); }

size_t BytesToResendWatches(World& world) {
  return WorldCoordinator::Of(world)->bytes_to_resend_watches();
}

WatchWork WatchWorkOf(World& world) { return WorldCoordinator::Of(world)->work(); }

absl::StatusOr<ResumeReply> Resume(World& world, const ResumeRequest& request, Instant now) {
  return WorldCoordinator::Of(world)->Resume(request, now);
}

absl::Status AwaitWriters(World& world, const Expectation& expectation, Instant now) {
  return WorldCoordinator::Of(world)->Await(expectation, now);
}

}  // namespace ambit::core
