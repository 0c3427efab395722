#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>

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
    // `free` is called on the reclaimer's thread, and only between MarkIdle() and MarkBusy().
    Entry(BufferReclaimer& reclaimer, std::function<void()> free);
    ~Entry() { MarkBusy(); }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    void MarkIdle();
    // Waits if the buffers are being freed. Does nothing unless they were left.
    void MarkBusy();

   private:
    friend class BufferReclaimer;

    BufferReclaimer& reclaimer_;
    const std::function<void()> free_;
    bool idle_ = false;
    // Guarded by the reclaimer's lock. The one node is in its queue, or else in `unqueued_`.
    std::list<Entry*> unqueued_{this};
    const std::list<Entry*>::iterator node_ = unqueued_.begin();
    std::chrono::steady_clock::time_point due_;
  };

  BufferReclaimer();

 private:
  void Run(const std::stop_token& stop);
  // Returns whether there were any.
  bool FreeDue();

  std::mutex mutex_;
  std::condition_variable_any wanted_;
  std::list<Entry*> queue_;  // The soonest due first.
  bool dormant_ = true;      // It will not wake by itself.
  std::jthread thread_;
};

}  // namespace ambit::server
