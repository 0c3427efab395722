#include "core/delivery/router.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/watch/tick_options.h"

namespace ambit::core {
namespace {

constexpr size_t kPrefetchRuns = 8;
// Fewer rows are not worth asking the memory gauge about.
constexpr size_t kManyRows = 16'384;
// Each of the game's ticks looks at every parked watch, so readers may park only so many.
constexpr size_t kMostReadersAwaitingAnchors = 4096;

// About what a follower's copy of one event costs the writer, and how many events a run's own
// header counts as.
constexpr ReaderTime::Duration kTimeToCopyRow{20e-9};
constexpr size_t kRowsOfARun = 4;

// About what a watch or a follow holds, and a member with its events.
constexpr size_t kBytesOfAWatch = 512;
constexpr size_t kBytesOfAMember = 64;

void CutOff(Consumer& consumer, const char* cause) {
  absl::Status reason =
      absl::ResourceExhaustedError(absl::StrCat("events: they were dropped unread, since ", cause));
  consumer.outbox.Close(consumer.read_only ? ForReaders(reason) : reason, true);
  consumer.cut_off = true;
}

void CutOffForTime(Consumer& consumer) { CutOff(consumer, "they would pass the limit of time"); }

bool LagsTooFar(const Consumer& consumer, MemoryGauge* memory) {
  if (memory == nullptr) return false;
  const Outbox::Lag lag = consumer.outbox.lag();
  if (lag.rows < kManyRows) return false;
  // A stream's events wait for its next tick as a matter of course.
  const bool stalled = lag.merging || consumer.kind == Consumer::Kind::kSubscriber;
  return stalled ? memory->IsTight() : memory->Spare() == 0;
}

bool IsSubscribersBudget(const Watch& watch) {
  return watch.budget > 0 && watch.holder->kind == Consumer::Kind::kSubscriber;
}

using Keys = absl::flat_hash_set<WatchKey>;

absl::Status PastLimit(const Consumer& consumer, const std::string& message) {
  const absl::Status status = absl::ResourceExhaustedError(message);
  return consumer.read_only ? ForReaders(status) : status;
}

absl::Status TooManyBytes(const Consumer& consumer, const Limits& limits) {
  return PastLimit(
      consumer,
      absl::StrCat("watches: the settings of the world's watches would pass the limit of ",
                   limits.watch_bytes, " bytes"));
}

absl::Status TooManyWatches(const Consumer& consumer, const char* field, const Limits& limits) {
  return PastLimit(consumer, absl::StrCat(field, ": the world would pass the limit of ",
                                          limits.watches, " watches and follows"));
}

absl::Status TooManyParked(const Consumer& consumer, const Limits& limits) {
  return PastLimit(
      consumer,
      absl::StrCat("watches: those that wait for the world to be restored have more than ",
                   limits.watch_members, " members"));
}

Keys KeysSetBy(const WatchEdits& edits) {
  Keys keys;
  for (const Watches& watches : edits.watches)
    keys.insert(watches.keys.begin(), watches.keys.end());
  return keys;
}

}  // namespace

void ReportFailures(std::span<const WatchFailure> failures, Events& events) {
  if (failures.empty()) return;
  Keys ended(events.ended.begin(), events.ended.end());
  for (const WatchFailure& failure : failures) {
    events.failures.push_back(failure);
    for (const WatchKey key : failure.keys) {
      if (ended.insert(key).second) events.ended.push_back(key);
    }
  }
}

WatchRouter::~WatchRouter() { SetReaderMemory(0); }

void WatchRouter::CutOffForMemory(Consumer& consumer) {
  CutOff(consumer, "the server is short of memory");
}

size_t WatchRouter::BytesToResend() const {
  constexpr size_t kBytesOfARow = 64;
  constexpr size_t kBytesOfASeed = sizeof(EntityId) + sizeof(uint32_t);
  return game_.size() * (kBytesOfARow + sizeof(Parked)) + 2 * game_.template_bytes +
         2 * (game_.engine.members() + game_.parked_members) * kBytesOfASeed;
}

Changes& WatchRouter::ChangesFor(const Writes& writes) {
  changes_.set_detailed((tracks_fields() && fields_->compares_positions()) ||
                        game_.engine.WantsDetail(writes) || readers_.engine.WantsDetail(writes));
  return changes_;
}

void WatchRouter::Update(bool written, const Context& context, const Consumer* stream) {
  // A reader's request does no work on the game's watches.
  const bool by_reader = context.options.reader.has_value();
  std::optional<std::deque<Parked>> woken;
  if (!context.restoring && !parked_.empty()) woken = WakeParked(context);
  if (stream != nullptr) TierOf(*stream).engine.ExpectTick(stream);
  rows_copied_ = 0;
  writing_ = charging_ = written;
  if (written) {
    row_changes_.Note(context.world, changes_);
    if (tracks_fields()) fields_->AfterWrite(context.world, changes_, row_changes_);
  }
  // Readers go first, so that a watch whose key a writer has taken ends before the new one begins.
  if (reader_budget_) UpdateReaders(written, context);
  game_.overrun =
      by_reader ? absl::OkStatus()
                : game_.engine.Update(context.world, written, context.pool, context.options,
                                      [&](const Findings& findings) { Route(findings, context); });
  row_changes_.Forget();
  if (awaiting_.empty() || by_reader || context.restoring || context.overdue) return;
  for (Consumer* follower : std::exchange(awaiting_, {})) {
    follower->awaited_follows = {};
    follower->awaited_list = nullptr;
    MarkPending(*follower);
  }
}

void WatchRouter::UpdateReaders(bool written, const Context& context) {
  ReaderTime& time = reader_budget_->time;
  if (written) time.BeginVersion();
  if (written && tracks_fields()) ChargeForFields();
  readers_.overrun = absl::OkStatus();
  if (readers_.engine.size() == 0) return;
  const auto start = ThreadTime();
  const ReaderTime::Duration allowed = written ? time.left() : time.burst();
  readers_.overrun = ForReaders(readers_.engine.Update(
      context.world, written, one_thread_, reader_budget_->options,
      [&](const Findings& findings) { Route(findings, context); },
      [&] { return ThreadTime() - start > allowed; }));
  // Watches that have ended for their time take no more, so followers are not cut off for them.
  if (written && readers_.overrun.ok()) time.Spend(ThreadTime() - start);
}

void WatchRouter::ChargeForFields() {
  ReaderTime& time = reader_budget_->time;
  // Those that are cut off take no more time, so other readers do not pay for them.
  if (fields_->readers_time() <= time.left()) return time.Spend(fields_->readers_time());
  const FieldBits compared = fields_->compared_for_readers();
  for (Consumer* reader : std::vector(tracked_readers_.begin(), tracked_readers_.end())) {
    if ((reader->outbox.interest().all() & compared) == 0) continue;
    CutOffForTime(*reader);
    // It is removed only once its call has ended, which a client that does not read can put off.
    StopTracking(*reader);
    for (const WatchKey key : reader->follows) RefreshLocated(key);
    for (const auto& [key, id] : reader->watches) readers_.engine.SetLocated(id, false);
  }
}

void WatchRouter::StopTracking(Consumer& subscriber) {
  if (std::exchange(subscriber.tracked, false)) fields_->Remove(subscriber);
  tracked_readers_.erase(&subscriber);
}

void WatchRouter::ListDue(const Consumer* stream, bool subscribers, const Context& context,
                          Due& own) {
  subscribers = subscribers && may_score_subscribers();
  if ((stream == nullptr && !subscribers) || !has_budgets()) return;
  const auto list = [&](Tier& tier, ThreadPool& pool) {
    if (!tier.engine.has_budgets()) return;
    tier.engine.ListDue(
        context.world, pool,
        [&](const Consumer* holder) {
          return holder == stream ||
                 (subscribers && holder->kind == Consumer::Kind::kSubscriber && !holder->cut_off);
        },
        [&](const Watch& watch, std::span<const EntityId> ids) {
          RouteDue(watch, ids, context, own);
        });
  };
  if (context.options.reader) return list(readers_, one_thread_);

  if (reader_budget_ && !std::exchange(charging_, true)) reader_budget_->time.BeginVersion();
  if (subscribers && readers_.engine.has_budgets()) {
    const auto start = ThreadTime();
    list(readers_, one_thread_);
    const ReaderTime::Duration taken = ThreadTime() - start;
    // Those that are cut off are not scored again, so followers are not cut off for them.
    if (taken <= reader_budget_->time.left()) {
      reader_budget_->time.Spend(taken);
    } else {
      for (Consumer* reader : pending_) {
        if (!reader->staged.due.keys.empty()) CutOffForTime(*reader);
      }
    }
  }
  list(game_, context.pool);
}

void WatchRouter::RouteDue(const Watch& watch, std::span<const EntityId> ids,
                           const Context& context, Due& own) {
  const auto stage = [&](Consumer& subscriber) {
    MarkPending(subscriber);
    AppendDue(watch.key, ids, subscriber.staged.due);
  };
  if (watch.holder->kind == Consumer::Kind::kSubscriber) return stage(*watch.holder);
  AppendDue(watch.key, ids, own);
  if (followers_.empty()) return;
  const auto followers = followers_.find(watch.key);
  if (followers == followers_.end()) return;
  for (Consumer* follower : followers->second) {
    if (AffordCopy(*follower, ids.size_bytes() / sizeof(EventRow), context)) stage(*follower);
  }
}

void WatchRouter::SetReaderMemory(size_t bytes) {
  if (!reader_budget_) return;
  *reader_budget_->options.reader->watch_memory +=
      bytes - std::exchange(reader_budget_->memory, bytes);
}

MemoryGauge* WatchRouter::GaugeFor(const Consumer& consumer, const Context& context) const {
  if (consumer.read_only) return reader_budget_->options.memory;
  return context.options.reader ? nullptr : context.options.memory;
}

void WatchRouter::Acknowledge(Consumer& consumer, uint64_t sequence) {
  consumer.staged.header.sequence = sequence;
  consumer.staged.header.answers = true;
  MarkPending(consumer);
}

void WatchRouter::Deliver(const Context& context) {
  for (Consumer* consumer : pending_) {
    BatchHeader& header = consumer->staged.header;
    header.epoch = context.epoch;
    header.version = context.world.version();
    header.clock = context.world.clock();
    if (const auto& keys = consumer->awaited_follows; !keys.empty()) {
      if (consumer->awaited_list == nullptr) {
        consumer->awaited_list =
            std::make_shared<const std::vector<WatchKey>>(keys.begin(), keys.end());
      }
      header.awaited_follows = consumer->awaited_list;
    }
    header.overrun =
        consumer->read_only && !readers_.overrun.ok() ? readers_.overrun : game_.overrun;
    consumer->pending = consumer->any_open = false;
    consumer->staged.first_version = header.version + (writing_ ? 0 : 1);
    if (consumer->tracked && !consumer->cut_off) StageValues(*consumer, context);
    if (LagsTooFar(*consumer, GaugeFor(*consumer, context))) CutOffForMemory(*consumer);
    if (!charging_ || !consumer->read_only || !consumer->outbox.lag().merging) {
      consumer->outbox.Push(consumer->staged);
      continue;
    }
    // Pushing may wait for the thread that merges a stalled reader's events.
    const auto start = std::chrono::steady_clock::now();
    consumer->outbox.Push(consumer->staged);
    reader_budget_->time.Spend(std::chrono::steady_clock::now() - start);
    if (reader_budget_->time.left().count() < 0) CutOffForTime(*consumer);
  }
  pending_.clear();
  SetReaderMemory((readers_.size() + readers_.follows) * kBytesOfAWatch + readers_.template_bytes +
                  (readers_.engine.members() + readers_.parked_members) * kBytesOfAMember);
}

void WatchRouter::Route(const Findings& findings, const Context& context) {
  const Snapshot& world = context.world;
  const EventRow* next = findings.rows.data();
  for (size_t i = 0; i < findings.runs.size(); ++i) {
    __builtin_prefetch(
        &findings.watches[std::min(i + kPrefetchRuns, findings.runs.size() - 1)]->holder);
    const EventRun& run = findings.runs[i];
    const Watch& watch = *findings.watches[i];
    const std::span<const EventRow> rows(next, run.count);
    next += run.count;
    if (!watch.holder->orphaned) Stage(*watch.holder, run, rows);
    if (run.ended) Release(watch);

    if (followers_.empty() || watch.holder->kind != Consumer::Kind::kStream) continue;
    const auto followers = followers_.find(run.key);
    if (followers == followers_.end()) continue;
    if (const auto handed = handed_over_.find(run.key); handed != handed_over_.end()) {
      if (!handed->second) {
        handed->second.emplace(rows.begin(), rows.end());
      } else {
        StageDifference(followers->second, *handed->second, watch, run.ended, context);
        handed_over_.erase(handed);
      }
      continue;
    }
    for (Consumer* follower : followers->second) {
      if (!awaiting_.empty()) StopAwaiting(*follower, run.key);
      if (!AffordCopy(*follower, run.seeded ? watch.size() : rows.size(), context)) continue;
      if (!run.seeded) {
        Stage(*follower, run, rows);
      } else if (run.ended) {
        // Followers never saw the members that the holder started from, so they get no leaves.
        Stage(*follower, {.key = run.key, .ended = true}, {});
      } else {
        StageMembers(*follower, watch, false, world);
      }
    }
  }
}

// Each follower gets a copy of a watch's rows, which its reader will copy twice more: into a
// message, and onto the wire.
bool WatchRouter::AffordCopy(Consumer& follower, size_t rows, const Context& context) {
  if (follower.cut_off) return false;
  if (follower.read_only && charging_) {
    reader_budget_->time.Spend(static_cast<double>(rows + kRowsOfARun) * kTimeToCopyRow);
    if (reader_budget_->time.left().count() < 0) {
      CutOffForTime(follower);
      return false;
    }
  }
  rows_unchecked_ += rows;
  MemoryGauge* const memory = GaugeFor(follower, context);
  if (memory != nullptr && rows_unchecked_ >= kManyRows) {
    // No reader has yet copied any of this change's rows, so the gauge does not show that.
    if (memory->Spare() <= (2 * rows_copied_ + 4 * rows) * sizeof(EventRow)) {
      CutOffForMemory(follower);
      return false;
    }
    rows_unchecked_ = 0;
  }
  rows_copied_ += rows;
  return true;
}

void WatchRouter::Release(const Watch& watch) {
  watch.holder->watches.erase(watch.key);
  if (IsSubscribersBudget(watch)) --subscribers_budgets_;
  const auto held = shared_.find(watch.key);
  if (held != shared_.end() && &WatchOf(held->second) == &watch) shared_.erase(held);
}

// Stages every member of a watch: as entering, or as leaving a watch that has ended.
void WatchRouter::StageMembers(Consumer& consumer, const Watch& watch, bool leaving,
                               const Snapshot& world) {
  members_.clear();
  TierOf(*watch.holder).engine.List(watch, world, members_);
  if (leaving) {
    for (EventRow& row : members_) {
      row = {row.id, row.row, row.generation, Change::kLeftEnded, 0, row.band, false};
    }
  }
  Stage(consumer, {watch.key, static_cast<uint32_t>(members_.size()), leaving, false}, members_);
}

// Stages what turns the members that an ended watch had `before` into those of its successor.
void WatchRouter::StageDifference(std::span<Consumer* const> followers,
                                  std::span<const EventRow> before, const Watch& watch, bool ended,
                                  const Context& context) {
  const Snapshot& world = context.world;
  members_.clear();
  TierOf(*watch.holder).engine.List(watch, world, members_);
  std::vector<EventRow> rows;
  auto old = before.begin();
  const auto leave = [&] {
    const bool removed = world.FindRow(old->id) == kNone;
    rows.emplace_back(*old++).change = ended     ? Change::kLeftEnded
                                       : removed ? Change::kLeftRemoved
                                                 : Change::kLeftUnmatched;
  };
  for (EventRow row : members_) {
    while (old != before.end() && old->id < row.id) leave();
    if (old != before.end() && old->id == row.id) {
      const bool replaced = old->row == kNone;
      row.change = replaced ? Change::kReplaced : Change::kBand;
      row.band_before = old++->band_before;
      row.located = replaced || (watch.located && row_changes_.altered(row.row));
    }
    if (row.is_event() || row.located) rows.push_back(row);
  }
  while (old != before.end()) leave();
  for (Consumer* follower : followers) {
    if (AffordCopy(*follower, rows.size(), context))
      Stage(*follower, {watch.key, static_cast<uint32_t>(rows.size()), ended, false}, rows);
  }
}

void WatchRouter::Stage(Consumer& consumer, EventRun run, std::span<const EventRow> rows) {
  Batch& batch = consumer.staged;
  if (!consumer.tracked) {
    batch.rows.Append(rows);
  } else {
    // A member may have a row only for a field that another subscriber chose.
    const Interest interest = consumer.outbox.interest();
    EventRow* const first = batch.rows.Room(rows.size());
    EventRow* next = first;
    for (const EventRow& row : rows) {
      *next = row;
      if (row.located) {
        const bool is_new = row.change != Change::kBand || run.seeded;
        next->news =
            interest.NewsOf(is_new ? interest.all() : row_changes_.changed_fields(row.row));
      }
      if (row.is_event() || next->news != 0) ++next;
    }
    if (next == first && !rows.empty() && !run.seeded) return;
    batch.rows.EndAt(next);
    run.count = next - first;
  }
  MarkPending(consumer);
  // Watches end before the others are reviewed, unless it is for a limit.
  if (run.ended && consumer.any_open) batch.repeats_keys = true;
  if (!run.ended) consumer.any_open = true;
  batch.runs.push_back(run);
}

void WatchRouter::StageValues(Consumer& subscriber, const Context& context) {
  const Interest& interest = subscriber.outbox.interest();
  fields_->ReadValues(context.world, interest, subscriber.staged);
  // A position alone is paid for with its rows, but other fields may take many times as much.
  if (interest.changed == 0) return;
  AffordCopy(subscriber, BytesOfColumns(subscriber.staged.values->columns) / sizeof(EventRow),
             context);
}

void WatchRouter::MarkPending(Consumer& consumer) {
  if (!std::exchange(consumer.pending, true)) pending_.push_back(&consumer);
}

// Checking and applying edits of watches.

absl::StatusOr<WatchRouter::Templates> WatchRouter::CheckEdits(const Consumer& consumer,
                                                               const WatchEdits& edits,
                                                               const Limits& limits) {
  AMBIT_RETURN_IF_ERROR(CheckKeys(consumer, edits));
  AMBIT_RETURN_IF_ERROR(CheckRoom(consumer, edits, limits));
  Templates templates;
  size_t& bytes = TierOf(consumer).template_bytes;
  for (const Watches& watches : edits.watches) {
    templates.push_back(std::make_shared<WatchTemplate>(watches, bytes));
    if (bytes > limits.watch_bytes) return TooManyBytes(consumer, limits);
  }
  return templates;
}

WatchRouter::Templates WatchRouter::SkipBadEdits(const Consumer& consumer, WatchEdits& edits,
                                                 const Limits& limits,
                                                 std::vector<WatchFailure>& failures) {
  Tier& tier = TierOf(consumer);
  size_t count = tier.size() + tier.follows;
  Templates templates;
  for (size_t i = 0; i < edits.watches.size(); ++i) {
    auto& settings = templates.emplace_back(
        std::make_shared<WatchTemplate>(edits.watches[i], tier.template_bytes));
    absl::Status shared;
    if (tier.parked_members > limits.watch_members) shared = TooManyParked(consumer, limits);
    if (tier.template_bytes > limits.watch_bytes) shared = TooManyBytes(consumer, limits);
    if (!shared.ok()) settings = nullptr;
    for (const WatchKey key : edits.watches[i].keys) {
      absl::Status fault = shared.ok() ? CheckKey(consumer, edits.stamp, i, key) : shared;
      if (fault.ok() && AddsToCount(consumer, key)) {
        fault =
            count < limits.watches ? edits.no_room : TooManyWatches(consumer, "watches", limits);
        if (fault.ok()) ++count;
      }
      if (fault.ok() || !edits.skipped.insert(key).second) continue;
      if (failures.empty() || failures.back().error != fault) failures.push_back({fault, {}});
      failures.back().keys.push_back(key);
    }
  }
  return templates;
}

bool WatchRouter::Holds(const Consumer& consumer, WatchKey key) const {
  if (consumer.watches.contains(key)) return true;
  const auto parked = parked_.find(Scoped(consumer, key));
  return parked != parked_.end() && parked->second.holder == &consumer;
}

absl::Status WatchRouter::CheckFollowsAreNotOwn(const Consumer& consumer,
                                                const WatchEdits& edits) const {
  const Keys dropped(edits.drops.begin(), edits.drops.end());
  const Keys set = KeysSetBy(edits);
  for (const WatchKey key : edits.follows) {
    if (!set.contains(key) && (!Holds(consumer, key) || dropped.contains(key))) continue;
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

absl::Status WatchRouter::CheckKeys(const Consumer& consumer, const WatchEdits& edits) const {
  if (consumer.kind == Consumer::Kind::kSubscriber) return CheckFollowsAreNotOwn(consumer, edits);
  for (size_t i = 0; i < edits.watches.size(); ++i) {
    for (const WatchKey key : edits.watches[i].keys) {
      AMBIT_RETURN_IF_ERROR(CheckKey(consumer, edits.stamp, i, key));
    }
  }
  return absl::OkStatus();
}

absl::Status WatchRouter::CheckKey(const Consumer& consumer, Stamp stamp, size_t message,
                                   WatchKey key) const {
  const auto may_take = [&](const auto& watch) {
    // A broken stream may still run its queued ticks, and must not take back what has passed on.
    const bool passes = stamp.writer != 0 && stamp.writer == watch.stamp.writer &&
                        stamp.sequence >= watch.stamp.sequence;
    const bool yields = watch.holder->read_only || watch.holder->orphaned;
    return watch.holder == &consumer || passes || (yields && !consumer.read_only);
  };
  const auto held = shared_.find(key);
  const auto parked = parked_.find(Scoped(consumer, key));
  if ((held == shared_.end() || may_take(WatchOf(held->second))) &&
      (parked == parked_.end() || may_take(parked->second))) {
    return absl::OkStatus();
  }
  return absl::AlreadyExistsError(absl::StrCat("watches[", message, "].keys: ", key,
                                               " is the key of a watch that another stream holds"));
}

bool WatchRouter::AddsToCount(const Consumer& consumer, WatchKey key) const {
  if (Holds(consumer, key) || consumer.follows.contains(key)) return false;
  const auto in_tier = [&](const auto& watches, auto its_key) {
    const auto found = watches.find(its_key);
    return found != watches.end() && &TierOf(*found->second.holder) == &TierOf(consumer);
  };
  return consumer.kind != Consumer::Kind::kStream ||
         (!in_tier(shared_, key) && !in_tier(parked_, Scoped(consumer, key)));
}

absl::Status WatchRouter::CheckRoom(const Consumer& consumer, const WatchEdits& edits,
                                    const Limits& limits) const {
  const Tier& tier = TierOf(consumer);
  if (tier.parked_members > limits.watch_members && !edits.watches.empty()) {
    return TooManyParked(consumer, limits);
  }
  const size_t before = tier.size() + tier.follows;
  size_t count = before;
  size_t most_added = edits.follows.size();
  for (const Watches& watches : edits.watches) most_added += watches.keys.size();
  if (most_added == 0 || (count + most_added <= limits.watches && edits.no_room.ok()))
    return absl::OkStatus();

  const auto has = [&](WatchKey key) {
    return Holds(consumer, key) || consumer.follows.contains(key);
  };
  Keys given = KeysSetBy(edits);
  given.insert(edits.follows.begin(), edits.follows.end());
  for (const WatchKey key : given) count += AddsToCount(consumer, key) ? 1 : 0;
  for (const WatchKey key : edits.drops) {
    if (has(key) && given.insert(key).second) --count;
  }
  if (count <= limits.watches) return count > before ? edits.no_room : absl::OkStatus();
  return TooManyWatches(consumer, edits.watches.empty() ? "follows" : "watches", limits);
}

void WatchRouter::ApplyEdits(Consumer& consumer, const WatchEdits& edits,
                             const Templates& templates, const Context& context) {
  if (consumer.read_only && !reader_budget_) {
    reader_budget_.emplace(context.options, ReaderTime(context.options.reader->time_share));
  }
  if (consumer.outbox.interest().all() != 0 && !std::exchange(consumer.tracked, true)) {
    if (fields_ == nullptr) fields_ = std::make_unique<FieldTracker>();
    fields_->Add(consumer);
    if (consumer.read_only) tracked_readers_.insert(&consumer);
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
      if (!edits.skipped.empty() && edits.skipped.contains(key)) continue;
      const auto may_await_anchor = [&] {
        return !consumer.read_only ||
               (readers_.parked < kMostReadersAwaitingAnchors && !watches.anchors.empty() &&
                context.world.FindRow(watches.anchors[row]) == kNone);
      };
      const bool parks =
          context.restoring || (context.overdue && edits.carried && may_await_anchor())
              ? !(consumer.kind == Consumer::Kind::kStream ? shared_.contains(key)
                                                           : consumer.watches.contains(key))
              : parked_.contains(Scoped(consumer, key));
      if (!parks) {
        const WatchId id = Claim(consumer, key, edits.carried ? edits.stamp.writer : 0);
        SetWatch(consumer, id, watches, templates[i], row, seed, edits.stamp);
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
      parked.carried |= edits.carried;
    }
  }
}

// A watch that its own stream changes keeps the members that it had.
WatchRouter::Parked& WatchRouter::Park(Consumer& consumer, WatchKey key, Seed seed) {
  if (const auto known = parked_.find(Scoped(consumer, key)); known != parked_.end()) {
    if (known->second.holder == &consumer) return known->second;
    Unpark(known);
  }
  ++consumer.parked;
  ++TierOf(consumer).parked;
  TierOf(consumer).parked_members += seed.ids.size();
  return parked_[Scoped(consumer, key)] = {.holder = &consumer,
                                           .members = {seed.ids.begin(), seed.ids.end()},
                                           .bands = {seed.bands.begin(), seed.bands.end()},
                                           .locate = seed.locate};
}

WatchRouter::Parked WatchRouter::Unpark(ParkedWatches::iterator watch) {
  --watch->second.holder->parked;
  Tier& tier = TierOf(*watch->second.holder);
  --tier.parked;
  tier.parked_members -= watch->second.members.size();
  return std::move(parked_.extract(watch).mapped());
}

std::deque<WatchRouter::Parked> WatchRouter::WakeParked(const Context& context) {
  std::deque<Parked> woken;
  for (auto next = parked_.begin(); next != parked_.end();) {
    const auto entry = next++;
    const Parked& waiting = entry->second;
    const std::vector<EntityId>& anchors = waiting.watches->anchors;
    const bool lacks_anchor = context.overdue && waiting.carried && !anchors.empty() &&
                              context.world.FindRow(anchors[waiting.row]) == kNone;
    if (lacks_anchor || (context.options.reader && !waiting.holder->read_only)) continue;
    const WatchKey key = entry->first.second;
    const Parked& watch = woken.emplace_back(Unpark(entry));
    SetWatch(*watch.holder, Claim(*watch.holder, key), *watch.watches, watch.settings, watch.row,
             {watch.members, watch.bands, watch.locate}, watch.stamp);
  }
  if (parked_.empty()) parked_ = ParkedWatches();
  return woken;
}

void WatchRouter::Drop(Consumer& consumer, const WatchEdits& edits, const Context& context) {
  const Keys set = KeysSetBy(edits);
  const Keys followed(edits.follows.begin(), edits.follows.end());
  for (const WatchKey key : edits.drops) {
    if (const auto parked = parked_.find(Scoped(consumer, key));
        parked != parked_.end() && parked->second.holder == &consumer) {
      if (!set.contains(key)) Unpark(parked);
    } else if (const auto own = consumer.watches.find(key); own != consumer.watches.end()) {
      if (!set.contains(key)) TierOf(consumer).engine.End(own->second);
      if (followed.contains(key)) consumer.staged.repeats_keys = true;
    } else if (!followed.contains(key) && consumer.follows.erase(key) > 0) {
      Unfollow(consumer, key);
      StopAwaiting(consumer, key);
      const auto held = shared_.find(key);
      if (held != shared_.end()) StageMembers(consumer, WatchOf(held->second), true, context.world);
      if (set.contains(key)) consumer.staged.repeats_keys = true;
    }
  }
}

// Finds or adds the consumer's watch of `key`. A stream takes the key from any other that holds it.
// If that was `returning_writer`'s, the key's followers hear only the difference.
WatchId WatchRouter::Claim(Consumer& consumer, WatchKey key, uint64_t returning_writer) {
  const auto [own, added] = consumer.watches.try_emplace(key);
  if (!added) return own->second;
  WatchEngine& engine = TierOf(consumer).engine;
  const WatchId id = own->second = engine.Add(key, &consumer);
  if (consumer.kind == Consumer::Kind::kSubscriber) {
    engine.SetLocated(id, consumer.tracked);
    return id;
  }
  if (const auto [held, unheld] = shared_.try_emplace(key, Shared{&consumer, id}); !unheld) {
    const Shared old = std::exchange(held->second, {&consumer, id});
    TierOf(*old.holder).engine.End(old.id);
    if (const auto followers = followers_.find(key); followers != followers_.end()) {
      if (returning_writer != 0 && WatchOf(old).stamp.writer == returning_writer) handed_over_[key];
      for (Consumer* follower : followers->second) follower->staged.repeats_keys = true;
    }
  }
  RefreshLocated(key);
  return id;
}

void WatchRouter::SetWatch(Consumer& holder, WatchId id, const Watches& watches,
                           std::shared_ptr<const WatchTemplate> settings, uint32_t row, Seed seed,
                           Stamp stamp) {
  WatchEngine& engine = TierOf(holder).engine;
  if (IsSubscribersBudget(engine[id])) --subscribers_budgets_;
  engine.Set(id, watches, std::move(settings), row, seed, stamp);
  if (IsSubscribersBudget(engine[id])) ++subscribers_budgets_;
}

void WatchRouter::Follow(Consumer& consumer, const WatchEdits& edits, const Context& context) {
  for (const WatchKey key : edits.follows) {
    if (!consumer.follows.insert(key).second) continue;
    followers_[key].push_back(&consumer);
    ++TierOf(consumer).follows;
    RefreshLocated(key);
    const auto held = shared_.find(key);
    if (held == shared_.end()) {
      if (!context.overdue || !edits.carried) continue;
      awaiting_.insert(&consumer);
      consumer.awaited_follows.insert(key);
      consumer.awaited_list = nullptr;
      continue;
    }
    const Watch& watch = WatchOf(held->second);
    if (AffordCopy(consumer, watch.size(), context))
      StageMembers(consumer, watch, false, context.world);
  }
}

void WatchRouter::StopAwaiting(Consumer& follower, WatchKey key) {
  if (follower.awaited_follows.erase(key) > 0) follower.awaited_list = nullptr;
}

void WatchRouter::RemoveConsumer(Consumer& consumer) {
  awaiting_.erase(&consumer);
  StopTracking(consumer);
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
  const auto wants = [](const Consumer* follower) { return follower->tracked; };
  TierOf(*held->second.holder)
      .engine.SetLocated(held->second.id, followers != followers_.end() &&
                                              std::ranges::any_of(followers->second, wants));
}

}  // namespace ambit::core
