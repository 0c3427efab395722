// How a WatchBook makes a request.
#include <algorithm>
#include <utility>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/watch/encode_watch.h"
#include "client/cpp/src/watch/watch_book.h"

namespace ambit::internal {

Status WatchBook::Check(const WatchEdits& edits) const {
  for (const WatchEdit& edit : edits.list) {
    const auto book = edit.watch->book.lock();
    if (book && book.get() != this) {
      return Invalid("watch", "belongs to another World or Subscription (key " +
                                  std::to_string(edit.watch->key) + ")");
    }
  }
  return {};
}

WatchRequest WatchBook::Prepare(const WatchEdits& edits, uint64_t sequence) {
  std::vector<Step> steps;
  AddDebts(steps);
  for (const WatchEdit& edit : edits.list) {
    if (edit.watch->abandoned) continue;
    edit.watch->book = weak_from_this();
    steps.push_back({edit});
  }
  if (steps.empty()) return {};
  MergeMembers();
  ChooseStepsToSend(steps);

  WatchRequest request;
  std::vector<std::vector<Step*>> templates;
  absl::flat_hash_map<std::pair<const WatchSettings*, bool>, size_t> template_index;
  for (Step& step : steps) {
    if (!step.sent) continue;
    const auto& [watch, setting] = step.edit;
    if (!setting || setting->follows()) {
      (setting ? request.follows : request.drops).push_back(watch->key);
      continue;
    }
    const auto [entry, is_new] =
        template_index.try_emplace({setting->shared.get(), step.pays_debt}, templates.size());
    if (is_new) templates.emplace_back();
    templates[entry->second].push_back(&step);
  }
  size_t members_left = options_.sends_members ? kMaxMembersSent : 0;
  for (const std::vector<Step*>& rows : templates) EncodeSets(rows, members_left, request);

  for (const Step& step : steps) {
    if (!step.sent) continue;
    KeyInFlight& key = in_flight_[step.edit.watch->key];
    ++key.steps;
    key.holder = step.edit.setting ? step.edit.watch.get() : nullptr;
  }
  requests_.push_back({sequence, std::move(steps)});
  return request;
}

void WatchBook::AddDebts(std::vector<Step>& steps) {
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
      steps.push_back({.edit = {watch, std::nullopt}, .pays_debt = true});
    } else if (watch->resend == WatchData::PendingResend::kSet) {
      steps.push_back({.edit = {watch, watch->setting}, .pays_debt = true});
    }
  }
}

// Only the last step for a key is sent. Dropping a handle that has lost its key leaves the key be.
void WatchBook::ChooseStepsToSend(std::vector<Step>& steps) const {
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

void WatchBook::EncodeSets(std::span<Step* const> steps, size_t& members_left,
                           WatchRequest& out) const {
  v1::Watches& message = out.sets.emplace_back();
  std::vector<uint32_t> rows;
  rows.reserve(steps.size());
  for (Step* step : steps) {
    const WatchKey key = step->edit.watch->key;
    message.add_keys(key);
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

}  // namespace ambit::internal
