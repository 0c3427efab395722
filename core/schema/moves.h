#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "core/schema/values.h"

namespace ambit::core {

// A column that holds its values, or reads in place those that it has been lent. A copy always
// holds its own, and so may outlive the loan.
template <typename T>
class Lendable {
 public:
  Lendable() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  Lendable(std::vector<T> values) : own_(std::move(values)) {}
  Lendable(std::initializer_list<T> values) : own_(values) {}
  Lendable(const Lendable& other) : own_(other.begin(), other.end()) {}
  Lendable(Lendable&&) noexcept = default;

  Lendable& operator=(const Lendable& other) {
    if (this != &other) {
      own_.assign(other.begin(), other.end());
      lent_ = {};
    }
    return *this;
  }
  Lendable& operator=(Lendable&&) noexcept = default;

  // Replaces the values with these, which must stay as they are for as long as they are read.
  void Lend(std::span<const T> values) {
    own_.clear();
    lent_ = values;
  }
  // For changing the values. It first copies any that were lent.
  std::vector<T>& Own() {
    if (const std::span<const T> lent = std::exchange(lent_, {}); !lent.empty()) {
      own_.assign(lent.begin(), lent.end());
    }
    return own_;
  }
  // Keeps the memory.
  void clear() { Lend({}); }
  void push_back(T value) { Own().push_back(value); }

  size_t size() const { return own_.size() + lent_.size(); }
  bool empty() const { return size() == 0; }
  const T* data() const { return lent_.empty() ? own_.data() : lent_.data(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }

 private:
  // At least one of `own_` and `lent_` is empty.
  std::vector<T> own_;
  std::span<const T> lent_;
};

// A tick's moves. A caller may lend its own arrays, which are then read where they lie.
struct Moves {
  using Schema = schema::Moves;

  // Calls `use` with the column that has the points.
  template <typename Use>
  decltype(auto) WithPositions(Use use) const {
    return positions_f32.empty() ? use(std::span(positions)) : use(std::span(positions_f32));
  }

  Lendable<EntityId> ids;
  // A point per id, in one of these. Floats are half the memory to pass over.
  std::vector<double> positions;
  Lendable<float> positions_f32;
};

}  // namespace ambit::core
