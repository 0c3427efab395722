#include "core/tick/questions.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <numeric>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/collision/collision_search.h"
#include "core/query/batch/region_runner.h"
#include "core/query/search/nearest.h"
#include "core/race/race_runner.h"
#include "core/region/lines.h"
#include "core/region/phases.h"
#include "core/world/snapshot.h"

namespace ambit::core {
namespace {

// About how much memory one row of the query's answers takes.
size_t RowBytes(const Query& query, const Snapshot& snapshot) {
  Fields fields = query.fields;
  fields.contacts |= std::holds_alternative<ObstacleContacts>(query.collision) ||
                     std::holds_alternative<Ground>(query.collision);
  size_t values = 1 + (query.collides() ? 2 : 0) + (query.races() ? 8 : 0);
  // Most queries ask for ids alone, and the walk below would be a tenth of a small one's cost.
  if (!fields.contacts && !AsksOfEntity(fields)) return values * sizeof(double);
  schema::AnswerColumns::ForEach([&](const Field& column) {
    if (AsksFor(fields, column)) values += column.Width(snapshot.space().dimensions);
  });
  const size_t bytes =
      values * sizeof(double) + (fields.tracks ? sizeof(std::string) + kMaxNameBytes : 0);
  if (!fields.bodies) return bytes;
  size_t longest_name = 0;
  for (const Body* body : snapshot.extras().ListBodies())
    longest_name = std::max(longest_name, body->name().size());
  return bytes + sizeof(std::string) + longest_name;
}

absl::Status TooManyResults(size_t limit, const char* unit) {
  return absl::ResourceExhaustedError(
      absl::StrCat("region: the tick's answers would pass the limit of ", limit, unit));
}

// A collision or race question keeps to its anchor's phase by itself, whatever its region says.
// Only AnyPhase lifts that for a collision question, which then leaves the matter to its region.
bool NeedsPhaseInRegion(const Query& query, const Snapshot& world) {
  if (query.anchors.empty() || !world.extras().has_phases()) return false;
  return !query.races() && (!query.collides() || CountOf<AnyPhase>(query.region) > 0);
}

Query InEnginesForm(Query query, const Snapshot& world) {
  query.region = WithLinesLast(std::move(query.region));
  if (!NeedsPhaseInRegion(query, world)) return query;
  query.region = InAnchorsPhase(std::move(query.region),
                                query.collides() ? Parties::kStayInPhase : Parties::kCrossPhases);
  return query;
}

auto PastOf(const Query& query) {
  return std::tuple(query.moment.past, query.moment.number, query.moment.time);
}

// Puts the queries that rewind last, and the latest of them first, which is the quickest way.
void OrderQueries(std::span<const Query> queries, std::vector<uint32_t>& order) {
  order.resize(queries.size());
  std::iota(order.begin(), order.end(), 0);
  // A standing question's reports follow one another, so it keeps its place.
  const auto stays = [&](uint32_t i) {
    const auto* pairs = std::get_if<Pairs>(&queries[i].collision);
    return queries[i].moment.past == Moment::Past::kPresent ||
           (pairs != nullptr && pairs->standing != 0);
  };
  if (std::ranges::all_of(order, stays)) return;
  // Keys that lie together are much quicker to sort than the queries are.
  std::vector<std::tuple<Moment::Past, uint64_t, double, uint32_t>> keys;
  keys.reserve(order.size());
  for (const uint32_t i : order) {
    const Moment moment = stays(i) ? Moment() : queries[i].moment;
    keys.emplace_back(moment.past, ~moment.number, -moment.time, i);
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, order.begin(), [](const auto& key) { return std::get<3>(key); });
}

}  // namespace

// The moment that was last rewound to.
struct QuestionRunner::Recalled {
  decltype(PastOf({})) moment = PastOf({});
  absl::StatusOr<World::Past> past = World::Past();
};

struct QuestionRunner::Workspace {
  RegionRunner regions;
  NearestRunner nearest;
  CollisionRunner collisions;
  PairRunner pairs;
  RaceRunner races;
  // Queries in the engine's form. They last for the whole tick, since shared sets know a region's
  // parts by their addresses.
  std::list<Query> rewritten;
  std::vector<uint32_t> order;
};

QuestionRunner::QuestionRunner(ThreadPool& pool, const TickOptions& options)
    : pool_(pool), options_(options), workspace_(std::make_unique<Workspace>()) {}

QuestionRunner::~QuestionRunner() = default;

void QuestionRunner::ReleaseMemory() { workspace_ = std::make_unique<Workspace>(); }

void QuestionRunner::Run(World& world, const World::View& present, const Tick& tick,
                         const std::function<bool()>& cancelled, TickResult& result) {
  const Limits& limits = options_.limits;
  TickTimes& times = result.times;
  Instant now = Instant::clock::now();
  result.answers.resize(tick.queries.size());
  StopToken stop(cancelled);
  SharedSets sets(&stop);
  const size_t most_bytes = std::min(limits.tick_bytes, tick.room_for_answers);
  size_t rows = limits.tick_rows;
  size_t bytes = most_bytes;
  Recalled recalled;
  OrderQueries(tick.queries, workspace_->order);
  for (const size_t i : workspace_->order) {
    Answers& answers = result.answers[i];
    const size_t row_bytes = RowBytes(tick.queries[i], *present);
    Ask(world, present, tick.queries[i], std::min(rows, bytes / row_bytes), stop, sets, recalled,
        answers);
    if (absl::IsResourceExhausted(answers.status())) {
      // Only here is it known whether rows or bytes were the tighter limit.
      answers.Fail(rows <= bytes / row_bytes ? TooManyResults(limits.tick_rows, " rows")
                                             : TooManyResults(most_bytes, " bytes"));
    }
    rows -= answers.rows();
    bytes -= answers.rows() * row_bytes;

    const Instant start = std::exchange(now, Instant::clock::now());
    const std::chrono::nanoseconds time = now - start;
    times.queries += time;
    if (time > times.costliest) {
      times.costliest = time;
      times.costliest_query = i;
    }
  }
  workspace_->rewritten.clear();
  result.answer_bytes = most_bytes - bytes;
}

void QuestionRunner::Ask(World& world, const World::View& present, const Query& query,
                         size_t most_rows, StopToken& stop, SharedSets& present_sets,
                         Recalled& recalled, Answers& answers) {
  if (!query.mistake.ok()) return answers.Fail(query.mistake);
  if (query.limit == 0 && query.asks_if_clear()) {
    return answers.Fail(
        FieldError("limit", "is 0, so a line or a site would always read as clear"));
  }
  if (stop.Poll()) return answers.Fail(CancelledError());

  const World::Past* past = nullptr;
  if (query.moment.past != Moment::Past::kPresent) {
    if (recalled.moment != PastOf(query)) {
      recalled.moment = PastOf(query);
      recalled.past = World::Past();  // So that its copies of the world can be used again.
      recalled.past = world.Recall(present, query.moment, pool_);
    }
    if (!recalled.past.ok()) return answers.Fail(recalled.past.status());
    past = &*recalled.past;
  }
  const Snapshot& snapshot = past ? *past->earlier : *present;
  Scene scene(snapshot);
  if (past && past->fraction > 0) scene.Blend(*past->later, past->travel, past->fraction);
  if (query.moment.ahead > 0) scene.Advance(snapshot.velocities(), query.moment.ahead);

  SharedSets own_sets(&stop);
  SharedSets& sets = past || scene.advanced() ? own_sets : present_sets;
  const Query& asked = NeedsPhaseInRegion(query, snapshot) || TestsLines(query.region)
                           ? workspace_->rewritten.emplace_back(InEnginesForm(query, snapshot))
                           : query;
  const Job job{scene,           asked,           answers,   pool_, stop,
                options_.kernel, options_.limits, most_rows, sets};
  if (std::holds_alternative<Pairs>(query.collision)) {
    workspace_->pairs.Run(job, standing_, world.epoch());
  } else if (query.collides()) {
    workspace_->collisions.Run(job);
  } else if (query.races()) {
    workspace_->races.Run(job);
  } else if (NearestRunner::Suits(query)) {
    workspace_->nearest.Run(job);
  } else {
    workspace_->regions.Run(job);
  }
}

}  // namespace ambit::core
