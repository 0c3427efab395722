#include "proto/wire/writer.h"

#include <algorithm>
#include <new>
#include <utility>

namespace ambit::wire {

Writer& Writer::operator=(Writer&& other) noexcept {
  lender_ = other.lender_;
  size_ = other.size_;
  capacity_ = other.capacity_;
  bytes_ = other.Release();
  return *this;
}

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
  const size_t needed = size_ + bytes;
  if (lender_ != nullptr && needed >= kLeastLentBytes) {
    const size_t capacity = needed + needed / 16;
    if (lent_by() == lender_.get() && lender_->Extend({bytes_.get(), capacity_}, capacity)) {
      capacity_ = capacity;
      return;
    }
    if (char* const loan = lender_->Lend(capacity)) return MoveTo({loan, Free{lender_}}, capacity);
  }
  const size_t capacity = std::max({needed, 2 * capacity_, size_t{256}});
  char* const old = lent_by() == nullptr ? bytes_.get() : nullptr;
  Bytes grown(static_cast<char*>(std::realloc(old, capacity)));
  if (grown == nullptr) throw std::bad_alloc();
  if (old != nullptr) static_cast<void>(bytes_.release());
  MoveTo(std::move(grown), capacity);
}

void Writer::MoveTo(Bytes bytes, size_t capacity) {
  if (bytes_ != nullptr) std::memcpy(bytes.get(), bytes_.get(), size_);
  bytes_ = std::move(bytes);
  capacity_ = capacity;
}

}  // namespace ambit::wire
