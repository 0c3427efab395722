#include "client/cpp/src/watch/watch_registry.h"

#include <algorithm>
#include <cassert>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/tick/reply_data.h"
#include "client/cpp/src/transport/wire_status.h"
#include "client/cpp/src/watch/encode_watch.h"

namespace ambit::internal {
namespace {

using PendingResend = WatchData::PendingResend;
using Stage = WatchData::Stage;

// Events that no Reply has taken are netted once they have this many rows.
constexpr size_t kRowsWorthNetting = size_t{1} << 20;

// Adds the rows that turn `before` into `after`.
void AddDifference(WatchKey key, const MemberSet& before, const MemberSet& after, Change leave,
                   EventColumns& out) {
  size_t old = 0;
  for (size_t now = 0; now < after.ids.size(); ++now) {
    const EntityId id = after.ids[now];
    for (; old < before.ids.size() && before.ids[old] < id; ++old) {
      out.AddRow(key, before.ids[old], leave, 0);
    }
    if (old == before.ids.size() || before.ids[old] != id) {
      out.AddRow(key, id, Change::kEntered, after.band(now));
    } else if (before.band(old++) != after.band(now)) {
      out.AddRow(key, id, Change::kBand, after.band(now));
    }
  }
  for (; old < before.ids.size(); ++old) out.AddRow(key, before.ids[old], leave, 0);
}

}  // namespace

WatchRegistry::~WatchRegistry() {
  log_.MergeAll();
  for (const Request& request : requests_) {
    for (const Step& step : request.steps) step.edit.watch->unanswered_edits = 0;
  }
  for (const auto& [key, watch] : holders_) {
    if (std::exchange(watch->inherited, false)) watch->members = {};
    if (watch->stage == Stage::kActive) watch->stage = Stage::kPending;
    watch->resend = PendingResend::kNone;
    watch->on_server = false;
  }
}

WatchData* WatchRegistry::Holder(WatchKey key) const {
  const auto holder = holders_.find(key);
  return holder == holders_.end() ? nullptr : holder->second.get();
}

void WatchRegistry::Absorb(Report report) {
  if (report.stream_ended) {
    LoseStream();
    return;
  }
  left_out_.insert(report.left_out.begin(), report.left_out.end());
  if (report.reopened) return Adopt(std::move(report.watches));
  ownership_begun_ |= report.ownership_begun;
  Outcome outcome;
  SettleUpTo(report, outcome);
  if (!report.status.ok()) return;

  const Status overrun = report.events.overrun;
  const auto failures = std::exchange(report.events.failures, {});
  EventColumns events = bases_.empty() ? std::move(report.events) : Rebase(report);
  ApplyRows(events);
  if (!report.restoring) {
    for (const WatchPtr& watch : std::exchange(inheritors_, {})) {
      log_.Merge(watch->key);
      if (std::exchange(watch->inherited, false)) callbacks_.AddMembers(watch, Change::kEntered);
    }
  }
  for (const auto& [key, cause] : failures) EndOnServer(key, cause);
  for (const WatchKey key : events.ended) EndOnServer(key, overrun);
  Record(std::move(events));
  // The server says nothing of a watch that it no longer had.
  for (const WatchPtr& watch : outcome.dropped) {
    if (Holder(watch->key) == watch.get() && watch->resend == PendingResend::kDrop) Close(watch);
  }
}

void WatchRegistry::EndAll(const Status& cause) {
  LoseStream();
  std::vector<WatchPtr> watches;
  watches.reserve(holders_.size());
  for (const auto& [key, watch] : holders_) watches.push_back(watch);
  std::ranges::sort(watches, {}, &WatchData::key);
  for (const WatchPtr& watch : watches) {
    watch->status = cause;
    Close(watch);
  }
}

void WatchRegistry::SettleUpTo(const Report& report, Outcome& outcome) {
  if (!report.status.ok() && options_.subscribes) {
    // The events of earlier requests may be yet to come.
    const auto refused = std::ranges::find(requests_, report.sequence, &Request::sequence);
    if (refused == requests_.end()) return;
    Refuse(*refused, report.status);
    requests_.erase(refused);
    return;
  }
  for (; !requests_.empty() && requests_.front().sequence <= report.sequence;
       requests_.pop_front()) {
    const Request& request = requests_.front();
    if (request.sequence < report.sequence) {
      // Every tick that is sent has a reply, so this one was given up on.
      Settle(request, options_.subscribes ? &outcome : nullptr);
    } else if (report.status.ok()) {
      Settle(request, &outcome);
    } else {
      Refuse(request, report.status);
    }
  }
}

void WatchRegistry::Settle(const Request& request, Outcome* outcome) {
  for (const Step& step : request.steps) {
    const WatchPtr& watch = step.edit.watch;
    Outcome* applied = step.sent ? outcome : nullptr;
    if (step.edit.setting) {
      SettleSet(step, applied);
    } else if (Holder(watch->key) != watch.get()) {
      MarkEnded(watch);
    } else {
      watch->resend = PendingResend::kDrop;
      if (applied != nullptr) applied->dropped.push_back(watch);
    }
  }
  Forget(request);
}

void WatchRegistry::SettleSet(const Step& step, Outcome* applied) {
  const WatchPtr& watch = step.edit.watch;
  const WatchSetting& setting = *step.edit.setting;
  Hold(watch);
  watch->setting = setting;
  const bool anchored = !setting.follows() && !setting.shared->anchors.empty();
  watch->anchor = anchored ? setting.shared->anchors[setting.row] : 0;
  watch->status = {};
  watch->resend = applied != nullptr ? PendingResend::kNone : PendingResend::kSet;
  // Following a key again does not bring its watch back.
  if (watch->stage == Stage::kEnded && !setting.follows()) watch->stage = Stage::kPending;
  if (applied == nullptr) return;

  if (watch->stage == Stage::kPending) watch->stage = Stage::kActive;
  const bool is_new = !std::exchange(watch->on_server, true);
  if (is_new && !step.sent_members && !watch->members.ids.empty()) {
    bases_[watch->key] = {};
  }
  if (watch->inherited) inheritors_.push_back(watch);
}

void WatchRegistry::Refuse(const Request& request, const Status& refusal) {
  const std::optional<size_t> blamed = BlamedIndex(refusal.message(), "watches[");
  for (const Step& step : request.steps) {
    const auto& [watch, setting] = step.edit;
    if (!setting) continue;
    if (step.is_resend) {
      // Resending a watch that is at fault would have every later request refused too.
      const bool at_fault =
          blamed ? !setting->follows() && step.message == *blamed : options_.subscribes;
      if (!step.sent || !at_fault) continue;
      watch->resend = PendingResend::kDrop;
      watch->status = refusal;
    } else if (options_.subscribes && Holder(watch->key) != watch.get()) {
      watch->status = refusal;
      MarkEnded(watch);
    }
  }
  Forget(request);
}

void WatchRegistry::Forget(const Request& request) {
  for (const Step& step : request.steps) {
    const WatchKey key = step.edit.watch->key;
    assert(step.edit.watch->unanswered_edits > 0);
    --step.edit.watch->unanswered_edits;
    NoteIfUnused(step.edit.watch);
    if (step.sent && --in_flight_[key].steps == 0) in_flight_.erase(key);
    const WatchData* holder = Holder(key);
    if (holder != nullptr && (holder->resend != PendingResend::kNone || holder->abandoned))
      Review(key);
  }
}

void WatchRegistry::LoseStream() {
  log_.MergeAll();
  for (; !requests_.empty(); requests_.pop_front()) Settle(requests_.front(), nullptr);
  to_review_.clear();
  bases_.clear();
  inheritors_.clear();
  for (const auto& [key, watch] : holders_) {
    watch->on_server = false;
    if (watch->resend == PendingResend::kNone) watch->resend = PendingResend::kSet;
    Review(key);
  }
}

bool WatchRegistry::InUse(const WatchData& watch) const {
  return watch.unanswered_edits > 0 || Holder(watch.key) == &watch;
}

void WatchRegistry::NoteIfUnused(const WatchPtr& watch) {
  if (watch->listener != nullptr && !watch->abandoned && !InUse(*watch)) unused_.push_back(watch);
}

// To the server, a key that passes from one handle to another is one watch that is being changed.
void WatchRegistry::Hold(const WatchPtr& watch) {
  WatchPtr& holder = holders_[watch->key];
  if (holder == watch) return;
  const bool is_fresh = holder == nullptr && watch->members.ids.empty();
  is_fresh ? log_.Restart(watch->key) : log_.Merge(watch->key);
  calls_back_ |= watch->hears_members;
  const WatchPtr previous = std::exchange(holder, watch);
  if (previous == nullptr) {
    if (by_member_) by_member_->Add(watch->key, watch->members.ids);
    if (options_.subscribes) Append(watch->members.ids, brought_members_);
    return;
  }
  MemberSet members = previous->members;
  MarkEnded(previous);
  NoteIfUnused(previous);
  // Any members that the new holder brought from another registry leave.
  callbacks_.AddMembers(watch, Change::kLeftUnmatched);
  watch->members = std::move(members);
  watch->on_server = std::exchange(previous->on_server, false);
  watch->inherited = true;
}

// Queues a leave for each member that the watch still has, and then its end.
void WatchRegistry::MarkEnded(const WatchPtr& watch) {
  if (Holder(watch->key) == watch.get()) {
    watch->hears_members || by_member_ ? log_.Merge(watch->key) : log_.Restart(watch->key);
    if (by_member_) by_member_->Remove(watch->key, watch->members.ids);
  }
  callbacks_.AddMembers(watch, Change::kLeftEnded);
  watch->members = {};
  watch->inherited = false;
  if (std::exchange(watch->stage, Stage::kEnded) != Stage::kEnded) callbacks_.AddEnd(watch);
}

void WatchRegistry::EndOnServer(WatchKey key, const Status& cause) {
  const auto holder = holders_.find(key);
  if (holder == holders_.end()) return;
  const WatchPtr watch = holder->second;
  if (!cause.ok() && watch->resend != PendingResend::kDrop) watch->status = cause;
  MarkEnded(watch);
  if (watch->setting.follows()) return;
  watch->on_server = false;
  if (watch->resend != PendingResend::kSet) Close(watch);
}

void WatchRegistry::Close(const WatchPtr& watch) {
  if (watch->stage != Stage::kEnded) {
    log_.Merge(watch->key);
    EventColumns leaves{.ended = {watch->key}};
    AddDifference(watch->key, watch->members, {}, Change::kLeftEnded, leaves);
    Record(std::move(leaves));
  }
  MarkEnded(watch);
  watch->setting = {};
  watch->resend = PendingResend::kNone;
  watch->on_server = false;
  bases_.erase(watch->key);
  holders_.erase(watch->key);
  NoteIfUnused(watch);
}

// Turns the rows of each watch that has a base into the difference from its handle's members.
EventColumns WatchRegistry::Rebase(Report& report) {
  const EventColumns& events = report.events;
  const absl::flat_hash_set<WatchKey> awaited(report.awaited_follows.begin(),
                                              report.awaited_follows.end());
  EventColumns rebased{.ended = events.ended, .due = std::move(report.events.due)};
  const absl::flat_hash_set<WatchKey> ended(events.ended.begin(), events.ended.end());
  absl::flat_hash_set<WatchKey> heard = ended;
  heard.insert(rebased.due.keys.begin(), rebased.due.keys.end());
  for (size_t i = 0, begin = 0; i < events.keys.size(); begin += events.counts[i++]) {
    const WatchKey key = events.keys[i];
    const EventRows rows = events.Rows(begin, events.counts[i]);
    if (const auto base = bases_.find(key); base != bases_.end()) {
      base->second.Apply(rows, scratch_);
      heard.insert(key);
      continue;
    }
    for (size_t row = 0; row < rows.ids.size(); ++row) {
      rebased.AddRow(key, rows.ids[row], rows.changes[row], rows.bands[row]);
    }
  }
  absl::erase_if(bases_, [&](const auto& base) {
    const auto& [key, fresh] = base;
    if ((report.restoring || awaited.contains(key)) && !heard.contains(key)) return false;
    log_.Merge(key);
    const WatchData& watch = *Holder(key);
    const bool ends = ended.contains(key) || watch.resend == PendingResend::kDrop;
    AddDifference(key, watch.members, fresh, ends ? Change::kLeftEnded : Change::kLeftUnmatched,
                  rebased);
    return true;
  });
  return rebased;
}

void WatchRegistry::ApplyRows(const EventColumns& events) {
  log_.Add(events);
  if (!calls_back_ && !options_.subscribes && !by_member_) return;
  for (size_t i = 0, begin = 0; i < events.keys.size(); begin += events.counts[i++]) {
    const auto holder = holders_.find(events.keys[i]);
    if (holder == holders_.end()) continue;
    const WatchPtr& watch = holder->second;
    // A followed key has been used again.
    if (watch->stage == Stage::kEnded) watch->stage = Stage::kActive;
    const EventRows rows = events.Rows(begin, events.counts[i]);
    if (watch->hears_members) callbacks_.AddRows(watch, rows);
    if (by_member_) by_member_->Apply(events.keys[i], rows);
  }
}

std::span<const WatchKey> WatchRegistry::WatchesHolding(EntityId id) {
  const Lock held = lock();
  if (!by_member_) {
    log_.MergeAll();
    WatchesByMember all;
    for (const auto& [key, watch] : holders_) all.Add(key, watch->members.ids);
    by_member_ = std::move(all);
  }
  by_member_->Find(id, holding_);
  std::erase_if(holding_, [this](WatchKey key) {
    const WatchData& watch = *Holder(key);
    return watch.abandoned || watch.inherited;
  });
  std::ranges::sort(holding_);
  return holding_;
}

void WatchRegistry::Record(EventColumns events) {
  if (untaken_.empty()) {
    untaken_ = std::move(events);
    rows_when_netted_ = untaken_.size();
    return;
  }
  untaken_.Append(std::move(events));
  // A game whose every reply comes late must not pile up rows for ever.
  if (untaken_.size() > kRowsWorthNetting + 2 * rows_when_netted_) {
    untaken_.Net();
    rows_when_netted_ = untaken_.size();
  }
}

EventColumns WatchRegistry::TakeEvents() {
  std::vector<WatchKey>& ended = untaken_.ended;
  std::erase_if(ended, [this](WatchKey key) {
    const WatchData* holder = Holder(key);
    return holder != nullptr && holder->stage == Stage::kActive;
  });
  std::ranges::sort(ended);
  ended.erase(std::unique(ended.begin(), ended.end()), ended.end());
  untaken_.NetDue();
  return std::exchange(untaken_, {});
}

void WatchRegistry::MoveInto(ReplyData& reply) {
  reply.events = untaken_.empty() ? nullptr : std::make_shared<EventColumns>(TakeEvents());
  reply.ownership_begun = std::exchange(ownership_begun_, false);
  reply.recovered |= std::exchange(recovered_, false);
  reply.writer_lost |= std::exchange(writer_lost_, false);
  reply.left_out.assign(left_out_.begin(), left_out_.end());
  left_out_.clear();
}

void WatchRegistry::PutBack(ReplyData& reply) {
  if (const auto events = std::exchange(reply.events, nullptr)) {
    Record(std::exchange(untaken_, std::move(*events)));
  }
  ownership_begun_ |= std::exchange(reply.ownership_begun, false);
  recovered_ |= std::exchange(reply.recovered, false);
  writer_lost_ |= std::exchange(reply.writer_lost, false);
  for (std::string& each : std::exchange(reply.left_out, {})) left_out_.insert(std::move(each));
}

void WatchRegistry::TakeCallbacks(CallbackColumns& out, bool may_release) {
  callbacks_.Take(out);
  if (!may_release) return;
  std::ranges::sort(unused_);
  unused_.erase(std::unique(unused_.begin(), unused_.end()), unused_.end());
  for (const WatchPtr& watch : unused_) {
    if (!watch->abandoned && !InUse(*watch)) out.Add(watch->listener, CallbackColumns::kRelease);
  }
  unused_.clear();
}

void WatchRegistry::Notify() {
  const std::shared_ptr<WatchRegistry> self = shared_from_this();
  callbacks_.Deliver();
}

Status WatchRegistry::CheckNotNotifying() const {
  if (!notifying()) return {};
  return {Code::kFailedPrecondition, "a watch's callback cannot wait for a reply or an update"};
}

Status WatchRegistry::Check(const WatchEdits& edits) const {
  for (const WatchEdit& edit : edits.list) {
    const auto registry = edit.watch->registry.lock();
    if (registry && registry.get() != this) {
      return Invalid("watch", "belongs to another World or Subscription (key " +
                                  std::to_string(edit.watch->key) + ")");
    }
  }
  return {};
}

WatchRequest WatchRegistry::Prepare(const WatchEdits& edits, uint64_t sequence) {
  std::vector<Step> steps;
  AddResends(steps);
  for (const WatchEdit& edit : edits.list) {
    if (edit.watch->abandoned) continue;
    edit.watch->registry = weak_from_this();
    steps.push_back({edit});
  }
  if (steps.empty()) return {};
  ChooseStepsToSend(steps);

  WatchRequest request;
  std::vector<std::vector<Step*>> templates;
  absl::flat_hash_map<std::pair<const core::Watches*, bool>, size_t> template_index;
  for (Step& step : steps) {
    if (!step.sent) continue;
    const auto& [watch, setting] = step.edit;
    if (!setting || setting->follows()) {
      (setting ? request.follows : request.drops).push_back(watch->key);
      continue;
    }
    const auto [entry, is_new] =
        template_index.try_emplace({setting->shared.get(), step.is_resend}, templates.size());
    if (is_new) templates.emplace_back();
    templates[entry->second].push_back(&step);
  }
  size_t members_left = options_.sends_members ? kMaxMembersSent : 0;
  for (const std::vector<Step*>& rows : templates) EncodeSets(rows, members_left, request);

  for (const Step& step : steps) {
    ++step.edit.watch->unanswered_edits;
    if (!step.sent) continue;
    KeyInFlight& key = in_flight_[step.edit.watch->key];
    ++key.steps;
    key.holder = step.edit.setting ? step.edit.watch.get() : nullptr;
  }
  requests_.push_back({sequence, std::move(steps)});
  return request;
}

void WatchRegistry::AddResends(std::vector<Step>& steps) {
  if (std::exchange(review_all_, false)) {
    to_review_.clear();
    for (const auto& [key, watch] : holders_) Review(key);
  }
  for (const WatchKey key : std::exchange(to_review_, {})) {
    const auto holder = holders_.find(key);
    // A key that is in flight is reviewed again when it lands.
    if (holder == holders_.end() || in_flight_.contains(key)) continue;
    const WatchPtr& watch = holder->second;
    if (watch->abandoned || watch->resend == WatchData::PendingResend::kDrop) {
      steps.push_back({.edit = {watch, std::nullopt}, .is_resend = true});
    } else if (watch->resend == WatchData::PendingResend::kSet) {
      steps.push_back({.edit = {watch, watch->setting}, .is_resend = true});
    }
  }
}

// Only the last step for a key is sent. Dropping a handle that has lost its key leaves the key be.
void WatchRegistry::ChooseStepsToSend(std::vector<Step>& steps) const {
  absl::flat_hash_map<WatchKey, Step*> latest(steps.size());
  for (Step& step : steps) {
    const WatchKey key = step.edit.watch->key;
    Step*& last = latest[key];
    if (!step.edit.setting) {
      const auto flying = in_flight_.find(key);
      const WatchData* holder = last != nullptr              ? last->edit.watch.get()
                                : flying != in_flight_.end() ? flying->second.holder
                                                             : Holder(key);
      if (holder != step.edit.watch.get()) continue;
    }
    if (last != nullptr) last->sent = false;
    last = &step;
    step.sent = true;
  }
}

void WatchRegistry::EncodeSets(std::span<Step* const> steps, size_t& members_left,
                               WatchRequest& out) const {
  core::Watches& message = out.sets.emplace_back();
  std::vector<uint32_t> rows;
  rows.reserve(steps.size());
  for (Step* step : steps) {
    const WatchKey key = step->edit.watch->key;
    message.keys.push_back(key);
    rows.push_back(step->edit.setting->row);
    step->message = out.sets.size() - 1;
    // With an earlier step in flight, there is no knowing what the members will be by then.
    const WatchData* holder = Holder(key);
    const size_t members = holder != nullptr && !holder->on_server ? holder->members.ids.size() : 0;
    step->sent_members = members > 0 && members <= members_left && !in_flight_.contains(key);
    if (step->sent_members) members_left -= members;
  }
  EncodeWatches(*steps.front()->edit.setting->shared, options_.dimensions, rows, message);
  if (std::ranges::none_of(steps, &Step::sent_members)) return;
  const MemberSet none;
  for (const Step* step : steps) {
    EncodeMembers(step->sent_members ? Holder(step->edit.watch->key)->members : none, message);
  }
}

void WatchRegistry::Defer(const WatchEdits& edits) {
  Request request{};
  for (const WatchEdit& edit : edits.list) {
    if (edit.watch->abandoned) continue;
    edit.watch->registry = weak_from_this();
    ++edit.watch->unanswered_edits;
    request.steps.push_back({edit});
  }
  Settle(request, nullptr);
  // No server has these, so they need not wait for one. The rest are reviewed when it is back.
  for (const WatchKey key : std::exchange(to_review_, {})) {
    const auto holder = holders_.find(key);
    if (holder == holders_.end()) continue;
    const WatchPtr watch = holder->second;
    if (watch->abandoned || watch->resend == PendingResend::kDrop) Close(watch);
  }
  review_all_ = true;
}

std::vector<StandingWatch> WatchRegistry::Predict(const std::deque<Report>& reports) {
  log_.MergeAll();
  absl::flat_hash_map<WatchKey, StandingWatch> watches(holders_.size());
  for (const auto& [key, watch] : holders_) {
    if (watch->abandoned || watch->resend == PendingResend::kDrop) continue;
    watches[key] = {key, watch->setting, watch->members};
  }
  auto request = requests_.begin();
  const auto apply_request = [&] {
    for (const Step& step : request->steps) {
      const WatchKey key = step.edit.watch->key;
      if (!step.sent) continue;
      if (step.edit.setting && !step.edit.watch->abandoned) {
        watches.try_emplace(key, StandingWatch{key}).first->second.setting = *step.edit.setting;
      } else {
        watches.erase(key);
      }
    }
  };
  MemberSet scratch;
  for (const Report& report : reports) {
    for (; request != requests_.end() && request->sequence <= report.sequence; ++request) {
      if (report.status.ok()) apply_request();
    }
    const EventColumns& events = report.events;
    for (size_t i = 0, begin = 0; i < events.keys.size(); begin += events.counts[i++]) {
      const auto watch = watches.find(events.keys[i]);
      if (watch == watches.end()) continue;
      watch->second.members.Apply(events.Rows(begin, events.counts[i]), scratch);
    }
    for (const WatchKey key : events.ended) watches.erase(key);
  }
  for (; request != requests_.end(); ++request) apply_request();

  std::vector<StandingWatch> list;
  list.reserve(watches.size());
  size_t members_left = kMaxMembersSent;
  for (auto& [key, watch] : watches) {
    if (watch.members.ids.size() > members_left) watch.members = {};
    members_left -= watch.members.ids.size();
    list.push_back(std::move(watch));
  }
  // At a limit the server fails the last, so those that have yet to start come last.
  std::ranges::sort(list, {}, [this](const StandingWatch& watch) {
    const WatchData* holder = Holder(watch.key);
    const bool is_new = holder == nullptr || holder->stage != Stage::kActive;
    return std::tuple(is_new, watch.setting.shared->keys.size(), watch.setting.shared.get(),
                      watch.setting.row);
  });
  return list;
}

WatchRequest WatchRegistry::Encode(std::span<const StandingWatch> watches) const {
  WatchRequest request;
  std::vector<uint32_t> rows;
  for (size_t i = 0; i < watches.size(); ++i) {
    const StandingWatch& watch = watches[i];
    core::Watches& message = rows.empty() ? request.sets.emplace_back() : request.sets.back();
    message.keys.push_back(watch.key);
    EncodeMembers(watch.members, message);
    rows.push_back(watch.setting.row);
    // A message travels whole, so one is ended before its members outgrow a part.
    if (i + 1 < watches.size() && watches[i + 1].setting.shared == watch.setting.shared &&
        message.members.ids.size() < kRequestPartBytes / (2 * sizeof(EntityId)))
      continue;
    EncodeWatches(*watch.setting.shared, options_.dimensions, std::exchange(rows, {}), message);
  }
  return request;
}

// A watch that Predict() got wrong is still to be resent, or has its events rebased.
void WatchRegistry::Adopt(std::vector<StandingWatch> watches) {
  for (StandingWatch& sent : watches) {
    WatchPtr& watch = holders_[sent.key];
    if (watch == nullptr) {
      watch = std::make_shared<WatchData>();
      watch->key = sent.key;
      watch->abandoned = true;
    }
    watch->on_server = true;
    if (watch->resend == PendingResend::kSet && watch->setting == sent.setting) {
      watch->resend = PendingResend::kNone;
      if (watch->stage == WatchData::Stage::kPending) watch->stage = WatchData::Stage::kActive;
    }
    if (watch->inherited) inheritors_.push_back(watch);
    if (!watch->members.SameAs(sent.members)) bases_[sent.key] = std::move(sent.members);
  }
  review_all_ = true;
}

}  // namespace ambit::internal
