#include "core/tick/tick.h"

#include <algorithm>
#include <list>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/collision/collision_runner.h"
#include "core/collision/pair_memory.h"
#include "core/collision/pair_runner.h"
#include "core/query/batch/region_runner.h"
#include "core/query/filters/shared_sets.h"
#include "core/query/search/nearest.h"
#include "core/race/race_runner.h"
#include "core/region/phases.h"
#include "core/tick/row_bytes.h"
#include "core/tick/stream_state.h"
#include "core/writers/holdings.h"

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

absl::Status CheckTick(const Tick& tick, int dimensions, const Limits& limits, ThreadPool& pool) {
  AMBIT_RETURN_IF_ERROR(CheckWrites(tick.writes, dimensions, &pool));
  AMBIT_RETURN_IF_ERROR(CheckGrace(tick));
  AMBIT_RETURN_IF_ERROR(CheckWatches(tick.watches, dimensions, limits));
  size_t room = limits.questions;
  for (size_t i = 0; i < tick.queries.size(); ++i) {
    const Query& query = tick.queries[i];
    absl::Status status =
        query.questions > room
            ? absl::ResourceExhaustedError(absl::StrCat(
                  "questions: the tick would pass the limit of ", limits.questions, " questions"))
            : CheckQuestions(query, dimensions);
    if (status.ok()) status = CheckListedIds("region", query.region, limits);
    if (!status.ok()) return Prefixed(absl::StrCat("queries[", i, "]."), status);
    room -= query.questions;
  }
  return absl::OkStatus();
}

bool MakesVersion(const Writes& writes, const WorldSettings& settings) {
  return writes.rows() > 0 || (settings.history > 0 && (writes.clock.frame || writes.clock.time));
}

absl::Status TooManyResults(size_t limit, const char* unit) {
  return absl::ResourceExhaustedError(
      absl::StrCat("region: the tick's answers would pass the limit of ", limit, unit));
}

// A collision or race question keeps to its anchor's phase by itself, whatever its region says.
// Only AnyPhase lifts that for a collision question, which then leaves the matter to its region.
bool NeedsPhaseInRegion(const Query& query, const Snapshot& world) {
  if (query.anchors.empty() || !world.extras().has_phases()) return false;
  if (!std::holds_alternative<std::monostate>(query.race)) return false;
  return std::holds_alternative<std::monostate>(query.collision) ||
         CountOf<AnyPhase>(query.region) > 0;
}

Query WithPhaseInRegion(Query query) {
  const bool collides = !std::holds_alternative<std::monostate>(query.collision);
  query.region = InAnchorsPhase(std::move(query.region),
                                collides ? Parties::kStayInPhase : Parties::kCrossPhases);
  return query;
}

// Lists each key as ended too, though the stream may never have had it.
void ReportFailures(std::span<const WatchFailure> failures, Events& events) {
  if (failures.empty()) return;
  absl::flat_hash_set<WatchKey> ended(events.ended.begin(), events.ended.end());
  for (const WatchFailure& failure : failures) {
    events.failures.push_back(failure);
    for (const WatchKey key : failure.keys) {
      if (ended.insert(key).second) events.ended.push_back(key);
    }
  }
}

// Measures one stretch of time after another, with one reading of the clock for each.
class Stopwatch {
 public:
  std::chrono::nanoseconds Lap() {
    const Instant start = std::exchange(last_, Instant::clock::now());
    return last_ - start;
  }

 private:
  Instant last_ = Instant::clock::now();
};

}  // namespace

absl::Status CheckQuestions(const Query& query, int dimensions) {
  AMBIT_RETURN_IF_ERROR(CheckQuery(query, dimensions));
  AMBIT_RETURN_IF_ERROR(CheckCollision(query, dimensions));
  return CheckRace(query);
}

struct TickRunner::Workspace {
  RegionRunner regions;
  NearestRunner nearest;
  CollisionRunner collisions;
  PairRunner pairs;
  RaceRunner races;
  // They last for the whole tick, since shared sets know a region's parts by their addresses.
  std::list<Query> phased_queries;
};

TickRunner::TickRunner(ThreadPool& pool, TickOptions options)
    : pool_(pool),
      options_(options),
      workspace_(std::make_unique<Workspace>()),
      standing_(std::make_unique<StandingPairs>()),
      stream_(std::make_unique<StreamState>(pool_, options_)) {}

TickRunner::~TickRunner() { Close(std::chrono::steady_clock::now()); }

std::optional<Instant> TickRunner::Close(Instant now) { return stream_->Close(now); }

void TickRunner::NoteRefusal(World& world, Stamp stamp) {
  WorldCoordinator::Of(world)->NoteRefusal(stamp);
}

void TickRunner::ReleaseMemory() { workspace_ = std::make_unique<Workspace>(); }

absl::Status TickRunner::Run(World& world, const Tick& tick, TickResult& result,
                             const std::function<bool()>& cancelled) {
  Stopwatch stopwatch;
  const Limits& limits = options_.limits;
  AMBIT_RETURN_IF_ERROR(CheckTick(tick, world.settings().dimensions, limits, pool_));
  TickTimes& times = result.times = {.check = stopwatch.Lap()};

  const WriteRequest request = {
      .writes = MakesVersion(tick.writes, world.settings()) ? &tick.writes : nullptr,
      .stamp = tick.stamp,
      .grace = tick.grace,
      .edits = {.drops = tick.drop_watches,
                .watches = tick.watches,
                .stamp = tick.stamp,
                .no_room = tick.no_room_for_watches},
      .recovery = tick.recovery ? &*tick.recovery : nullptr};
  const absl::StatusOr<World::Commit> commit = stream_->Take(world, request, result);
  AMBIT_RETURN_IF_ERROR(commit.status());
  ReportFailures(tick.failed_watches, result.events);
  result.version = commit->view->version();
  result.duplicate = commit->duplicate;
  if (tick.recovery)
    DescribeHoldings(*commit->view, tick.writes, tick.recovery->kind, result.receipt);
  times.write = stopwatch.Lap() - result.watch_time;

  result.answers.resize(tick.queries.size());
  StopToken stop(cancelled);
  SharedSets sets(&stop);
  const size_t most_bytes = std::min(limits.tick_bytes, tick.room_for_answers);
  size_t rows = limits.tick_rows;
  size_t bytes = most_bytes;
  for (size_t i = 0; i < tick.queries.size(); ++i) {
    Answers& answers = result.answers[i];
    const size_t row_bytes = RowBytes(tick.queries[i], *commit->view);
    Ask(world, commit->view, tick.queries[i], std::min(rows, bytes / row_bytes), stop, sets,
        answers);
    if (absl::IsResourceExhausted(answers.status())) {
      // Only here is it known which of the two was the tighter.
      answers.Fail(rows <= bytes / row_bytes ? TooManyResults(limits.tick_rows, " rows")
                                             : TooManyResults(most_bytes, " bytes"));
    }
    rows -= answers.rows();
    bytes -= answers.rows() * row_bytes;

    const std::chrono::nanoseconds time = stopwatch.Lap();
    times.queries += time;
    if (time > times.costliest) {
      times.costliest = time;
      times.costliest_query = i;
    }
  }
  workspace_->phased_queries.clear();
  result.answer_bytes = most_bytes - bytes;
  return absl::OkStatus();
}

void TickRunner::Ask(World& world, const World::View& present, const Query& query, size_t most_rows,
                     StopToken& stop, SharedSets& present_sets, Answers& answers) {
  if (!query.mistake.ok()) return answers.Fail(query.mistake);
  if (query.limit == 0 && (std::holds_alternative<LineOfSight>(query.collision) ||
                           std::holds_alternative<Fit>(query.collision))) {
    return answers.Fail(
        FieldError("limit", "is 0, so a line or a site would always read as clear"));
  }
  if (stop.Poll()) return answers.Fail(CancelledError());

  std::optional<World::Past> past;
  if (query.moment.past != Moment::Past::kPresent) {
    absl::StatusOr<World::Past> recalled = world.Recall(present, query.moment);
    if (!recalled.ok()) return answers.Fail(recalled.status());
    past = *std::move(recalled);
  }
  const Snapshot& snapshot = past ? *past->earlier : *present;
  Scene scene(snapshot);
  if (past && past->fraction > 0) scene.Blend(*past->later, past->fraction);
  if (query.moment.ahead > 0) scene.Advance(snapshot.velocities(), query.moment.ahead);

  SharedSets own_sets(&stop);
  SharedSets& sets = past || scene.advanced() ? own_sets : present_sets;
  const Query& asked = NeedsPhaseInRegion(query, snapshot)
                           ? workspace_->phased_queries.emplace_back(WithPhaseInRegion(query))
                           : query;
  const Job job{scene,           asked,           answers,   pool_, stop,
                options_.kernel, options_.limits, most_rows, sets};
  if (std::holds_alternative<Pairs>(query.collision)) {
    workspace_->pairs.Run(job, *standing_, world.epoch());
  } else if (!std::holds_alternative<std::monostate>(query.collision)) {
    workspace_->collisions.Run(job);
  } else if (!std::holds_alternative<std::monostate>(query.race)) {
    workspace_->races.Run(job);
  } else if (NearestRunner::Suits(query)) {
    workspace_->nearest.Run(job);
  } else {
    workspace_->regions.Run(job);
  }
}

}  // namespace ambit::core
