// The one path of a tick: check, write, watches, questions. Start at TickRunner::Run().
#include "core/tick/tick.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"
#include "core/tick/coordinator.h"
#include "core/tick/questions.h"
#include "core/tick/stream_state.h"
#include "core/world/snapshot.h"
#include "core/writers/holdings.h"
#include "core/writers/records.h"

namespace ambit::core {
namespace {

absl::Status CheckGrace(const Tick& tick) {
  if (tick.writes.owner != tick.owner()) {
    return FieldError("grace", "the writes must have an owner, the writer, exactly if it is given");
  }
  if (tick.recovery && tick.stamp.writer == 0)
    return FieldError("recovery", "needs a writer that is not 0");
  if (!tick.grace) return absl::OkStatus();
  if (tick.stamp.writer == 0) return FieldError("grace", "needs a writer that is not 0");
  if (*tick.grace >= 0 && *tick.grace <= kMaxGraceSeconds) return absl::OkStatus();
  return FieldError("grace", absl::StrCat("is ", RealText(*tick.grace), ", but must be from 0 to ",
                                          kMaxGraceSeconds, " seconds"));
}

absl::Status CheckRecovery(const Tick& tick, int dimensions) {
  if (!tick.recovery) return absl::OkStatus();
  const Recovery& recovery = *tick.recovery;
  const bool changes = tick.writes.rows() > 0 || tick.writes.clock.frame ||
                       tick.writes.clock.time || !tick.watches.empty() ||
                       !tick.drop_watches.empty() || tick.grace ||
                       recovery.kind != Recovery::Kind::kOrdinary;
  AMBIT_RETURN_IF_ERROR(
      RefuseIf(recovery.aside && changes, "recovery.aside", "must change nothing"));
  AMBIT_RETURN_IF_ERROR(
      RefuseIf(recovery.without_backlog && recovery.kind != Recovery::Kind::kRestore,
               "recovery.without_backlog", "is only for a restore"));
  return CheckEach("remembered", recovery.remembered, [dimensions](const Remembered& each) {
    return CheckRemembered(each, dimensions);
  });
}

absl::Status CheckTick(const Tick& tick, int dimensions, const Limits& limits, ThreadPool& pool) {
  AMBIT_RETURN_IF_ERROR(CheckWrites(tick.writes, dimensions, &pool));
  AMBIT_RETURN_IF_ERROR(CheckGrace(tick));
  AMBIT_RETURN_IF_ERROR(CheckRecovery(tick, dimensions));
  AMBIT_RETURN_IF_ERROR(CheckWatches(tick.watches, dimensions, limits));
  size_t room = limits.questions;
  for (size_t i = 0; i < tick.queries.size(); ++i) {
    const Query& query = tick.queries[i];
    absl::Status status =
        query.questions > room
            ? absl::ResourceExhaustedError(absl::StrCat(
                  "questions: the tick would pass the limit of ", limits.questions, " questions"))
            : CheckQuery(query, dimensions);
    if (status.ok()) status = CheckListedIds("region", query.region, limits);
    if (!status.ok()) return Prefixed(absl::StrCat("queries[", i, "]."), status);
    room -= query.questions;
  }
  return absl::OkStatus();
}

bool MakesVersion(const Writes& writes, const WorldSettings& settings) {
  return writes.rows() > 0 || (settings.history > 0 && (writes.clock.frame || writes.clock.time));
}

WriteRequest WriteRequestOf(const Tick& tick, const WorldSettings& settings) {
  // A restore with no writes of its own may still bring loans: its writes to others' entities.
  const bool restores =
      tick.recovery && tick.recovery->keeps && tick.recovery->kind == Recovery::Kind::kRestore;
  return {.writes = restores || MakesVersion(tick.writes, settings) ? &tick.writes : nullptr,
          .stamp = tick.stamp,
          .grace = tick.grace,
          .edits = {.drops = tick.drop_watches,
                    .watches = tick.watches,
                    .stamp = tick.stamp,
                    .no_room = tick.no_room_for_watches,
                    .carried = tick.recovery && tick.recovery->kind != Recovery::Kind::kOrdinary},
          .recovery = tick.recovery ? &*tick.recovery : nullptr};
}

// Empties the parts of a result that writes and watches add to, and keeps their memory.
void ClearWriteResults(TickResult& result) {
  result.unknown.Clear();
  result.events.Clear();
  result.ownership_begun = false;
  result.receipt = {};
  result.watch_time = {};
}

}  // namespace

absl::Status TickRunner::Run(World& world, const Tick& tick, TickResult& result,
                             const std::function<bool()>& cancelled) {
  // 1. Check all that needs no look at the world's entities.
  const Instant start = Instant::clock::now();
  AMBIT_RETURN_IF_ERROR(CheckTick(tick, world.settings().dimensions, options_.limits, pool_));
  const Instant checked = Instant::clock::now();
  result.times = {.check = checked - start};

  // 2. Write the next version, and 3. bring the world's watches up to it.
  const absl::StatusOr<World::Commit> commit = WriteAndUpdateWatches(world, tick, result);
  AMBIT_RETURN_IF_ERROR(commit.status());
  ReportFailures(tick.failed_watches, result.events);
  result.version = commit->view->version();
  result.duplicate = commit->duplicate;
  if (tick.recovery) {
    DescribeHoldings(*commit->view, tick.writes, tick.recovery->kind, result.receipt);
  }
  result.times.write = Instant::clock::now() - checked - result.watch_time;

  // 4. Answer the questions from that version. Other ticks may write meanwhile.
  questions_->Run(world, commit->view, tick, cancelled, result);
  return absl::OkStatus();
}

absl::StatusOr<World::Commit> TickRunner::WriteAndUpdateWatches(World& world, const Tick& tick,
                                                                TickResult& result) {
  ClearWriteResults(result);
  WriteRequest request = WriteRequestOf(tick, world.settings());
  StreamState::PerWorld& stream = stream_->Join(world, request);
  WorldCoordinator& coordinator = *stream.coordinator;
  const bool aside = tick.recovery && tick.recovery->aside;
  // An SDK joins a restore's or a catch-up's events to the next reply, which has its own turn.
  request.scores = !aside && !request.edits.carried;
  request.scores_subscribers = request.scores && (stream.has_written || request.writes != nullptr);

  if (stream.OnlyReads(request)) {
    if (request.scores_subscribers && coordinator.may_score_subscribers()) {
      AMBIT_RETURN_IF_ERROR(
          coordinator.ApplyTick({.scores_subscribers = true}, nullptr, {pool_, options_}, result)
              .status());
    }
    // Read before the world is, so that a half-restored version is never reported as restored.
    result.restoring = coordinator.roster().restoring();
    World::Commit latest{world.Read(), false};
    if (tick.recovery) result.writers = coordinator.roster().list();
    return latest;
  }

  if (tick.recovery) {
    AMBIT_RETURN_IF_ERROR(stream.RegisterWriter(tick.stamp.writer));
  }
  Consumer* const consumer = aside ? nullptr : stream.consumer.get();
  absl::StatusOr<World::Commit> commit =
      coordinator.ApplyTick(request, consumer, {pool_, options_}, result);
  if (commit.ok() && request.writes != nullptr) stream.has_written = true;
  if (stream.consumer != nullptr && stream.consumer->idle) stream.consumer = nullptr;
  if (tick.recovery) result.writers = coordinator.roster().list();
  return commit;
}

TickRunner::TickRunner(ThreadPool& pool, TickOptions options, std::function<bool()> hung_up)
    : pool_(pool),
      options_(options),
      stream_(std::make_unique<StreamState>(pool_, options_, std::move(hung_up))),
      questions_(std::make_unique<QuestionRunner>(pool_, options_)) {}

TickRunner::~TickRunner() { Close(Instant::clock::now()); }

std::optional<Instant> TickRunner::Close(Instant now) { return stream_->Close(now); }

void TickRunner::NoteRefusal(World& world, Stamp stamp) {
  WorldCoordinator::Of(world)->NoteRefusal(stamp);
}

void TickRunner::ReleaseMemory() { questions_->ReleaseMemory(); }

}  // namespace ambit::core
