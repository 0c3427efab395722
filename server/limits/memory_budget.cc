#include "server/limits/memory_budget.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ambit::server {
namespace {

constexpr size_t kSmallWorkPercent = 2;
constexpr size_t kGrowthPercent = 70;
constexpr size_t kSmallGrowthPercent = 80;
// Of the memory together with the requests that would restore it.
constexpr size_t kRestorablePercent = 83;
constexpr size_t kSmallRestorablePercent = 87;
constexpr size_t kWorkPercent = 90;
constexpr size_t kLastPercent = 95;

constexpr std::chrono::milliseconds kMeasurePeriod(20);

// Trimming the heap locks it, so it may take only one part in this many of the time.
constexpr int kTrimRest = 20;

size_t Less(size_t bytes, size_t taken) { return bytes - std::min(bytes, taken); }

}  // namespace

MemoryBudget::MemoryBudget(size_t limit, std::function<size_t()> measure)
    : limit_(limit), measure_(std::move(measure)) {}

Tally::Share MemoryBudget::Reserve(Use use, size_t bytes) {
  if (bytes <= kSmallWork && use == Use::kGrowth) {
    if (!HasRoomToGrow(kSmallGrowthPercent, bytes)) return nullptr;
    estimate_ += bytes;
    return reserved_.Take(0, SIZE_MAX);
  }
  if (bytes <= kTinyWork && use == Use::kWork) return reserved_.Take(0, SIZE_MAX);
  if (bytes <= kSmallWork && use == Use::kWork) {
    if (Tally::Share share = small_work_.Take(bytes, Percent(kSmallWorkPercent))) return share;
  }
  const size_t ceiling = Percent(use == Use::kGrowth ? kGrowthPercent : kWorkPercent);
  const size_t for_others = use == Use::kWork ? bytes : 0;
  if (bytes + for_others > ceiling) return nullptr;
  if (use == Use::kGrowth && !HasRoomToGrow(kGrowthPercent, reserved_.total() + bytes))
    return nullptr;
  const size_t left = Left(ceiling, reserved_.total() + bytes + for_others);
  Tally::Share share = reserved_.Take(bytes, Less(left, for_others));
  if (share != nullptr) estimate_ += bytes;
  return share;
}

size_t MemoryBudget::Available() {
  const size_t ceiling = Percent(kWorkPercent);
  const size_t reserved = reserved_.total();
  // The estimate errs high, which would matter to a large answer.
  if (Less(ceiling, Estimate() + reserved) < limit_ / 2) Measure();
  return std::max(Less(Left(ceiling, reserved + limit_ / 10), reserved), kTinyWork);
}

size_t MemoryBudget::ShareOfAvailable(Tally::Share& piece) {
  piece = unsized_work_.Take(1, SIZE_MAX);
  // The power makes the shares' sum converge.
  const auto pieces = static_cast<double>(unsized_work_.total());
  return std::max(Available() / static_cast<size_t>(pieces * std::sqrt(pieces)), kTinyWork);
}

bool MemoryBudget::Overdrawn() {
  Measure();
  return Left(Percent(kWorkPercent), 1) == 0;
}

bool MemoryBudget::IsTight() { return Left(Percent(kGrowthPercent), 1) == 0; }

size_t MemoryBudget::Spare() {
  Measure();
  return Left(Percent(kLastPercent), limit_ / 4);
}

Tally::Share MemoryBudget::Keep(size_t bytes) {
  return bytes > 0 && Overdrawn() ? nullptr : kept_.Take(bytes, limit_ / 5);
}

bool MemoryBudget::Promise(const std::shared_ptr<const void>& owner, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (!Fits(bytes)) return false;
  FindOrAdd(owner).promised += bytes;
  promised_ += bytes;
  return true;
}

bool MemoryBudget::CanPromise(size_t bytes) {
  const std::lock_guard lock(mutex_);
  return Fits(bytes);
}

MemoryBudget::Account MemoryBudget::AccountOf(const std::shared_ptr<const void>& owner) {
  const std::lock_guard lock(mutex_);
  return FindOrAdd(owner);
}

void MemoryBudget::Settle(const std::shared_ptr<const void>& owner,
                          absl::FunctionRef<void(Account&)> change) {
  const std::lock_guard lock(mutex_);
  Account& account = FindOrAdd(owner);
  const Account before = account;
  change(account);
  promised_ += account.promised - before.promised;
  restore_requests_ += account.restore_request - before.restore_request;
}

bool MemoryBudget::HasRoomToGrow(size_t percent, size_t bytes) {
  // What gRPC holds of a large request while its parts arrive.
  constexpr size_t kArrivingBytes = size_t{12} << 20;
  const size_t ceiling =
      Percent(bytes <= kSmallWork ? kSmallRestorablePercent : kRestorablePercent);
  const auto fits = [&] {
    const size_t requests = restore_requests_;
    const size_t restorable = Less(ceiling, requests + std::min(requests, kArrivingBytes));
    return Left(std::min(Percent(percent), restorable), bytes) >= bytes;
  };
  if (fits()) return true;
  std::unique_lock lock(mutex_);
  ForgetDestroyed();
  lock.unlock();
  return fits();
}

size_t MemoryBudget::Left(size_t ceiling, size_t wanted) {
  size_t left = Less(ceiling, Estimate());
  if (left < wanted) left = Less(ceiling, Measure());
  if (left < wanted && Trim()) left = Less(ceiling, Measure());
  return left;
}

size_t MemoryBudget::Estimate() {
  return Clock::now() < next_measure_.load() ? estimate_.load() : Measure();
}

size_t MemoryBudget::Measure() {
  next_measure_ = Clock::now() + kMeasurePeriod;
  return estimate_ = measure_();
}

// Hands free pages back to the kernel. Returns false if it is too soon after the last time.
bool MemoryBudget::Trim() {
  const Clock::time_point start = Clock::now();
  Clock::time_point due = next_trim_;
  if (start < due || !next_trim_.compare_exchange_strong(due, Clock::time_point::max())) {
    return false;
  }
  ReturnFreeMemory();
  next_trim_ = start + (Clock::now() - start) * kTrimRest;
  return true;
}

bool MemoryBudget::Fits(size_t promise) {
  if (promised_ + promise > Percent(kGrowthPercent)) ForgetDestroyed();
  return promised_ + promise <= Percent(kGrowthPercent);
}

MemoryBudget::Account& MemoryBudget::FindOrAdd(const std::shared_ptr<const void>& owner) {
  if (promises_.size() > 2 * promises_kept_) ForgetDestroyed();
  return promises_[owner];
}

void MemoryBudget::ForgetDestroyed() {
  std::erase_if(promises_, [this](const auto& entry) {
    if (!entry.first.expired()) return false;
    promised_ -= entry.second.promised;
    restore_requests_ -= entry.second.restore_request;
    return true;
  });
  promises_kept_ = promises_.size();
}

}  // namespace ambit::server
