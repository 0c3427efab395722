#include "core/delivery/router.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/watch/memory_gauge.h"

namespace ambit::core {
namespace {

constexpr size_t kPrefetchRuns = 8;
// Fewer are not worth asking the gauge about.
constexpr size_t kManyRows = 16'384;

// About what a follower's copy of one event costs the writer, and of a watch's heading in events.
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

}  // namespace

WatchRouter::~WatchRouter() { SetReaderMemory(0); }

void WatchRouter::CutOffForMemory(Consumer& consumer) {
  CutOff(consumer, "the server is short of memory");
}

Changes& WatchRouter::ChangesFor(const Writes& writes) {
  changes_.set_detailed(game_.engine.WantsDetail(writes) || readers_.engine.WantsDetail(writes));
  return changes_;
}

void WatchRouter::Update(bool written, const Context& context) {
  // A reader's turn does no work on the game's watches.
  const bool by_reader = context.options.reader.has_value();
  const bool wakes = !by_reader && !context.restoring && !parked_.empty();
  const ParkedWatches woken = wakes ? WakeParked() : ParkedWatches();
  rows_copied_ = 0;
  writing_ = written;
  if (written)
    row_changes_.Note(context.world, changes_, game_.engine.locates() || readers_.engine.locates());
  // Readers go first, so that a watch whose key a writer has taken ends before the new one begins.
  if (reader_budget_) UpdateReaders(written, context);
  game_.overrun =
      by_reader ? absl::OkStatus()
                : game_.engine.Update(context.world, written, context.pool, context.options,
                                      [&](const Findings& findings) { Route(findings, context); });
  row_changes_.Forget();
}

void WatchRouter::UpdateReaders(bool written, const Context& context) {
  ReaderTime& time = reader_budget_->time;
  if (written) time.BeginVersion();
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
    header.overrun =
        consumer->read_only && !readers_.overrun.ok() ? readers_.overrun : game_.overrun;
    consumer->pending = consumer->any_open = false;
    if (LagsTooFar(*consumer, GaugeFor(*consumer, context))) CutOffForMemory(*consumer);
    if (!writing_ || !consumer->read_only || !consumer->outbox.lag().merging) {
      consumer->outbox.Push(consumer->staged);
      continue;
    }
    // Posting may wait for the thread that merges a stalled reader's events.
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
    Stage(*watch.holder, run, rows, world);
    if (run.ended) Release(watch);

    if (followers_.empty() || watch.holder->kind != Consumer::Kind::kStream) continue;
    const auto followers = followers_.find(run.key);
    if (followers == followers_.end()) continue;
    for (Consumer* follower : followers->second) {
      if (!AffordCopy(*follower, run.seeded ? watch.members.size() : rows.size(), context))
        continue;
      if (!run.seeded) {
        Stage(*follower, run, rows, world);
      } else if (run.ended) {
        // What the holder started from is nothing to its followers.
        Stage(*follower, {.key = run.key, .ended = true}, {}, world);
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
  if (follower.read_only && writing_) {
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
  const auto held = shared_.find(watch.key);
  if (held != shared_.end() && &WatchOf(held->second) == &watch) shared_.erase(held);
}

// As entering, or as leaving a watch that has ended.
void WatchRouter::StageMembers(Consumer& consumer, const Watch& watch, bool leaving,
                               const Snapshot& world) {
  members_.clear();
  TierOf(*watch.holder).engine.List(watch, world, members_);
  if (leaving) {
    for (EventRow& row : members_) {
      row = {row.id, row.row, row.generation, Change::kLeftEnded, 0, row.band, false};
    }
  }
  Stage(consumer, {watch.key, static_cast<uint32_t>(members_.size()), leaving, false}, members_,
        world);
}

void WatchRouter::Stage(Consumer& consumer, EventRun run, std::span<const EventRow> rows,
                        const Snapshot& world) {
  MarkPending(consumer);
  Batch& batch = consumer.staged;
  // Watches end before the others are reviewed, unless it is for a limit.
  if (run.ended && consumer.any_open) batch.repeats_keys = true;
  if (!run.ended) consumer.any_open = true;
  batch.runs.push_back(run);
  batch.rows.Append(rows);

  const int width = consumer.outbox.width();
  if (width == 0) return;
  for (const EventRow& row : rows) {
    if (!row.located) continue;
    double* position = batch.positions.Room(width);
    world.tree().ReadCenter(world.tree().slot(row.row), position);
    batch.positions.EndAt(position + width);
  }
}

void WatchRouter::MarkPending(Consumer& consumer) {
  if (!std::exchange(consumer.pending, true)) pending_.push_back(&consumer);
}

}  // namespace ambit::core
