#include "core/delivery/overflow.h"

#include <new>
#include <system_error>
#include <utility>

namespace ambit::core {
namespace {

// Merging fewer rows and runs than this costs less than waking a thread.
constexpr size_t kFewestToHandOver = 64;

}  // namespace

Overflow::~Overflow() {
  if (!merger_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  merger_.join();
}

void Overflow::Add(Batch& batch) {
  std::unique_lock lock = Await(kDepth - 1);
  if (count_ == 0 && (batch.size() + batch.runs.size() < kFewestToHandOver || !Start())) {
    return Merge(batch);
  }
  std::swap(batch, waiting_[(first_ + count_++) % kDepth]);
  lock.unlock();
  changed_.notify_all();
}

void Overflow::Drain(Batch& batch) {
  const std::unique_lock lock = Await(0);
  net_.Drain(batch);
}

size_t Overflow::rows() {
  const std::unique_lock lock = Await(0);
  return net_.rows();
}

bool Overflow::Start() {
  try {
    if (!merger_.joinable()) merger_ = std::thread(&Overflow::MergeWaiting, this);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

void Overflow::Merge(const Batch& batch) {
  net_.Add(batch);
  remains_ = net_.remains();
}

void Overflow::MergeWaiting() {
  std::unique_lock lock(mutex_);
  while (!failed_) {
    changed_.wait(lock, [this] { return count_ > 0 || stopping_; });
    if (stopping_) return;
    Batch& batch = waiting_[first_];
    lock.unlock();
    bool failed = false;
    try {
      Merge(batch);
    } catch (const std::bad_alloc&) {
      failed = true;
    }
    batch.Clear();
    lock.lock();
    failed_ = failed;
    // A thread that keeps up then uses the memory of one batch alone.
    first_ = --count_ == 0 ? 0 : (first_ + 1) % kDepth;
    changed_.notify_all();
  }
}

std::unique_lock<std::mutex> Overflow::Await(size_t batches) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return count_ <= batches || failed_; });
  if (failed_) throw std::bad_alloc();
  return lock;
}

}  // namespace ambit::core
