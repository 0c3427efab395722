#include "server/limits/buffer_retention.h"

#include <algorithm>
#include <utility>

#include "server/host/memory.h"

namespace ambit::server {
namespace {

// The default for --max-streams allows each this much.
constexpr size_t kAlwaysKeptBytes = size_t{32} << 10;
constexpr size_t kAlwaysUsualBytes = size_t{48} << 20;

bool IsFarLarger(size_t bytes, size_t usual) {
  return bytes > std::max(kAlwaysUsualBytes, 4 * usual);
}

}  // namespace

bool BufferRetention::IsUnusual(size_t bytes) const { return IsFarLarger(bytes, largest_); }

bool BufferRetention::Keeps(size_t bytes) {
  const size_t usual = std::min(bytes, std::exchange(previous_, bytes));
  if (bytes > largest_) {
    largest_ = bytes;
    kept_ = nullptr;
    kept_ = memory_.Keep(bytes <= kAlwaysKeptBytes ? 0 : bytes);
  }
  return (largest_ == 0 || kept_ != nullptr) && !IsFarLarger(largest_, usual);
}

void BufferRetention::NoteFreed() {
  kept_ = nullptr;
  if (IsFarLarger(std::exchange(largest_, 0), previous_)) ReturnFreeMemory();
}

}  // namespace ambit::server
