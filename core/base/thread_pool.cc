#include "core/base/thread_pool.h"

#include <algorithm>
#include <exception>

namespace ambit::core {

struct ThreadPool::Loop {
  // Takes pieces until none is left, and returns what `body` threw, if anything.
  std::exception_ptr Work(int worker) {
    try {
      for (size_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
        body(begin, std::min(count, begin + piece), worker);
      }
      return nullptr;
    } catch (...) {
      next = count;
      return std::current_exception();
    }
  }

  const Body body;
  const size_t count;
  const size_t piece;
  std::atomic<size_t> next = 0;
  // The pool's mutex guards `helpers` and `error`.
  int helpers = 0;
  std::exception_ptr error = nullptr;
};

ThreadPool::ThreadPool(int threads) {
  for (int worker = 1; worker < threads; ++worker) {
    helpers_.emplace_back(&ThreadPool::Help, this, worker);
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  loop_started_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::ParallelFor(size_t count, size_t grain, Body body) {
  if (count == 0) return;
  if (helpers_.empty() || count <= grain) return body(0, count, 0);

  // Several pieces for each thread even out pieces of unequal cost.
  constexpr size_t kPiecesPerThread = 16;
  Loop loop{body, count, std::max({size_t{1}, grain / 4, count / (kPiecesPerThread * threads())})};
  std::unique_lock lock(mutex_);
  if (loop_ != nullptr) {
    lock.unlock();
    return body(0, count, 0);
  }
  loop_ = &loop;
  ++loops_started_;
  lock.unlock();
  loop_started_.notify_all();

  std::exception_ptr error = loop.Work(0);

  lock.lock();
  helper_left_.wait(lock, [&] { return loop.helpers == 0; });
  loop_ = nullptr;
  if (!error) error = loop.error;
  if (error) std::rethrow_exception(error);
}

void ThreadPool::Help(int worker) {
  uint64_t loops_seen = 0;
  std::unique_lock lock(mutex_);
  while (true) {
    loop_started_.wait(lock, [&] { return stopping_ || loops_started_ != loops_seen; });
    if (stopping_) return;
    loops_seen = loops_started_;
    if (loop_ == nullptr) continue;
    Loop& loop = *loop_;
    ++loop.helpers;
    lock.unlock();
    const std::exception_ptr error = loop.Work(worker);
    lock.lock();
    if (error) loop.error = error;
    if (--loop.helpers == 0) helper_left_.notify_one();
  }
}

}  // namespace ambit::core
