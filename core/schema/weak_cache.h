#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"

namespace ambit::core {

// Lets those who need equal values share one, for as long as any of them holds it.
//
// Threads: safe. No caller waits while another compares or makes a value.
template <typename T>
class WeakCache {
 public:
  using Shared = std::shared_ptr<const T>;

  // The value of this digest if there is one and it `matches`, and otherwise what `make` gives.
  Shared Get(uint64_t digest, absl::FunctionRef<bool(const T&)> matches,
             absl::FunctionRef<Shared()> make) {
    if (Shared held = FindOrAdd(digest, nullptr); held != nullptr && matches(*held)) return held;
    Shared made = make();
    Shared held = FindOrAdd(digest, made);
    return held == made || matches(*held) ? held : made;
  }

 private:
  Shared FindOrAdd(uint64_t digest, const Shared& value) {
    const std::lock_guard lock(mutex_);
    if (entries_.size() > 2 * live_) {
      absl::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
      live_ = entries_.size();
    }
    std::weak_ptr<const T>& entry = entries_[digest];
    if (Shared held = entry.lock()) return held;
    entry = value;
    return value;
  }

  std::mutex mutex_;
  absl::flat_hash_map<uint64_t, std::weak_ptr<const T>> entries_ ABSL_GUARDED_BY(mutex_);
  size_t live_ ABSL_GUARDED_BY(mutex_) = 0;  // When expired entries were last dropped.
};

}  // namespace ambit::core
