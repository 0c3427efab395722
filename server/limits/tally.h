#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace ambit::server {

// A total of which calls hold shares, such as open streams or reserved bytes.
//
// Threads: safe.
class Tally {
  struct GiveBack {
    size_t amount;
    void operator()(Tally* tally) const { tally->total_ -= amount; }
  };

 public:
  // Given back when it is destroyed, which must be before the tally is.
  using Share = std::unique_ptr<Tally, GiveBack>;

  size_t total() const { return total_; }

  // Null if the total would pass `most`.
  Share Take(size_t amount, size_t most) {
    size_t total = total_;
    do {
      if (amount > most || total > most - amount) return nullptr;
    } while (!total_.compare_exchange_weak(total, total + amount));
    return {this, GiveBack{amount}};
  }

 private:
  std::atomic<size_t> total_ = 0;
};

}  // namespace ambit::server
