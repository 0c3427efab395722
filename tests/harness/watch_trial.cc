#include "tests/harness/watch_trial.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

namespace ambit::test {

using oracle::Key;
using oracle::Watch;
using oracle::WatchChanges;
using oracle::Writes;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

namespace {

// How a report differs from one that is right, other than in the order of its watches.
std::string Difference(Report right, Report other) {
  if (!other.error.empty()) return other.error;
  for (Report* report : {&right, &other}) {
    std::ranges::stable_sort(report->events, {}, &Event::key);
    std::ranges::sort(report->ended);
    std::ranges::sort(report->due);
  }
  const auto [lacked, extra] = std::ranges::mismatch(right.events, other.events);
  if (lacked == right.events.end() && extra == other.events.end()) {
    if (right.due != other.due) return "differs in what is due";
    return right == other ? "" : "differs in its version, ends, positions or fields";
  }
  const bool lacks =
      extra == other.events.end() || (lacked != right.events.end() && *lacked < *extra);
  return (lacks ? "lacks " + Describe(*lacked) : "has " + Describe(*extra));
}

}  // namespace

// A timeline with history never changes a world that a frame still holds.
WatchTrial::WatchTrial(const WatchSubjectMaker& make_subjects, const oracle::Settings& settings)
    : subjects_(make_subjects(settings)), timeline_({settings.dimensions, 1, settings.ground}) {}

AssertionResult WatchTrial::Tick(size_t stream, const Writes& writes, const WatchChanges& changes) {
  Connect(stream);
  Advance(Cause::kTick, stream, writes, changes);
  report_ = subjects_[0]->Tick(stream, writes, changes);
  const std::string fault = parties_[stream].expected_events->TakeWhole(report_);
  if (!fault.empty()) return Failure(0, stream) << fault;
  if (report_.version != timeline_.version()) {
    return Failure(0, stream) << "is of version " << report_.version;
  }
  for (size_t s = 1; s < subjects_.size(); ++s) {
    const std::string difference = Difference(report_, subjects_[s]->Tick(stream, writes, changes));
    if (!difference.empty()) return Failure(s, stream) << difference;
  }
  return AssertionSuccess();
}

AssertionResult WatchTrial::Refuse(size_t stream, const Writes& writes,
                                   const WatchChanges& changes) {
  for (size_t s = 0; s < subjects_.size(); ++s) {
    if (subjects_[s]->Tick(stream, writes, changes).error.empty()) {
      return Failure(s, stream) << "is not a refusal";
    }
  }
  ++occurrences_["refused"];
  return AssertionSuccess();
}

AssertionResult WatchTrial::Read(size_t subscriber, const WatchChanges& changes) {
  if (subjects_[0]->IsDirect()) return Request(subscriber, changes);
  std::vector<WatchChanges> requests;
  requests.reserve(changes.drops.size() + changes.sets.size());
  for (const Key key : changes.drops) requests.push_back({.drops = {key}});
  for (const oracle::Watches& watches : changes.sets) requests.push_back({.sets = {watches}});
  for (const WatchChanges& request : requests) {
    if (AssertionResult result = Request(subscriber, request); !result) return result;
  }
  return Request(subscriber, {.follows = changes.follows});
}

AssertionResult WatchTrial::Request(size_t subscriber, const WatchChanges& changes) {
  Connect(subscriber);
  Advance(Cause::kRequest, subscriber, {}, changes);
  ExpectedEvents& expected_events = *parties_[subscriber].expected_events;
  const std::vector<Report> reports = subjects_[0]->Read(subscriber, changes);
  for (const Report& report : reports) {
    const std::string fault = expected_events.TakeNext(report);
    if (!fault.empty()) return Failure(0, subscriber) << fault;
  }
  const std::string fault = expected_events.TakeWhole({});
  if (!fault.empty()) return Failure(0, subscriber) << "that never came " << fault;
  for (size_t s = 1; s < subjects_.size(); ++s) {
    const std::vector<Report> others = subjects_[s]->Read(subscriber, changes);
    if (others.size() != reports.size()) return Failure(s, subscriber) << "is missing or extra";
    for (size_t i = 0; i < reports.size(); ++i) {
      const std::string difference = Difference(reports[i], others[i]);
      if (!difference.empty()) return Failure(s, subscriber) << difference;
    }
  }
  return AssertionSuccess();
}

void WatchTrial::HangUp(size_t party) {
  WatchChanges all;
  for (const auto& [key, live] : WatchesOf(party)) all.drops.push_back(key);
  Advance(Cause::kRequest, party, {}, all);
  parties_[party].has_written = false;
  parties_[party].follows.clear();
  parties_[party].expected_events.reset();
  for (const auto& subject : subjects_) subject->HangUp(party, CountWatches());
}

AssertionResult WatchTrial::Kill() {
  HangUp(1);
  AssertionResult result = Tick(0, {});
  for (size_t subscriber = kStreams; result && subscriber < kParties; ++subscriber) {
    result = Read(subscriber);
  }
  if (!result) return result;
  Advance(Cause::kRestore, 0, {}, {});
  for (const auto& subject : subjects_) subject->Kill(timeline_.version(), CountWatches());
  return AssertionSuccess();
}

void WatchTrial::Advance(Cause cause, size_t actor, const Writes& writes,
                         const WatchChanges& changes) {
  timeline_.Apply(writes);
  Frame common = {
      timeline_.version(), *timeline_.At({}), {writes.removes.begin(), writes.removes.end()}};
  for (const auto& [id, entity] : writes.upserts) common.placed.insert(id);
  for (const auto& [id, position] : writes.moves) common.placed.insert(id);
  common.teleported = {writes.teleports.begin(), writes.teleports.end()};
  common.restarted = cause == Cause::kRestore;
  if (!writes.empty()) parties_[actor].has_written = true;
  const bool scores_subscribers = cause == Cause::kTick && parties_[actor].has_written;

  // What may be followed. The streams come first, and fill these in.
  LiveWatches shared;
  std::set<Key> shared_ended;
  std::map<Key, std::vector<oracle::Id>> shared_due;
  for (size_t p = 0; p < kParties; ++p) {
    Party& party = parties_[p];
    auto frame = std::make_shared<Frame>(common);
    Update(party, !writes.empty(), p == actor ? changes : WatchChanges(), *frame);
    if (p < kStreams ? p == actor && cause == Cause::kTick : scores_subscribers) {
      Score(party, *frame);
    }
    if (p < kStreams) {
      shared_due.insert(frame->due.begin(), frame->due.end());
      shared.insert(frame->watches.begin(), frame->watches.end());
      shared_ended.insert(frame->ended.begin(), frame->ended.end());
    }
    for (const Key key : party.follows) {
      if (shared.contains(key)) frame->watches[key] = shared[key];
      if (shared_due.contains(key)) frame->due[key] = shared_due[key];
      if (shared_ended.contains(key)) frame->ended_followed.insert(key);
    }
    if (party.expected_events) party.expected_events->Add(frame);
  }
}

// Leaves the party's own watches in the frame, and those that ended.
void WatchTrial::Update(Party& party, bool written, const WatchChanges& changes, Frame& frame) {
  std::map<Key, const Watch*> reviewed;
  for (const oracle::Watches& watches : changes.sets) {
    for (const Watch& watch : watches) reviewed[watch.key] = &watch;
  }
  for (const Key key : changes.drops) {
    if (party.follows.erase(key) == 1) frame.ended_followed.insert(key);
    if (!reviewed.contains(key) && party.watches.erase(key) == 1) frame.ended.insert(key);
  }
  party.follows.insert(changes.follows.begin(), changes.follows.end());

  const LiveWatches earlier = party.watches;
  for (const auto& [key, live] : earlier) {
    if (written || frame.restarted) reviewed.try_emplace(key, &live->watch);
  }
  for (const auto& [key, watch] : reviewed) {
    std::optional<oracle::Roster> seed;
    if (frame.restarted) {
      seed = oracle::SeedOf(earlier.at(key)->roster.members);
    } else if (!earlier.contains(key)) {
      seed = oracle::SeedOf(watch->members);
      if (!watch->members.empty()) frame.restored[key] = watch->members;
      occurrences_["restored"] += watch->members.size();
    }
    if (seed || watch->budget == 0) party.scores.erase(key);
    if (watch->anchor && !frame.stage.world().contains(*watch->anchor)) {
      party.watches.erase(key);
      frame.ended.insert(key);
      ++occurrences_["lost its anchor"];
      continue;
    }
    oracle::Roster roster = RosterOf(frame.stage, *watch, seed ? *seed : earlier.at(key)->roster);
    if (roster.in_doubt) doubted_.insert(key);
    occurrences_["lingered"] += roster.lingering;
    if (watch->budget > 0) party.scores[key].Follow(roster.members, frame.removed);
    party.watches[key] = std::make_shared<const LiveWatch>(*watch, std::move(roster));
  }
  std::erase_if(party.scores,
                [&party](const auto& entry) { return !party.watches.contains(entry.first); });
  frame.watches = party.watches;
}

void WatchTrial::Score(Party& party, Frame& frame) {
  for (auto& [key, scores] : party.scores) {
    oracle::Scores::Turn turn = scores.Tick(frame.stage, party.watches.at(key)->watch);
    if (turn.in_doubt) doubted_.insert(key);
    if (turn.by_score_alone) ++occurrences_["went by score alone"];
    frame.due[key] = std::move(turn.due);
  }
}

size_t WatchTrial::CountWatches() const {
  size_t count = 0;
  for (const Party& party : parties_) count += party.watches.size();
  return count;
}

void WatchTrial::Connect(size_t party) {
  Party& own = parties_[party];
  if (own.expected_events) return;
  const bool positions =
      WantsPositions(party) || (own.fields.positions && !subjects_[0]->IsDirect());
  own.expected_events.emplace(positions, own.fields, doubted_, occurrences_);
  if (party < kStreams) return;
  for (const auto& subject : subjects_) subject->Subscribe(party, own.fields);
}

AssertionResult WatchTrial::Failure(size_t subject, size_t party) const {
  return ::testing::AssertionFailure()
         << subjects_[subject]->Name() << ", version " << timeline_.version() << ": a report to "
         << (party < kStreams ? "stream " : "subscriber ") << party << " ";
}

}  // namespace ambit::test
