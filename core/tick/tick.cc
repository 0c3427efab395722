#include "core/tick/tick.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/query/query_runner.h"

namespace ambit::core {
namespace {

absl::Status CheckTick(const Tick& tick, int dimensions, const Limits& limits) {
  AMBIT_RETURN_IF_ERROR(CheckWrites(tick.writes, dimensions));
  size_t room = limits.questions;
  for (size_t i = 0; i < tick.queries.size(); ++i) {
    const Query& query = tick.queries[i];
    const absl::Status status =
        query.questions > room
            ? absl::ResourceExhaustedError(absl::StrCat(
                  "questions: the tick would pass the limit of ", limits.questions, " questions"))
            : CheckQuery(query, dimensions);
    if (!status.ok()) return Prefixed(absl::StrCat("queries[", i, "]."), status);
    room -= query.questions;
  }
  return absl::OkStatus();
}

}  // namespace

struct TickRunner::Workspace {
  QueryRunner queries;
};

TickRunner::TickRunner(ThreadPool& pool, TickOptions options)
    : pool_(pool),
      options_(options),
      workspace_(new Workspace{QueryRunner(pool, options.kernel, options.limits)}) {}

TickRunner::~TickRunner() = default;

absl::Status TickRunner::Run(World& world, const Tick& tick, TickResult& result) {
  AMBIT_RETURN_IF_ERROR(CheckTick(tick, world.settings().dimensions, options_.limits));

  result.unknown.Clear();
  const absl::StatusOr<World::Commit> commit =
      tick.writes.rows() == 0
          ? World::Commit{world.Read(), false}
          : world.Write(tick.writes, tick.stamp, options_.limits, pool_, result.unknown);
  AMBIT_RETURN_IF_ERROR(commit.status());
  const Snapshot& snapshot = *commit->view;
  result.version = snapshot.version();
  result.duplicate = commit->duplicate;

  result.answers.resize(tick.queries.size());
  size_t room = options_.limits.tick_rows;
  for (size_t i = 0; i < tick.queries.size(); ++i) {
    workspace_->queries.Run(snapshot, tick.queries[i], room, result.answers[i]);
    room -= result.answers[i].rows();
  }
  return absl::OkStatus();
}

}  // namespace ambit::core
