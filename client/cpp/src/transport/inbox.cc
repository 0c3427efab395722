#include "client/cpp/src/transport/inbox.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace ambit::internal {

void Inbox::Expect(TickOutline outline, Clock::time_point deadline) {
  const std::lock_guard lock(mutex_);
  slots_.push_back({outline.sequence, std::move(outline), deadline});
  Wake();
}

std::optional<TickOutline> Inbox::Claim(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  Slot* slot = FindOpen(sequence);
  if (slot == nullptr) return std::nullopt;
  return std::move(slot->outline);
}

bool Inbox::Deliver(uint64_t sequence, Result<Reply> result) {
  {
    const std::lock_guard lock(mutex_);
    Slot* slot = FindOpen(sequence);
    if (slot == nullptr) return false;
    slot->result = std::move(result);
    Wake();
  }
  delivered_.notify_one();
  return true;
}

void Inbox::FailAll(const Status& error) {
  const std::lock_guard lock(mutex_);
  for (Slot& slot : slots_) {
    if (slot.open()) slot.result = error;
  }
  delivered_.notify_one();
  Wake();
}

void Inbox::SetWakeup(Wakeup wakeup) {
  const std::lock_guard lock(mutex_);
  wakeup_ = std::move(wakeup);
  Wake();
}

void Inbox::Wake() const {
  if (!wakeup_ || slots_.empty()) return;
  wakeup_(slots_.front().result ? Clock::time_point() : slots_.front().deadline);
}

size_t Inbox::size() const {
  const std::lock_guard lock(mutex_);
  return slots_.size();
}

uint64_t Inbox::oldest() const {
  const std::lock_guard lock(mutex_);
  return slots_.empty() ? UINT64_MAX : slots_.front().sequence;
}

std::optional<Result<Reply>> Inbox::Poll(End end) {
  const std::lock_guard lock(mutex_);
  assert(!slots_.empty());
  if (!At(end).open()) return Take(end);
  Wake();
  return std::nullopt;
}

Result<Reply> Inbox::Wait(End end) {
  std::unique_lock lock(mutex_);
  assert(!slots_.empty());
  const Slot& slot = At(end);
  delivered_.wait_until(lock, slot.deadline, [&slot] { return slot.result.has_value(); });
  return Take(end);
}

Inbox::Slot* Inbox::FindOpen(uint64_t sequence) {
  const auto slot = std::ranges::lower_bound(slots_, sequence, {}, &Slot::sequence);
  return slot != slots_.end() && slot->sequence == sequence && slot->open() ? &*slot : nullptr;
}

Result<Reply> Inbox::Take(End end) {
  std::optional<Result<Reply>>& delivered = At(end).result;
  Result<Reply> result = delivered
                             ? *std::move(delivered)
                             : Status(Code::kDeadlineExceeded, "no reply came before the deadline");
  end == End::kOldest ? slots_.pop_front() : slots_.pop_back();
  return result;
}

}  // namespace ambit::internal
