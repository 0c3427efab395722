#include "core/collision/pair_runner.h"

#include <cassert>
#include <span>
#include <variant>

#include "core/body/solid.h"
#include "core/collision/pair_join.h"
#include "core/collision/pair_sorter.h"
#include "core/query/batch/question_loop.h"

namespace ambit::core {
namespace {

// Calls `begun` with each pair that is new and `ended` with each that is gone, all in order of ids.
template <typename Begun, typename Ended>
void ForEachChange(std::span<const IdPair> before, std::span<const TouchingPair> now, Begun begun,
                   Ended ended) {
  auto old = before.begin();
  for (const TouchingPair& pair : now) {
    while (old != before.end() && *old < pair.ids) ended(*old++);
    if (old != before.end() && *old == pair.ids) {
      ++old;
    } else {
      begun(pair);
    }
  }
  while (old != before.end()) ended(*old++);
}

// Appends rows, with the columns that the question asks for.
struct RowWriter {
  void Touching(const TouchingPair& pair) const {
    Append(pair.ids, pair.time, /*begun=*/true);
    // Contacts between bodies can be slow. The rows of a cancelled query are thrown away.
    if (!job.query.fields.contacts || job.stop.Poll()) return;
    writer.Append(DeepestContact(SolidAt(pair.slots.slot, pair.time),
                                 SolidAt(pair.slots.other_slot, pair.time)));
  }

  void Ended(IdPair ids) const {
    Append(ids, 0, /*begun=*/false);
    if (job.query.fields.contacts) writer.Append(Contact{});
  }

  void Append(IdPair ids, double time, bool begun) const {
    AnswerColumns& columns = writer.columns();
    columns.ids.push_back(ids.id);
    columns.other_ids.push_back(ids.other_id);
    if (pairs.seconds) columns.times.push_back(time);
    if (pairs.standing != 0) columns.begun.push_back(begun);
  }

  Solid SolidAt(Slot slot, double time) const {
    Solid solid = job.scene.SolidAt(slot);
    if (time == 0) return solid;
    const double* velocity = velocities->values(slot);
    for (int axis = 0; axis < solid.dimensions; ++axis) {
      solid.center[axis] += velocity[axis * kLanes] * time;
    }
    return solid;
  }

  const Job& job;
  const Pairs& pairs;
  const Motion* velocities;
  AnswerWriter& writer;
};

}  // namespace

struct PairRunner::Workspace {
  PairJoin join;
  PairSorter sorter;
  QuestionLoop loop;
  Buffer<IdPair> reported;
};

PairRunner::PairRunner() : workspace_(std::make_unique<Workspace>()) {}

PairRunner::~PairRunner() = default;

void PairRunner::Run(const Job& job, StandingPairs& standing, uint64_t epoch) {
  assert(std::holds_alternative<Pairs>(job.query.collision));
  const auto& pairs = std::get<Pairs>(job.query.collision);
  const double seconds = pairs.seconds.value_or(0);
  const std::shared_ptr<const Motion> velocities =
      seconds > 0 ? job.scene.snapshot().velocities() : nullptr;

  const size_t count = workspace_->join.Run(job, pairs.layers, {velocities.get(), seconds});
  const bool too_many = count > job.limits.pairs;
  std::span<const TouchingPair> now;
  if (!too_many) now = workspace_->sorter.Run(job, workspace_->join.collectors());

  // A question that does not stand is answered as a first report is.
  const bool stands = pairs.standing != 0;
  StandingPairs::Report last;
  if (stands && !pairs.restart) last = standing.Last(pairs.standing, epoch);

  const auto answer = [&](std::span<const Question> group, AnswerWriter& writer, int /*worker*/) {
    if (job.stop.stopped()) return;
    if (too_many) return writer.Fail(group.front().index, Outcome::kTooManyPairs);
    size_t rows = stands ? 0 : count;
    const auto count_row = [&rows](const auto& /*pair*/) { ++rows; };
    if (stands) ForEachChange(last.pairs, now, count_row, count_row);
    if (writer.Open(group.front(), rows) == 0) return;
    const RowWriter row_writer{job, pairs, velocities.get(), writer};
    ForEachChange(
        last.pairs, now, [&](const TouchingPair& pair) { row_writer.Touching(pair); },
        [&](IdPair ids) { row_writer.Ended(ids); });
  };
  workspace_->loop.Run(job, Site{}, [](int /*worker*/) {}, answer);

  if (!stands || !job.answers.status().ok() || job.answers[0].outcome != Outcome::kAnswered) return;
  Buffer<IdPair>& reported = workspace_->reported;
  reported.clear();
  for (const TouchingPair& pair : now) reported.push_back(pair.ids);
  standing.Remember(pairs.standing, epoch, {last.number + 1, reported}, job.limits.pairs);
  job.answers.set_report(last.number + 1);
}

}  // namespace ambit::core
