// How a WatchBook gets through an outage, after which a Reconnector sets its watches again.
#include <algorithm>
#include <utility>

#include "client/cpp/src/limits.h"
#include "client/cpp/src/watch/encode_watch.h"
#include "client/cpp/src/watch/watch_book.h"

namespace ambit::internal {
namespace {

using PendingResend = WatchData::PendingResend;

}  // namespace

void WatchBook::Defer(const WatchEdits& edits) {
  MergeMembers();
  Request request{};
  for (const WatchEdit& edit : edits.list) {
    if (edit.watch->abandoned) continue;
    edit.watch->book = weak_from_this();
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

std::vector<StandingWatch> WatchBook::Foresee(const std::deque<Report>& reports) {
  MergeMembers();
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
  std::ranges::sort(list, {}, [](const StandingWatch& watch) {
    return std::pair(watch.setting.shared.get(), watch.setting.row);
  });
  return list;
}

WatchRequest WatchBook::Encode(std::span<const StandingWatch> watches) const {
  WatchRequest request;
  std::vector<uint32_t> rows;
  for (size_t i = 0; i < watches.size(); ++i) {
    const StandingWatch& watch = watches[i];
    v1::Watches& message = rows.empty() ? request.sets.emplace_back() : request.sets.back();
    message.add_keys(watch.key);
    EncodeMembers(watch.members, message);
    rows.push_back(watch.setting.row);
    if (i + 1 < watches.size() && watches[i + 1].setting.shared == watch.setting.shared) continue;
    EncodeWatches(*watch.setting.shared, options_.dimensions, std::exchange(rows, {}), message);
  }
  return request;
}

// Whatever was foreseen wrongly stays in debt, or has its events rebased.
void WatchBook::Adopt(std::vector<StandingWatch> watches) {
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
