#include "core/tick/coordinator.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <chrono>
#include <new>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/checks.h"
#include "core/schema/digest.h"
#include "core/tick/population.h"
#include "core/tick/tick.h"
#include "core/world/snapshot.h"

namespace ambit::core {
namespace {

// For notes that follow a write, which must stand even if memory runs out. What they would have
// said is then missing from a restore.
void UnlessOutOfMemory(absl::FunctionRef<void()> note) {
  try {
    note();
  } catch (const std::bad_alloc&) {
    return;
  }
}

bool NamesUnknownEntity(const Snapshot& world, const Writes& writes) {
  absl::flat_hash_set<EntityId> own(writes.upserts.ids.begin(), writes.upserts.ids.end());
  const auto any_unknown = [&](const auto& table) {
    return std::ranges::any_of(
        table.ids, [&](EntityId id) { return world.FindRow(id) == kNone && !own.contains(id); });
  };
  return any_unknown(writes.moves) || std::ranges::any_of(writes.patches, any_unknown) ||
         std::ranges::any_of(writes.placings, any_unknown);
}

// A merge may drop some of a restore's tracks, so a refusal's "tracks[i]" counts only the rest.
// This renumbers it as the client sent them: `indexes[i]` is that track's index in the restore.
absl::Status WithRestoresIndex(const absl::Status& refusal, std::span<const size_t> indexes) {
  for (size_t i = 0; i < indexes.size(); ++i) {
    absl::string_view rest = refusal.message();
    if (!absl::ConsumePrefix(&rest, absl::StrCat("tracks[", i, "]"))) continue;
    return {refusal.code(), absl::StrCat("tracks[", indexes[i], "]", rest)};
  }
  return refusal;
}

}  // namespace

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
  custody_.Advance();
  absl::StatusOr<World::Commit> commit = request.writes != nullptr
                                             ? WriteInCustody(request, context, result)
                                             : World::Commit{world_->Read(), false};
  AMBIT_RETURN_IF_ERROR(commit.status());
  RecordWriter(request, *commit->view, result);

  // Update everybody's watches, and collect this stream's events.
  if (router_ == nullptr) {
    TellWriter(request, *commit->view, result.receipt);
    return commit;
  }
  const WatchRouter::Context version = RouterContext(*commit->view, context);
  const Instant start = Instant::clock::now();
  const bool done = ChangeWatches([&] {
    if (consumer != nullptr) router_->ApplyEdits(*consumer, edits, *templates, version);
    const Consumer* const scored = request.scores ? consumer : nullptr;
    router_->Update(request.writes != nullptr && !commit->duplicate, version, scored);
    Due due = std::move(result.events.due);  // It is empty, but has memory to reuse.
    router_->ListDue(scored, request.scores_subscribers, version, due);
    router_->Deliver(version);
    if (consumer != nullptr) consumer->outbox.TakeAll(result.events);
    result.events.due = std::move(due);
  });
  if (!done && consumer != nullptr) throw std::bad_alloc();
  ReportFailures(failures, result.events);
  result.watch_time = Instant::clock::now() - start;
  TellWriter(request, *commit->view, result.receipt);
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

// Merges a restore with what the world has, and notes who must hear of the writes.
absl::StatusOr<World::Commit> WorldCoordinator::WriteInCustody(const WriteRequest& request,
                                                               TickContext context,
                                                               TickResult& result) {
  const Recovery* const recovery = request.recovery;
  const uint64_t writer = request.stamp.writer;
  const Writes* writes = request.writes;
  const bool restoring = roster_.restoring();
  if (merger_.merging()) merger_.Expire(Instant::clock::now());
  if (!merger_.merging()) level_merger_.Close();
  const auto too_early = [] {
    return absl::UnavailableError("the tick names what another writer has yet to restore");
  };

  // Each view is released before the write, which can then be in place.
  if (restoring && recovery != nullptr && recovery->keeps &&
      recovery->kind == Recovery::Kind::kOrdinary && NamesUnknownEntity(*world_->Read(), *writes) &&
      roster_.AwaitAgain(writer)) {
    return too_early();
  }
  std::optional<RestoreMerger::Plan> plan;
  if (recovery != nullptr && recovery->kind == Recovery::Kind::kRestore) {
    plan = merger_.Merge(*world_->Read(), *writes, *recovery,
                         {writer, roster_.MomentOf(writer), roster_.HasApplied(writer)}, custody_);
    if (plan->writes) writes = &*plan->writes;
  }
  std::vector<Custody::Displaced> displaced;
  if (custody_.Displaces(writes->owner))
    displaced = custody_.ListDisplaced(*world_->Read(), *writes);

  auto level = MergeLevel(request, context.options.limits);
  AMBIT_RETURN_IF_ERROR(level.status());

  absl::StatusOr<World::Commit> commit =
      Write(*writes, request.stamp, context, result.unknown, *level ? &(*level)->edited : nullptr);
  if (absl::IsNotFound(commit.status()) && recovery != nullptr && roster_.AwaitAgain(writer)) {
    return too_early();
  }
  if (!commit.ok())
    return plan ? WithRestoresIndex(commit.status(), plan->track_indexes) : commit.status();
  if (commit->duplicate) return commit;

  UnlessOutOfMemory([&] {
    if (recovery != nullptr) custody_.Enlist(writer, *recovery);
  });
  UnlessOutOfMemory([&] { NoteLevel(request, *std::move(level), result.receipt); });
  UnlessOutOfMemory([&] {
    const Snapshot& world = *commit->view;
    std::span<const Row> moved;
    if (!writes->moves.ids.empty() &&
        (merger_.dates_fields() || custody_.Inspects(world, writes->owner))) {
      moved = world_->MovedRows();
    }
    custody_.NoteWrites(
        {world, *writes, displaced, moved, recovery, plan ? &plan->restored : nullptr, restoring});
    plan ? merger_.NoteRestore(world, *request.writes, *recovery, *plan)
         : merger_.NoteWrites(world, *writes, moved);
  });
  return commit;
}

absl::StatusOr<std::optional<LevelMerger::Plan>> WorldCoordinator::MergeLevel(
    const WriteRequest& request, const Limits& limits) {
  const Recovery* const recovery = request.recovery;
  if (recovery == nullptr || recovery->kind == Recovery::Kind::kOrdinary) return std::nullopt;
  const uint64_t writer = request.stamp.writer;
  const bool brings_copy =
      recovery->kind == Recovery::Kind::kRestore && recovery->keeps && !roster_.HasApplied(writer);
  const std::shared_ptr<const Level> level = world_->Read()->level();
  return level_merger_.Merge(level,
                             brings_copy ? std::optional(roster_.MomentOf(writer)) : std::nullopt,
                             recovery->remembered, request.writes->level, limits);
}

void WorldCoordinator::NoteLevel(const WriteRequest& request, std::optional<LevelMerger::Plan> plan,
                                 Receipt& receipt) {
  const std::span<const LevelEdit> edits = request.writes->level;
  const uint64_t author = request.recovery != nullptr ? request.stamp.writer : 0;
  if (!plan || (plan->as_remembered && !plan->base_moment)) {
    if (!edits.empty()) custody_.NoteLevel(author, edits);
  } else {
    custody_.NoteLevel(plan->as_remembered ? author : 0, {});
  }
  level_merger_.NoteEdits(edits);
  if (!plan) return;
  receipt.left_out = std::move(plan->edited.left_out);
  level_merger_.NoteMerge(*std::move(plan));
}

absl::StatusOr<World::Commit> WorldCoordinator::Write(const Writes& writes, Stamp stamp,
                                                      TickContext context, UnknownIds& unknown,
                                                      const EditedLevel* level) {
  const uint64_t epoch = world_->epoch();
  try {
    if (router_ != nullptr && router_->tracks_fields())
      router_->BeforeWrite(*world_->Read(), writes);
    absl::StatusOr<World::Commit> commit =
        world_->Write(writes, stamp, context.options.limits, context.pool, unknown,
                      router_ == nullptr ? nullptr : &router_->ChangesFor(writes), level);
    if (commit.ok()) entities_ = commit->view->tree().size();
    return commit;
  } catch (const std::bad_alloc&) {
    if (world_->epoch() != epoch) {
      CloseAllConsumers();
      ownership_.DisownAll();
      custody_.ForgetEntities();
      entities_ = 0;
    }
    throw;
  }
}

void WorldCoordinator::RecordWriter(const WriteRequest& request, const Snapshot& world,
                                    TickResult& result) {
  result.ownership_begun = request.grace && ownership_.Claim(request.stamp.writer, *request.grace);
  if (request.recovery != nullptr) {
    roster_.NoteTick(request.stamp, *request.recovery, result.receipt);
    UnlessOutOfMemory([&] { custody_.Enlist(request.stamp.writer, *request.recovery); });
    restored_.notify_all();
  }
  result.restoring = roster_.restoring();
  ReviewCustody(world);
}

void WorldCoordinator::TellWriter(const WriteRequest& request, const Snapshot& world,
                                  Receipt& receipt) {
  if (request.recovery == nullptr) return;
  custody_.Tell(world, request.stamp.writer, *request.recovery, roster_.restoring(),
                merger_.merging(), receipt);
  keeper_heard_.notify_all();
}

void WorldCoordinator::ReviewCustody(const Snapshot& world) {
  UnlessOutOfMemory(
      [&] { custody_.Review(world, roster_.list(), ownership_, roster_.restoring()); });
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
  may_score_subscribers_ = router_ != nullptr && router_->may_score_subscribers();
}

// Writers that recover or expire.

absl::StatusOr<ResumeReply> WorldCoordinator::Resume(const ResumeRequest& request, Instant now) {
  const std::lock_guard lock(mutex_);
  assert(world_ != nullptr);
  absl::StatusOr<ResumeReply> reply = roster_.Resume(request, now);
  AMBIT_RETURN_IF_ERROR(reply.status());
  custody_.Advance(std::max(request.moment, request.heard));
  if (request.restart) merger_.NoteRestart(now, request.restart->patience);
  const World::View view = world_->Read();
  for (const Body* body : view->extras().ListBodies()) {
    reply->bodies.push_back(body->name());
    reply->body_digests.push_back(DigestOfBody(body->centers(), body->radii()));
  }
  for (const Track* track : view->tracks().List()) {
    reply->tracks.push_back(track->name());
    reply->track_digests.push_back(DigestOf(track->definition()));
  }
  return reply;
}

absl::Status WorldCoordinator::Await(const Expectation& expectation, Instant now) {
  const std::lock_guard lock(mutex_);
  AMBIT_RETURN_IF_ERROR(roster_.Await(expectation, now));
  merger_.NoteRestart(now, expectation.patience);
  return absl::OkStatus();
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
  custody_.Advance();
  custody_.NoteClosing(writer);
  ReviewCustody(*world_->Read());
}

void WorldCoordinator::Listen(uint64_t writer, std::shared_ptr<Doorbell> doorbell) {
  const std::lock_guard lock(mutex_);
  custody_.Listen(writer, std::move(doorbell));
}

void WorldCoordinator::StopListening(uint64_t writer, const Doorbell* doorbell) {
  const std::lock_guard lock(mutex_);
  custody_.StopListening(writer, doorbell);
  keeper_heard_.notify_all();
}

size_t WorldCoordinator::AwaitKeepers(uint64_t& moment, Instant deadline) {
  std::unique_lock lock(mutex_);
  const uint64_t present = custody_.BeginWait();
  if (moment == 0) moment = present;
  size_t unheard = 0;
  keeper_heard_.wait_until(lock, deadline, [&] {
    unheard = is_deleted_ ? 0 : custody_.CountUnheard(moment, roster_.restoring());
    return unheard == 0;
  });
  custody_.EndWait();
  return unheard;
}

void WorldCoordinator::TellOfDeletion(Instant deadline) {
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<Doorbell>> doorbells = custody_.ListDoorbells();
  lock.unlock();
  for (const std::shared_ptr<Doorbell>& doorbell : doorbells) doorbell->RingDeleted();
  for (const std::shared_ptr<Doorbell>& doorbell : doorbells) doorbell->AwaitAnswer(deadline);
}

void WorldCoordinator::NoteFile() {
  const std::lock_guard lock(mutex_);
  const World::View view = world_->Read();
  custody_.NoteFile(*view);
  merger_.NoteFile(*view);
  if (view->level()->has_geometries()) level_merger_.NoteFile(view->space().dimensions);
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
  RemoveEntitiesOf(writers, context);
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
  if (!due.empty()) RemoveEntitiesOf(due, context);
  return next;
}

void WorldCoordinator::RemoveEntitiesOf(const std::vector<uint64_t>& writers, TickContext context) {
  custody_.Advance();
  const Writes writes = custody_.RemovalOf(*world_->Read(), writers);
  const std::vector<Custody::Displaced> displaced = custody_.ListDisplaced(*world_->Read(), writes);
  UnknownIds unknown;
  // Removing entities breaks no limit, so this is never refused.
  const absl::StatusOr<World::Commit> commit = Write(writes, {}, context, unknown);
  if (!commit.ok()) return;
  ownership_.Disown(writers);
  roster_.NoteExpiry(writers);
  UnlessOutOfMemory([&] { custody_.NoteExpiry(writers, displaced); });
  UpdateWatches(*commit->view, true, context);
  EndOrphans(context);
}

void WorldCoordinator::ExpireRoster(Instant now, TickContext context) {
  if (roster_.next_due().value_or(Instant::max()) > now) return;
  const std::lock_guard lock(mutex_);
  const absl::Cleanup finish = [this] { FinishChange(); };
  roster_.Expire(now);
  custody_.Advance();
  ReviewCustody(*world_->Read());
  keeper_heard_.notify_all();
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

bool IsListed(World& world, uint64_t writer) {
  return std::ranges::binary_search(*WorldCoordinator::Of(world)->roster().list(), writer);
}

size_t AwaitKeepers(World& world, uint64_t& moment, Instant deadline) {
  return WorldCoordinator::Of(world)->AwaitKeepers(moment, deadline);
}

void TellOfDeletion(World& world, Instant deadline) {
  WorldCoordinator::Of(world)->TellOfDeletion(deadline);
}

void NoteFile(World& world) { WorldCoordinator::Of(world)->NoteFile(); }

absl::Status AwaitWriters(World& world, const Expectation& expectation, Instant now) {
  return WorldCoordinator::Of(world)->Await(expectation, now);
}

}  // namespace ambit::core
