#include "server/session/nudger.h"

#include <exception>
#include <new>
#include <utility>

#include "proto/wire/messages.h"
#include "server/codec/errors.h"

namespace ambit::server {

void Nudger::NoteAnswer() {
  const std::lock_guard lock(mutex_);
  answered_ = true;
  changed_.notify_all();
}

void Nudger::Stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  lock.unlock();
  if (thread_.joinable()) thread_.join();
}

void Nudger::RingAt(core::Instant due) {
  const std::lock_guard lock(mutex_);
  if (stopping_ || (deleted_ && due_)) return;
  try {
    if (!thread_.joinable()) thread_ = std::thread(&Nudger::Run, this);
  } catch (const std::exception&) {
    return;  // The writer still hears with its next tick.
  }
  due_ = due;
  // A writer that keeps ticking keeps putting its nudge off, which need not wake the thread.
  if (due < wakes_at_) changed_.notify_all();
}

void Nudger::Cancel() {
  const std::lock_guard lock(mutex_);
  if (!deleted_) due_.reset();
}

void Nudger::RingDeleted() {
  std::unique_lock lock(mutex_);
  deleted_ = true;
  due_.reset();
  lock.unlock();
  RingAt(core::Instant::clock::now());
}

void Nudger::AwaitAnswer(core::Instant deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [this] { return stopping_ || answered_; });
}

void Nudger::Run() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    wakes_at_ = due_.value_or(core::Instant::max());
    if (!due_) {
      changed_.wait(lock);
    } else if (wakes_at_ > core::Instant::clock::now()) {
      changed_.wait_until(lock, core::Instant(wakes_at_));
    } else {
      due_.reset();
      const bool deleted = std::exchange(deleted_, false);
      lock.unlock();
      try {
        const absl::Status status =
            deleted ? absl::NotFoundError("world: has been deleted") : absl::OkStatus();
        wire::Writer nudge;
        nudge.PutFields(wire::TickReply{.error = ErrorOf(status), .nudge = true});
        const std::lock_guard call(call_mutex_);
        sink_(nudge);
      } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
        // The writer still hears with its next tick.
      }
      lock.lock();
    }
  }
}

}  // namespace ambit::server
