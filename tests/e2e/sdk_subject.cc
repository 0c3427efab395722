#include "tests/e2e/sdk_subject.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tests/e2e/query_builder.h"
#include "tests/harness/columns.h"

namespace ambit::test {
namespace {

// Null unless the query stands.
const oracle::Pairs* StandingOf(const oracle::Query& query) {
  const auto* pairs = std::get_if<oracle::Pairs>(&query.questions[0].collision);
  return pairs != nullptr && pairs->standing != 0 ? pairs : nullptr;
}

// Whether a tracker takes a report, and then tells the same changes as its rows do.
bool Follows(ContactTracker& tracker, const Answers& answers) {
  if (!tracker.Apply(answers).ok()) return false;
  const Answer report = answers[0];
  std::vector<Pair> begun;
  std::vector<Pair> ended;
  for (size_t row = 0; row < report.begun.size(); ++row) {
    (report.begun[row] != 0 ? begun : ended).push_back({report.ids[row], report.other_ids[row]});
  }
  return std::ranges::equal(tracker.begun(), begun) && std::ranges::equal(tracker.ended(), ended);
}

}  // namespace

Status AddWrites(const oracle::Writes& writes, Tick& tick) {
  Status first_error;
  const auto keep = [&first_error](const Status& status) {
    if (first_error.ok()) first_error = status;
  };
  const auto teleports = [&writes](EntityId id) {
    return std::ranges::count(writes.teleports, id) > 0;
  };
  for (const auto& [name, body] : writes.bodies) {
    const auto [centers, radii] = ColumnsOf(body);
    keep(tick.DefineBody({name, centers, radii}));
  }
  for (const EntityId id : writes.removes) tick.Remove(id);
  for (const auto& [id, entity] : writes.upserts) {
    keep(tick.Upsert({id, entity.position, entity.radius, entity.tags, entity.velocity,
                      ToQuaternion(entity.orientation), entity.body, entity.group, entity.phase,
                      entity.sight, entity.visible_range, entity.priority, entity.concealment,
                      entity.detection}));
    if (teleports(id)) keep(tick.Teleport(id, entity.position));
  }
  for (const oracle::Patch& patch : writes.patches) {
    if (patch.radius) keep(tick.SetRadius(patch.id, *patch.radius));
    if (patch.tags) tick.SetTags(patch.id, *patch.tags);
    if (patch.clear_tags) tick.RemoveTags(patch.id, *patch.clear_tags);
    if (patch.set_tags) tick.AddTags(patch.id, *patch.set_tags);
    if (patch.velocity) keep(tick.SetVelocity(patch.id, *patch.velocity));
    if (patch.orientation) keep(tick.SetOrientation(patch.id, ToQuaternion(*patch.orientation)));
    if (patch.body) keep(tick.SetBody(patch.id, *patch.body));
    if (patch.group) tick.SetGroup(patch.id, *patch.group);
    if (patch.phase) tick.SetPhase(patch.id, *patch.phase);
    if (patch.sight) keep(tick.SetSight(patch.id, *patch.sight));
    if (patch.visible_range) keep(tick.SetVisibleRange(patch.id, *patch.visible_range));
    if (patch.priority) keep(tick.SetPriority(patch.id, *patch.priority));
    if (patch.concealment) keep(tick.SetConcealment(patch.id, *patch.concealment));
    if (patch.detection) keep(tick.SetDetection(patch.id, *patch.detection));
  }
  for (const auto& [id, position] : writes.moves) {
    keep(teleports(id) ? tick.Teleport(id, position) : tick.Move(id, position));
  }
  for (const std::string& name : writes.remove_bodies) keep(tick.RemoveBody(name));
  if (writes.frame) tick.SetFrame(*writes.frame);
  if (writes.time) keep(tick.SetTime(*writes.time));
  return first_error;
}

Result<QueryTicket> SdkSubject::Ask(const oracle::Query& query) {
  const oracle::Pairs* pairs = StandingOf(query);
  if (pairs == nullptr) return tick_.Ask(BuildQuery(query, world_.dimensions()));
  if (pairs->restart) trackers_.erase(pairs->standing);
  const auto entry = trackers_.try_emplace(pairs->standing, BuildPairs(query, world_.dimensions()));
  return tick_.Ask(entry.first->second.NextQuery());
}

ObservedTick SdkSubject::Run(const oracle::Writes& writes,
                             const std::vector<oracle::Query>& queries) {
  tick_.Clear();
  if (const Status added = AddWrites(writes, tick_); !added.ok()) return {added.message()};
  std::vector<QueryTicket> tickets;
  for (const oracle::Query& query : queries) {
    const Result<QueryTicket> ticket = Ask(query);
    if (!ticket.ok()) return {ticket.status().message()};
    tickets.push_back(*ticket);
  }
  const Result<Reply> reply = world_.Run(tick_);
  if (!reply.ok()) return {"the tick failed: " + reply.status().message()};

  ObservedTick tick{.version = reply->version()};
  for (size_t q = 0; q < queries.size(); ++q) {
    const Answers answers = (*reply)[tickets[q]];
    std::vector<Observed>& observed = tick.answers.emplace_back();
    for (size_t i = 0; i < answers.size(); ++i) {
      const Answer answer = answers[i];
      observed.push_back(Observe(answer, answer.status.code() == Code::kNotFound));
      Observed& last = observed.back();
      last.out_of_range = answer.status.code() == Code::kOutOfRange;
      last.report = answers.report();
      if (!answer.status.ok() && !last.not_found && !last.out_of_range) {
        return {answer.status.message()};
      }
    }
    const oracle::Pairs* pairs = StandingOf(queries[q]);
    if (pairs != nullptr && !Follows(trackers_.at(pairs->standing), answers)) {
      return {"a tracker does not follow its report"};
    }
  }
  return tick;
}

}  // namespace ambit::test
