#include "core/delivery/outbox.h"

#include <utility>

namespace ambit::core {
namespace {

constexpr size_t kMostHeld = 1024;

}  // namespace

void Outbox::Open(const BatchHeader& header) {
  const std::lock_guard lock(mutex_);
  latest_ = header;
}

void Outbox::Push(Batch& batch) {
  {
    const std::lock_guard lock(mutex_);
    const BatchHeader& header = batch.header;
    latest_.epoch = header.epoch;
    latest_.version = header.version;
    latest_.clock = header.clock;
    latest_.awaited_follows = header.awaited_follows;
    if (header.answers) {
      latest_.sequence = header.sequence;
      latest_.answers = true;
    }
    latest_.overrun.Update(header.overrun);
    lag_rows_ = batch.size() + (count_ > 0 || overflow_ != nullptr ? lag_rows_ : 0);
    if (closure_.ok() && HasRoom()) {
      batch.header = latest_;
      latest_.answers = false;
      latest_.overrun = {};
      std::swap(batch, queue_[(first_ + count_++) % queue_.size()]);
    } else if (closure_.ok()) {
      // If memory runs out part way, the reader must not take half a version.
      std::unique_ptr<Overflow> overflow = std::move(overflow_);
      if (overflow == nullptr) overflow = std::make_unique<Overflow>();
      overflow->Add(batch);
      overflow_ = std::move(overflow);
    }
  }
  changed_.notify_all();
  batch.Clear();
}

void Outbox::Refuse(uint64_t sequence, absl::Status error) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return held_.size() < kMostHeld || !closure_.ok(); });
  if (!closure_.ok()) return;
  BatchHeader refusal = {latest_.epoch, latest_.version, latest_.clock, sequence,
                         true,          std::move(error)};
  latest_.sequence = sequence;
  if (HasRoom()) {
    Batch& batch = queue_[(first_ + count_++) % queue_.size()];
    batch.Clear();
    batch.header = std::move(refusal);
  } else {
    held_.push_back(std::move(refusal));
  }
  changed_.notify_all();
}

void Outbox::AwaitReader(size_t most) {
  std::unique_lock lock(mutex_);
  changed_.wait(
      lock, [&] { return overflow_ == nullptr || overflow_->remains() <= most || !closure_.ok(); });
}

void Outbox::Close(const absl::Status& reason, bool discard) {
  const std::lock_guard lock(mutex_);
  closure_.Update(reason);
  if (discard) {
    for (Batch& batch : queue_) batch = {};
    count_ = 0;
    overflow_ = nullptr;
    held_.clear();
  }
  changed_.notify_all();
}

absl::Status Outbox::closure() const {
  const std::lock_guard lock(mutex_);
  return closure_;
}

bool Outbox::TakeNext(bool wait, BatchHeader& header, Events& events) {
  while (Pop(wait)) {
    MergeRepeatedKeys();
    taken_.Encode(interest_, events);
    header = taken_.header;
    const bool awaits_others =
        header.error.ok() &&
        std::exchange(awaited_taken_, header.awaited_follows) != header.awaited_follows;
    if (header.answers || awaits_others || !events.empty()) return true;
  }
  return false;
}

void Outbox::TakeAll(Events& events) {
  size_t batches = 0;
  {
    const std::lock_guard lock(mutex_);
    batches = count_ + (overflow_ != nullptr ? 1 : 0);
  }
  if (batches == 0) return events.Clear();
  if (batches == 1) {
    Pop(false);
    MergeRepeatedKeys();
  } else {
    NetEvents net;
    absl::Status overrun;
    while (Pop(false)) {
      net.Add(taken_);
      overrun.Update(taken_.header.overrun);
    }
    net.Drain(taken_);
    taken_.header.overrun = std::move(overrun);
  }
  taken_.Encode(interest_, events);
}

bool Outbox::empty() const {
  const std::lock_guard lock(mutex_);
  return closure_.ok() && count_ == 0 && overflow_ == nullptr;
}

size_t Outbox::rows() const {
  const std::lock_guard lock(mutex_);
  size_t rows = overflow_ == nullptr ? 0 : overflow_->rows();
  for (size_t i = 0; i < count_; ++i) rows += queue_[(first_ + i) % queue_.size()].size();
  return rows;
}

Outbox::Lag Outbox::lag() const {
  const std::lock_guard lock(mutex_);
  const bool merging = overflow_ != nullptr;
  return {count_ > 0 || merging ? lag_rows_ : 0, merging};
}

bool Outbox::Pop(bool wait) {
  const BatchHeader last = taken_.header;
  taken_.Clear();
  taken_.header = last;
  std::unique_lock lock(mutex_);
  const auto has_any = [this] { return count_ > 0 || overflow_ != nullptr || !held_.empty(); };
  if (wait) changed_.wait(lock, [&] { return has_any() || !closure_.ok(); });
  if (!has_any()) return false;

  if (count_ > 0) {
    std::swap(taken_, queue_[first_]);
    // A reader that keeps up then uses the memory of one batch alone.
    first_ = --count_ == 0 ? 0 : (first_ + 1) % queue_.size();
  } else if (!held_.empty()) {
    // It has no events, so it stays at the version of the last that were taken.
    const BatchHeader& refusal = held_.front();
    taken_.header = {last.epoch, last.version, last.clock, refusal.sequence, true, refusal.error};
    held_.pop_front();
    changed_.notify_all();
  } else {
    taken_.header = latest_;
    latest_.answers = false;
    latest_.overrun = {};
    const std::unique_ptr<Overflow> overflow = std::move(overflow_);
    lock.unlock();
    changed_.notify_all();
    overflow->Drain(taken_);
  }
  return true;
}

void Outbox::MergeRepeatedKeys() {
  if (!taken_.repeats_keys) return;
  net_.Add(taken_);
  net_.Drain(taken_);
}

}  // namespace ambit::core
