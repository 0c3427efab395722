#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>

#include "absl/base/thread_annotations.h"

namespace ambit::server {

// Frees the buffers of streams that have gone quiet, whose own threads are blocked in a read. Its
// thread sleeps while there are none to free.
//
// Threads: safe.
class BufferReclaimer {
 public:
  // One stream's buffers. It must not outlive the reclaimer.
  //
  // Threads: one at a time.
  class Entry {
   public:
    // `free` is called on the reclaimer's thread, and only between MarkIdle() and MarkBusy(). If it
    // returns false, it is called again later.
    Entry(BufferReclaimer& reclaimer, std::function<bool()> free);
    ~Entry() { MarkBusy(); }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    void MarkIdle();
    // Waits if the buffers are being freed. Does nothing unless they were marked idle.
    void MarkBusy();

   private:
    friend class BufferReclaimer;

    BufferReclaimer& reclaimer_;
    const std::function<bool()> free_;
    bool idle_ = false;
    // The entry's one list node is here or in the reclaimer's queue, so queueing allocates nothing.
    std::list<Entry*> unqueued_ ABSL_GUARDED_BY(reclaimer_.mutex_){this};
    const std::list<Entry*>::iterator node_ = unqueued_.begin();
    std::chrono::steady_clock::time_point due_ ABSL_GUARDED_BY(reclaimer_.mutex_);
  };

  BufferReclaimer();

 private:
  void Run(const std::stop_token& stop);
  // Frees the buffers that are due, and returns whether there were any.
  bool FreeDue() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::mutex mutex_;
  std::condition_variable_any wanted_;
  std::list<Entry*> queue_ ABSL_GUARDED_BY(mutex_);  // The soonest due first.
  bool dormant_ ABSL_GUARDED_BY(mutex_) = true;      // The thread has no timer set.
  std::jthread thread_;
};

}  // namespace ambit::server
