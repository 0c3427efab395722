#include "proto/wire/reader.h"

#include <array>
#include <utility>

#include "core/base/checks.h"

namespace ambit::wire {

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
    const auto byte = static_cast<uint8_t>(chunk_[0]);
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

void Reader::CopyWidened(uint64_t* to, size_t count) {
  std::array<uint32_t, kBlockValues> narrow;
  Copy(narrow.data(), count * sizeof(uint32_t));
#pragma omp simd
  for (size_t i = 0; i < count; ++i) to[i] = narrow[i];
}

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
