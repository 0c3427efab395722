#include "client/cpp/src/watch/callback_queue.h"

#include "client/cpp/src/tick/callback_scope.h"

namespace ambit::internal {

bool CallbackQueue::Keep(const WatchPtr& watch) {
  if ((!watch->callbacks && watch->listener == nullptr) || watch->abandoned) return false;
  kept_.push_back(watch);
  return true;
}

void CallbackQueue::AddRows(const WatchPtr& watch, const EventRows& rows) {
  if (!watch->hears_members || watch->inherited || !Keep(watch)) return;
  for (size_t row = 0; row < rows.ids.size(); ++row) {
    due_.push_back({watch.get(), rows.ids[row], rows.changes[row], rows.bands[row]});
  }
}

void CallbackQueue::AddMembers(const WatchPtr& watch, Change change) {
  if (!watch->hears_members || watch->inherited || !Keep(watch)) return;
  const MemberSet& members = watch->members;
  for (size_t i = 0; i < members.ids.size(); ++i) {
    due_.push_back(
        {watch.get(), members.ids[i], change, IsLeave(change) ? uint8_t{0} : members.band(i)});
  }
}

void CallbackQueue::AddEnd(const WatchPtr& watch) {
  if (Keep(watch)) due_.push_back({watch.get(), 0, std::nullopt, 0});
}

void CallbackQueue::Deliver() {
  if (kept_.empty() || kept_.front()->listener != nullptr) return;
  delivering_ = true;
  CallbackScope::Begin();
  // A callback may add to the list, so no reference into it is held.
  for (size_t next = 0; next < due_.size(); ++next) {
    const auto [watch, id, change, band] = due_[next];
    if (watch->abandoned) continue;
    const WatchCallbacks& callbacks = *watch->callbacks;
    if (!change) {
      if (callbacks.on_end) callbacks.on_end(watch->key);
      continue;
    }
    const auto& callback = IsLeave(*change)             ? callbacks.on_leave
                           : change == Change::kEntered ? callbacks.on_enter
                           : change == Change::kBand    ? callbacks.on_band
                                                        : callbacks.on_replace;
    if (callback) callback({watch->key, watch->anchor, id, *change, band});
  }
  due_.clear();
  kept_.clear();
  CallbackScope::End();
  delivering_ = false;
}

void CallbackQueue::Take(CallbackColumns& out) {
  out.watches.clear();
  out.kinds.clear();
  out.ids.clear();
  out.bands.clear();
  for (const auto& [watch, id, change, band] : due_) {
    if (watch->abandoned) continue;
    out.Add(watch->listener, change ? static_cast<uint8_t>(*change) : CallbackColumns::kEnd, id,
            band);
  }
  due_.clear();
  kept_.clear();
}

}  // namespace ambit::internal
