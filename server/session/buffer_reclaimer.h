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
  class Charge {
   public:
    // `free` is called on the reclaimer's thread, and only between Leave() and Reclaim().
    Charge(BufferReclaimer& reclaimer, std::function<void()> free);
    ~Charge() { Reclaim(); }
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;

    void Leave();
    // Waits if the buffers are being freed. Does nothing unless they were left.
    void Reclaim();

   private:
    friend class BufferReclaimer;

    BufferReclaimer& reclaimer_;
    const std::function<void()> free_;
    bool left_ = false;
    // Guarded by the reclaimer's lock. The one node is in its queue, or else in `home_`.
    std::list<Charge*> home_{this};
    const std::list<Charge*>::iterator node_ = home_.begin();
    std::chrono::steady_clock::time_point due_;
  };

  BufferReclaimer();

 private:
  void Run(const std::stop_token& stop);
  // Returns whether there were any.
  bool FreeDue();

  std::mutex mutex_;
  std::condition_variable_any wanted_;
  std::list<Charge*> queue_;  // The soonest due first.
  bool dormant_ = true;       // It will not wake by itself.
  std::jthread thread_;
};

}  // namespace ambit::server
