#include "proto/wire/reader.h"

#include <utility>

#include "core/base/checks.h"

namespace ambit::wire {
namespace {

// A value as it lies in a message. Appending these spares the zeros that resize() would write.
template <typename T>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  operator T() const { return value; }  // NOLINT(google-explicit-constructor)
  T value;
};

template <typename Wire, typename T>
void AppendUnaligned(const char* bytes, size_t count, std::vector<T>& column) {
  const auto* const first = reinterpret_cast<const Unaligned<Wire>*>(bytes);
  column.insert(column.end(), first, first + count);
}

}  // namespace

Reader::Reader(std::span<const std::string_view> chunks, ReadLimits limits)
    : later_chunks_(chunks), limits_(std::move(limits)) {
  for (const std::string_view chunk : chunks) left_ += chunk.size();
}

void Reader::ReadValue(const core::Field& /*field*/, std::string& text) {
  constexpr size_t kLongestOnceRefused = 4096;
  const size_t after = Enter();
  const bool kept = Admit(left_) || left_ <= kLongestOnceRefused;
  text.resize(kept ? left_ : 0);
  Copy(kept ? text.data() : nullptr, left_);
  if (core::Utf8Length(text) != text.size()) Fail();
  Leave(after);
}

void Reader::ReadValue(const core::Field& field, core::Expression& part) {
  // A few characters will make a part of a region, once they are parsed.
  constexpr size_t kBytesOfOneCharacter = 24;
  ReadValue(field, part.text);
  Admit(part.text.size() * kBytesOfOneCharacter);
}

uint64_t Reader::LongVarint(int most_bytes) {
  uint64_t value = 0;
  for (int i = 0; i < most_bytes && left_ > 0; ++i) {
    while (chunk_.empty()) NextChunk();
    const uint8_t byte = Front();
    chunk_.remove_prefix(1);
    --left_;
    value |= uint64_t{byte & 0x7FU} << 7 * i;
    if (byte < 0x80) return value;
  }
  Fail();
  return 0;
}

uint32_t Reader::Tag() {
  const auto tag = static_cast<uint32_t>(Varint(5));
  if (tag >> 3 == 0) Fail();
  return tag;
}

size_t Reader::Enter() {
  const uint64_t length = Varint(5);
  if (length > left_) Fail();
  return well_formed_ ? std::exchange(left_, length) - length : 0;
}

void Reader::Copy(void* to, size_t bytes) {
  if (bytes > left_) return Fail();
  left_ -= bytes;
  for (size_t done = 0; done < bytes;) {
    while (chunk_.empty()) NextChunk();
    const size_t some = std::min(bytes - done, chunk_.size());
    if (to != nullptr) std::memcpy(static_cast<char*>(to) + done, chunk_.data(), some);
    chunk_.remove_prefix(some);
    done += some;
  }
}

template <typename T>
void Reader::ReadFixedRun(size_t bytes, std::vector<T>& column) {
  const size_t count = std::min(left_, chunk_.size()) / bytes;
  if constexpr (std::is_same_v<T, uint64_t>) {
    if (bytes < sizeof(T)) AppendUnaligned<uint32_t>(chunk_.data(), count, column);
  }
  if (bytes == sizeof(T)) AppendUnaligned<T>(chunk_.data(), count, column);
  chunk_.remove_prefix(count * bytes);
  left_ -= count * bytes;
}

template void Reader::ReadFixedRun(size_t, std::vector<float>&);
template void Reader::ReadFixedRun(size_t, std::vector<double>&);
template void Reader::ReadFixedRun(size_t, std::vector<uint32_t>&);
template void Reader::ReadFixedRun(size_t, std::vector<uint64_t>&);

void Reader::Skip(uint32_t tag) {
  switch (tag & 7) {
    case kVarint:
      return static_cast<void>(Varint());
    case kFixed64:
      return Copy(nullptr, 8);
    case kFixed32:
      return Copy(nullptr, 4);
    case kLength:
      return Copy(nullptr, Varint(5));
    case kGroup:
      if (++depth_ > kMaxMessageDepth) Fail();
      for (uint32_t inner = Tag(); well_formed_ && inner != tag + 1; inner = Tag()) Skip(inner);
      --depth_;
      return;
    default:
      return Fail();
  }
}

bool Reader::Admit(size_t bytes) {
  if (refused()) return false;
  if (bytes_ + bytes > admitted_ && limits_.admit) {
    // Asks ahead, so that a list of small messages asks seldom.
    admitted_ = bytes_ + std::max(bytes, bytes_ / 8) + 1024;
    limits_.refused = !limits_.admit(admitted_);
  }
  bytes_ += refused() ? 0 : bytes;
  return !refused();
}

}  // namespace ambit::wire
