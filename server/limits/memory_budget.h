#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "core/watch/tick_options.h"
#include "server/host/memory.h"
#include "server/limits/restore_estimate.h"
#include "server/limits/tally.h"

namespace ambit::server {

// Keeps the process within a limit of memory, by saying no before it is spent. It counts what the
// kernel says is resident, which it asks only now and then while there is room to spare.
//
// Threads: safe.
class MemoryBudget final : public core::MemoryGauge {
 public:
  enum class Use : uint8_t {
    kGrowth,   // What stays, such as entities and watches. It may fill 70% of the limit.
    kWork,     // What a request needs while it runs. It may take half of what is left of 90%.
    kRestore,  // A returning writer's request, and what it adds. They may fill 90%.
  };

  // Work this small is never refused, so that a full server can still be asked, and emptied.
  static constexpr size_t kTinyWork = size_t{16} << 10;
  // Work this small is not refused while all of it together takes a fiftieth of the limit. Growth
  // this small may fill 80%, so that others' large requests do not crowd it out.
  static constexpr size_t kSmallWork = size_t{256} << 10;

  explicit MemoryBudget(size_t limit, std::function<size_t()> measure = ResidentMemory);

  // Sets bytes aside until they have been allocated. Null if there is no room. Growth must also
  // leave room for the requests that would restore every world.
  Tally::Share Reserve(Use use, size_t bytes);

  // Whether every world could still be restored if that took `bytes` more.
  bool CanRestore(size_t bytes) { return HasRoomToGrow(100, bytes); }

  // The bytes that work whose size is not known beforehand may use while `piece` is held; at least
  // kTinyWork. Such work cannot be reserved, so each piece gets less the more are under way.
  size_t ShareOfAvailable(Tally::Share& piece);
  // Whether work in progress must stop. It always asks the kernel.
  bool Overdrawn();

  // Whether the 70% that growth may fill is used up.
  bool IsTight() override;
  // What is left of 95% of the limit.
  size_t Spare() override;

  // Lets a stream keep buffers between ticks. Null if streams would keep over a fifth together, or
  // if there is no room for work.
  Tally::Share Keep(size_t bytes);

  // A promise is what `owner` may come to need without asking again, and counts until `owner` is
  // destroyed. Promise() adds to it, unless all promises would then pass 70% of the limit.
  bool Promise(const std::shared_ptr<const void>& owner, size_t bytes);
  bool CanPromise(size_t bytes);
  // What is known of one world.
  struct Account {
    size_t promised = 0;
    size_t restore_request = 0;
    GivenFields fields;
  };
  Account AccountOf(const std::shared_ptr<const void>& owner);
  // Changes the account of `owner`, whether or not it then fits.
  void Settle(const std::shared_ptr<const void>& owner, absl::FunctionRef<void(Account&)> change);

 private:
  using Clock = std::chrono::steady_clock;

  size_t Percent(size_t percent) const { return limit_ / 100 * percent; }
  // Whether `bytes` more would stay within that share of the limit, and leave room to restore.
  bool HasRoomToGrow(size_t percent, size_t bytes);
  // What is left below `ceiling`. It looks harder while that is less than `wanted`.
  size_t Left(size_t ceiling, size_t wanted);
  // The bytes that all work may use; at least kTinyWork.
  size_t Available();
  size_t Estimate();
  size_t Measure();
  bool Trim();
  bool Fits(size_t promise) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Account& FindOrAdd(const std::shared_ptr<const void>& owner)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ForgetDestroyed() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t limit_;
  const std::function<size_t()> measure_;
  Tally reserved_;
  Tally small_work_;
  Tally kept_;
  Tally unsized_work_;
  // The last measurement, and all that has been granted since.
  std::atomic<size_t> estimate_ = 0;
  std::atomic<Clock::time_point> next_measure_{};
  std::atomic<Clock::time_point> next_trim_{};

  std::mutex mutex_;
  std::map<std::weak_ptr<const void>, Account, std::owner_less<>> promises_ ABSL_GUARDED_BY(mutex_);
  std::atomic<size_t> restore_requests_ = 0;  // Changed under the lock.
  size_t promised_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t promises_kept_ ABSL_GUARDED_BY(mutex_) = 0;  // After ForgetDestroyed() last ran.
};

}  // namespace ambit::server
