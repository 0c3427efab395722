// How a WatchBook takes in reports.
#include "client/cpp/src/watch/watch_book.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "client/cpp/src/transport/wire_status.h"

namespace ambit::internal {
namespace {

using PendingResend = WatchData::PendingResend;
using Stage = WatchData::Stage;

// Events that no Reply has taken are netted once they have this many rows.
constexpr size_t kRowsWorthNetting = size_t{1} << 20;

void Prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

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

WatchBook::~WatchBook() {
  MergeMembers();
  for (const auto& [key, watch] : holders_) {
    if (std::exchange(watch->inherited, false)) watch->members = {};
    if (watch->stage == Stage::kActive) watch->stage = Stage::kPending;
    watch->resend = PendingResend::kNone;
    watch->on_server = false;
  }
}

WatchData* WatchBook::Holder(WatchKey key) const {
  const auto holder = holders_.find(key);
  return holder == holders_.end() ? nullptr : holder->second.get();
}

void WatchBook::Absorb(Report report) {
  MergeMembers();
  if (report.stream_ended) {
    LoseStream();
    return;
  }
  if (report.reopened) return Adopt(std::move(report.watches));
  ownership_begun_ |= report.ownership_begun;
  Sequel sequel;
  SettleUpTo(report, sequel);
  if (!report.status.ok()) return;

  const Status overrun = report.events.overrun;
  const auto failures = std::exchange(report.events.failures, {});
  EventColumns events =
      bases_.empty() ? std::move(report.events) : Rebase(report.events, report.restoring);
  // With none of these, the events change nothing but members.
  if (!options_.subscribes && !calls_back_ && inheritors_.empty() && events.ended.empty() &&
      sequel.dropped.empty() && !events.keys.empty()) {
    to_merge_ = events;
    unmerged_ = true;
  } else {
    ApplyRows(events);
  }
  if (!report.restoring) {
    for (const WatchPtr& watch : std::exchange(inheritors_, {})) {
      if (std::exchange(watch->inherited, false)) notices_.AddMembers(watch, Change::kEntered);
    }
  }
  for (const auto& [key, cause] : failures) EndOnServer(key, cause);
  for (const WatchKey key : events.ended) EndOnServer(key, overrun);
  Record(std::move(events));
  // The server says nothing of a watch that it no longer had.
  for (const WatchPtr& watch : sequel.dropped) {
    if (Holder(watch->key) == watch.get() && watch->resend == PendingResend::kDrop) Close(watch);
  }
}

void WatchBook::MergeUnmerged() {
  const Lock held = lock();
  if (!unmerged_) return;
  ApplyRows(to_merge_);
  // Room for a burst, such as the first members of many watches, is not kept.
  if (to_merge_.ids.capacity() > 4 * to_merge_.ids.size()) to_merge_ = {};
  unmerged_ = false;
}

void WatchBook::EndAll(const Status& cause) {
  MergeMembers();
  LoseStream();
  std::vector<WatchPtr> watches;
  watches.reserve(holders_.size());
  for (const auto& [key, watch] : holders_) watches.push_back(watch);
  for (const WatchPtr& watch : watches) {
    watch->status = cause;
    Close(watch);
  }
}

void WatchBook::SettleUpTo(const Report& report, Sequel& sequel) {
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
      Settle(request, options_.subscribes ? &sequel : nullptr);
    } else if (report.status.ok()) {
      Settle(request, &sequel);
    } else {
      Refuse(request, report.status);
    }
  }
}

void WatchBook::Settle(const Request& request, Sequel* sequel) {
  for (const Step& step : request.steps) {
    const WatchPtr& watch = step.edit.watch;
    Sequel* applied = step.sent ? sequel : nullptr;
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

void WatchBook::SettleSet(const Step& step, Sequel* applied) {
  const WatchPtr& watch = step.edit.watch;
  const WatchSetting& setting = *step.edit.setting;
  Hold(watch);
  watch->setting = setting;
  watch->anchor = 0;
  if (!setting.follows() && setting.shared->anchors) {
    const IdParameter& anchors = *setting.shared->anchors;
    watch->anchor = anchors.values[anchors.per_question ? setting.row : 0];
  }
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

void WatchBook::Refuse(const Request& request, const Status& refusal) {
  const std::optional<size_t> blamed = BlamedIndex(refusal.message(), "watches[");
  for (const Step& step : request.steps) {
    const auto& [watch, setting] = step.edit;
    if (!setting) continue;
    if (step.pays_debt) {
      // Left in debt, it would have every later request refused too.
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

void WatchBook::Forget(const Request& request) {
  for (const Step& step : request.steps) {
    const WatchKey key = step.edit.watch->key;
    if (step.sent && --in_flight_[key].steps == 0) in_flight_.erase(key);
    const WatchData* holder = Holder(key);
    if (holder != nullptr && (holder->resend != PendingResend::kNone || holder->abandoned))
      Review(key);
  }
}

void WatchBook::LoseStream() {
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

// To the server, a key that passes from one handle to another is one watch that is being changed.
void WatchBook::Hold(const WatchPtr& watch) {
  WatchPtr& holder = holders_[watch->key];
  if (holder == watch) return;
  calls_back_ |= watch->callbacks != nullptr;
  const WatchPtr previous = std::exchange(holder, watch);
  if (previous == nullptr) return;
  MemberSet members = previous->members;
  MarkEnded(previous);
  notices_.AddMembers(watch, Change::kLeftUnmatched);  // Those that it brought from another book.
  watch->members = std::move(members);
  watch->on_server = std::exchange(previous->on_server, false);
  watch->inherited = true;
}

// Any members that it still has leave.
void WatchBook::MarkEnded(const WatchPtr& watch) {
  notices_.AddMembers(watch, Change::kLeftEnded);
  watch->members = {};
  watch->inherited = false;
  if (std::exchange(watch->stage, Stage::kEnded) != Stage::kEnded) notices_.AddEnd(watch);
}

void WatchBook::EndOnServer(WatchKey key, const Status& cause) {
  const auto holder = holders_.find(key);
  if (holder == holders_.end()) return;
  const WatchPtr watch = holder->second;
  if (!cause.ok() && watch->resend != PendingResend::kDrop) watch->status = cause;
  MarkEnded(watch);
  if (watch->setting.follows()) return;
  watch->on_server = false;
  if (watch->resend != PendingResend::kSet) Close(watch);
}

void WatchBook::Close(const WatchPtr& watch) {
  if (watch->stage != Stage::kEnded) {
    AddDifference(watch->key, watch->members, {}, Change::kLeftEnded, untaken_);
    untaken_.ended.push_back(watch->key);
  }
  MarkEnded(watch);
  watch->setting = {};
  watch->resend = PendingResend::kNone;
  watch->on_server = false;
  bases_.erase(watch->key);
  holders_.erase(watch->key);
}

// Turns the rows of each watch that has a base into the difference from its handle's members.
EventColumns WatchBook::Rebase(const EventColumns& events, bool restoring) {
  EventColumns rebased{.ended = events.ended};
  const absl::flat_hash_set<WatchKey> ended(events.ended.begin(), events.ended.end());
  absl::flat_hash_set<WatchKey> heard = ended;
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
    if (restoring && !heard.contains(key)) return false;
    const WatchData& watch = *Holder(key);
    const bool ends = ended.contains(key) || watch.resend == PendingResend::kDrop;
    AddDifference(key, watch.members, fresh, ends ? Change::kLeftEnded : Change::kLeftUnmatched,
                  rebased);
    return true;
  });
  return rebased;
}

void WatchBook::ApplyRows(const EventColumns& events) {
  const size_t count = events.keys.size();
  listed_.resize(count);
  for (size_t i = 0; i < count; ++i) {
    const auto holder = holders_.find(events.keys[i]);
    listed_[i] = holder == holders_.end() ? nullptr : &holder->second;
  }
  // A tick's work has pushed the handles out of the cache, so each is fetched ahead of its turn,
  // and then its members are.
  constexpr size_t kAhead = 4;
  constexpr size_t kIdsPerLine = 8;
  constexpr size_t kIdsFetched = 128;
  size_t begin = 0;
  for (size_t i = 0; i < count; begin += events.counts[i++]) {
    if (i + 2 * kAhead < count && listed_[i + 2 * kAhead] != nullptr) {
      const WatchData& later = **listed_[i + 2 * kAhead];
      Prefetch(&later.members);
      Prefetch(&later.callbacks);
    }
    if (i + kAhead < count && listed_[i + kAhead] != nullptr) {
      const std::vector<EntityId>& ids = (*listed_[i + kAhead])->members.ids;
      const size_t fetched = std::min(ids.size(), kIdsFetched);
      for (size_t at = 0; at < fetched; at += kIdsPerLine) Prefetch(&ids[at]);
    }
    if (listed_[i] == nullptr) continue;
    const WatchPtr& watch = *listed_[i];
    const EventRows rows = events.Rows(begin, events.counts[i]);
    watch->members.Apply(rows, scratch_);
    // A followed key has been used again.
    if (watch->stage == Stage::kEnded) watch->stage = Stage::kActive;
    if (watch->callbacks) notices_.AddRows(watch, rows);
  }
}

void WatchBook::Record(EventColumns events) {
  if (untaken_.empty()) {
    untaken_ = std::move(events);
    rows_when_netted_ = untaken_.ids.size();
    return;
  }
  untaken_.Append(events);
  // A game whose every reply comes late must not pile up rows for ever.
  if (untaken_.ids.size() > kRowsWorthNetting + 2 * rows_when_netted_) {
    untaken_.Net();
    rows_when_netted_ = untaken_.ids.size();
  }
}

EventColumns WatchBook::TakeEvents() {
  std::vector<WatchKey>& ended = untaken_.ended;
  std::erase_if(ended, [this](WatchKey key) {
    const WatchData* holder = Holder(key);
    return holder != nullptr && holder->stage == Stage::kActive;
  });
  std::ranges::sort(ended);
  ended.erase(std::unique(ended.begin(), ended.end()), ended.end());
  return std::exchange(untaken_, {});
}

bool WatchBook::TakeOwnershipBegun() { return std::exchange(ownership_begun_, false); }

void WatchBook::Notify() {
  const std::shared_ptr<WatchBook> self = shared_from_this();
  notices_.Deliver();
}

Status WatchBook::CheckNotNotifying() const {
  if (!notifying()) return {};
  return {Code::kFailedPrecondition, "a watch's callback cannot wait for a reply or an update"};
}

}  // namespace ambit::internal
