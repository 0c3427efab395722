#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

namespace ambit::core {

// Memory aligned to a cache line. Large blocks come straight from the kernel, so that they use huge
// pages, grow without a copy, and are given back when freed. Throws std::bad_alloc.
void* ResizeBlock(void* block, size_t old_bytes, size_t used_bytes, size_t new_bytes);
void FreeBlock(void* block, size_t bytes);

// A vector of plain data for hot paths: growing leaves the new elements uninitialised, and SIMD
// code may write into reserved space before deciding how much of it to keep.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(const Buffer& other) { *this = other; }
  Buffer(Buffer&& other) noexcept { swap(other); }
  ~Buffer() { FreeBlock(data_, capacity_ * sizeof(T)); }

  Buffer& operator=(const Buffer& other) {
    if (this != &other) {
      clear();
      Append(other);
    }
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  T& back() {
    assert(!empty());
    return data_[size_ - 1];
  }

  void clear() { size_ = 0; }
  void pop_back() {
    assert(!empty());
    --size_;
  }
  // `value` must not be an element.
  void push_back(const T& value) {
    *Room(1) = value;
    ++size_;
  }
  void resize(size_t size) {
    if (size > capacity_) Grow(size);
    size_ = size;
  }
  void assign(size_t size, T value) {
    resize(size);
    std::fill_n(data_, size, value);
  }
  void Append(std::span<const T> values) {
    if (values.empty()) return;
    std::memcpy(Room(values.size()), values.data(), values.size_bytes());
    size_ += values.size();
  }

  // Returns end(), with space for `count` more elements. Keep those written with EndAt().
  T* Room(size_t count) {
    if (size_ + count > capacity_) [[unlikely]] {
      Grow(size_ + count);
    }
    return data_ + size_;
  }
  void EndAt(const T* end) {
    assert(end >= data_ && end <= data_ + capacity_);
    size_ = end - data_;
  }

 private:
  void Grow(size_t needed) {
    const size_t capacity = std::max(needed, capacity_ + capacity_ / 2);
    data_ = static_cast<T*>(
        ResizeBlock(data_, capacity_ * sizeof(T), size_ * sizeof(T), capacity * sizeof(T)));
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Adds `value` to the end of `column` until it has `size` values.
template <typename T>
void Extend(Buffer<T>& column, size_t size, T value = {}) {
  const size_t had = column.size();
  if (size <= had) return;
  column.resize(size);
  std::fill(column.begin() + had, column.end(), value);
}

}  // namespace ambit::core
