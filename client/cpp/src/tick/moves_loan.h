#pragma once

#include <mutex>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "client/cpp/src/tick/writes.h"

namespace ambit::internal {

// The moves of a tick that was sent, for its World's journal. They stay in the tick until one of
// the two needs its own. A game usually clears the tick first, and then nothing is copied.
//
// Threads: safe.
class MovesLoan {
 public:
  // `spare` only gives its memory.
  MovesLoan(const Writes::Moves& lent, Writes::Moves spare)
      : lent_(&lent), own_(std::move(spare)) {}

  // The tick calls one of these before it changes its moves. GiveUp() may leave any values there.
  void Copy() {
    const std::lock_guard lock(mutex_);
    if (lent_ != nullptr) own_ = *lent_;
    lent_ = nullptr;
  }
  void GiveUp(Writes::Moves& lent) {
    const std::lock_guard lock(mutex_);
    if (lent_ != nullptr) std::swap(own_, lent);
    lent_ = nullptr;
  }

  Writes::Moves Take() {
    Copy();
    const std::lock_guard lock(mutex_);
    return std::move(own_);
  }

 private:
  std::mutex mutex_;
  const Writes::Moves* lent_ ABSL_GUARDED_BY(mutex_);  // Null once `own_` has the values.
  Writes::Moves own_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::internal
