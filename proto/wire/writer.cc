#include "proto/wire/writer.h"

#include <algorithm>
#include <new>
#include <utility>

namespace ambit::wire {

Writer::Bytes Writer::Release() {
  size_ = capacity_ = 0;
  return std::move(bytes_);
}

size_t Writer::Open(const core::Field& field) {
  PutTag({.number = field.number, .encoding = core::Encoding::kBytes});
  Reserve(kLengthBytes);
  return size_ += kLengthBytes;
}

void Writer::Close(size_t start) {
  // Long contents stay where they are, behind a length that is padded to fill its room.
  constexpr size_t kLongestMoved = 1024;
  size_t length = size_ - start;
  char* out = bytes_.get() + start - kLengthBytes;
  if (length <= kLongestMoved) {
    out = WriteVarint(length, out);
    std::memmove(out, bytes_.get() + start, length);
    size_ = out + length - bytes_.get();
    return;
  }
  for (size_t i = 1; i < kLengthBytes; ++i, length >>= 7) *out++ = static_cast<char>(length | 0x80);
  *out = static_cast<char>(length);
}

void Writer::PutTag(const core::Field& field) {
  using enum core::Encoding;
  const core::Encoding encoding = field.encoding;
  const int type = encoding == kFixed64 ? 1 : encoding == kBytes ? 2 : encoding == kFixed32 ? 5 : 0;
  Reserve(kMostVarintBytes);
  size_ = WriteVarint(field.number << 3 | type, bytes_.get() + size_) - bytes_.get();
}

void Writer::PutValue(const core::Field& field, std::string_view text) {
  const size_t start = Open(field);
  PutRaw(text);
  Close(start);
}

void Writer::Grow(size_t bytes) {
  const size_t capacity = std::max({size_ + bytes, 2 * capacity_, size_t{256}});
  char* const grown = static_cast<char*>(std::realloc(bytes_.get(), capacity));
  if (grown == nullptr) throw std::bad_alloc();
  static_cast<void>(bytes_.release());
  bytes_.reset(grown);
  capacity_ = capacity;
}

}  // namespace ambit::wire
