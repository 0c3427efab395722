#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "core/delivery/batch.h"
#include "core/delivery/net_events.h"
#include "core/delivery/overflow.h"

namespace ambit::core {

// The events that wait for one consumer: a few batches as they came, and then the net effect of the
// rest. Batches change hands by swapping, so its lock is never held for long by the reader.
//
// Threads: safe, but only one may read.
class Outbox {
 public:
  struct Lag {
    size_t rows;  // Pushed since the reader last caught up.
    bool merging;
  };

  // `depth` batches, at least 1, wait as they came.
  Outbox(Interest interest, size_t depth) : interest_(interest), queue_(depth) {}

  const Interest& interest() const { return interest_; }

  // Says which version the consumer starts from.
  void Open(const BatchHeader& header);
  // Takes the batch, and leaves it empty. Its sequence is read only if it answers a request.
  void Push(Batch& batch);
  // Waits while many refusals have yet to be taken.
  void Refuse(uint64_t sequence, absl::Status error);
  // Waits while the net effect has more than `most` NetEvents::remains(). Requests with ever new
  // keys could otherwise grow it without bound.
  void AwaitReader(size_t most);
  // The first reason counts. `discard` drops the events that wait. Needs no memory.
  void Close(const absl::Status& reason, bool discard);
  // OK while it is open.
  absl::Status closure() const;

  // Takes the next batch that has events or answers a request. Returns false if there is none: at
  // once, or if it may `wait`, when the outbox is closed.
  bool TakeNext(bool wait, BatchHeader& header, Events& events);
  // Takes the net effect of every waiting batch. Nothing may be pushed meanwhile.
  void TakeAll(Events& events);

  // Whether it is open, and has no events.
  bool empty() const;
  size_t rows() const;
  Lag lag() const;

 private:
  bool HasRoom() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return count_ < queue_.size() && overflow_ == nullptr && held_.empty();
  }
  // Moves the next batch to `taken_`.
  bool Pop(bool wait);
  void MergeRepeatedKeys();

  const Interest interest_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  absl::Status closure_ ABSL_GUARDED_BY(mutex_);
  BatchHeader latest_
      ABSL_GUARDED_BY(mutex_);  // Of the last batch, with the sequence that the next may show.
  std::vector<Batch> queue_ ABSL_GUARDED_BY(mutex_);
  size_t first_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t count_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t lag_rows_ ABSL_GUARDED_BY(mutex_) = 0;
  std::unique_ptr<Overflow> overflow_ ABSL_GUARDED_BY(mutex_);  // Null while there is none.
  // Refusals that found no room. They follow the queue, and overtake the overflow, whose sequence
  // must be that of the last request whose effect it shows.
  std::deque<BatchHeader> held_ ABSL_GUARDED_BY(mutex_);

  // Only the reader uses these, without the lock.
  Batch taken_;
  std::shared_ptr<const std::vector<WatchKey>> awaited_taken_;
  NetEvents net_;
};

}  // namespace ambit::core
