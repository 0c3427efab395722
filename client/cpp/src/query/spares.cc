#include "client/cpp/src/query/spares.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace ambit::internal {
namespace {

// What one thread keeps of one kind of thing. Null once the thread is ending, since a static Region
// may outlive it.
template <typename T, size_t kMost>
class Kept {
 public:
  static Kept* OfThisThread() {
    thread_local bool destroyed = false;
    if (destroyed) return nullptr;
    thread_local Kept kept(destroyed);
    return &kept;
  }
  ~Kept() { destroyed_ = true; }

  std::span<T> all() { return {items_.data(), size_}; }
  T Take(T& item) {
    std::swap(item, items_[--size_]);
    return std::move(items_[size_]);
  }
  // Leaves `item` as it is if there is no room.
  void Add(T& item) {
    if (size_ < kMost) items_[size_++] = std::move(item);
  }

 private:
  explicit Kept(bool& destroyed) : destroyed_(destroyed) {}

  bool& destroyed_;
  std::array<T, kMost> items_;
  size_t size_ = 0;
};

// Short columns all have the same room, so that any will do. Of longer ones a thread keeps few.
template <typename T>
constexpr size_t kShortRoom = core::Number<T> ? 16 : 4;
constexpr size_t kLongestBytes = size_t{1} << 20;

template <typename T>
using ShortColumns = Kept<std::vector<T>, 64>;
template <typename T>
using LongColumns = Kept<std::vector<T>, 4>;
using Blocks = Kept<std::unique_ptr<SpareBlock>, 64>;

}  // namespace

template <typename T>
std::vector<T> TakeSpare(size_t size) {
  std::vector<T> column;
  if (size == 0) return column;
  if (size <= kShortRoom<T>) {
    auto* const kept = ShortColumns<T>::OfThisThread();
    if (kept != nullptr && !kept->all().empty()) return kept->Take(kept->all().back());
  } else if (auto* const kept = LongColumns<T>::OfThisThread()) {
    const auto found = std::ranges::find_if(kept->all(), [size](const std::vector<T>& each) {
      return each.capacity() >= size && each.capacity() / 4 <= size;
    });
    if (found != kept->all().end()) return kept->Take(*found);
    // One that is of no use makes way.
    if (!kept->all().empty()) kept->Take(kept->all().front());
  }
  column.reserve(size <= kShortRoom<T> ? kShortRoom<T> : size + size / 8);
  return column;
}

template <typename T>
void Spare(std::vector<T>& column) noexcept {
  column.clear();
  if (column.capacity() == kShortRoom<T>) {
    if (auto* const kept = ShortColumns<T>::OfThisThread()) kept->Add(column);
  } else if (column.capacity() > kShortRoom<T> && column.capacity() <= kLongestBytes / sizeof(T)) {
    if (auto* const kept = LongColumns<T>::OfThisThread()) kept->Add(column);
  }
}

template std::vector<double> TakeSpare(size_t);
template std::vector<uint64_t> TakeSpare(size_t);
template std::vector<uint32_t> TakeSpare(size_t);
template std::vector<int32_t> TakeSpare(size_t);
template std::vector<core::Region> TakeSpare(size_t);
template void Spare(std::vector<double>&) noexcept;
template void Spare(std::vector<uint64_t>&) noexcept;
template void Spare(std::vector<uint32_t>&) noexcept;
template void Spare(std::vector<int32_t>&) noexcept;
template void Spare(std::vector<core::Region>&) noexcept;

SpareBlock* TakeSpareBlock() {
  Blocks* const kept = Blocks::OfThisThread();
  if (kept == nullptr || kept->all().empty()) return new SpareBlock;
  return kept->Take(kept->all().back()).release();
}

void Spare(SpareBlock* block) noexcept {
  std::unique_ptr<SpareBlock> owned(block);
  if (Blocks* const kept = Blocks::OfThisThread()) kept->Add(owned);
}

}  // namespace ambit::internal
