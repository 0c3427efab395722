#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "core/delivery/batch.h"
#include "core/delivery/net_events.h"

namespace ambit::core {

// The net effect of the batches that a consumer has had no room for. Merging costs more than making
// the events did, and the consumer is not there to do it, so a thread is started to merge, and runs
// until the batches are taken. Whoever adds a batch waits only if that thread is several behind.
//
// Threads: one at a time.
class Overflow {
 public:
  ~Overflow();

  // Add(), Drain() and rows() throw std::bad_alloc if a batch could not be merged, then or earlier.
  //
  // May swap the batch for an empty one.
  void Add(Batch& batch);
  // As NetEvents::Drain().
  void Drain(Batch& batch);
  size_t rows();

  // As NetEvents::remains(), of the batches that have been merged so far.
  size_t remains() const { return remains_; }

 private:
  static constexpr size_t kDepth = 4;

  // Returns false if there can be no thread.
  bool Start();
  void Merge(const Batch& batch);
  void MergeWaiting();
  // Returns with the lock, once at most `batches` have yet to be merged.
  std::unique_lock<std::mutex> Await(size_t batches);

  std::mutex mutex_;
  std::condition_variable changed_;
  // A ring of `count_` batches from `first_`. While it has any, the merging thread uses the first
  // of them and `net_` without the lock. At other times `mutex_` guards both.
  std::array<Batch, kDepth> waiting_;
  size_t first_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t count_ ABSL_GUARDED_BY(mutex_) = 0;
  NetEvents net_;
  std::atomic<size_t> remains_ = 0;
  bool failed_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread merger_;
};

}  // namespace ambit::core
