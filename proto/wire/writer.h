// Writes ambit's own values in protobuf's encoding, into memory that can be sent as it is.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/schema/query.h"

namespace ambit::wire {

// A source of memory that the receiver of a message can read where it lies.
class Lender {
 public:
  virtual ~Lender() = default;

  // Null if it has no room.
  virtual char* Lend(size_t bytes) = 0;
  // Lengthens a loan where it lies, if it can.
  virtual bool Extend(std::span<char> loan, size_t bytes) = 0;
  // Ends a loan that was not sent. Any thread may call it.
  virtual void TakeBack() = 0;
};

// A shorter message is not worth a loan.
inline constexpr size_t kLeastLentBytes = size_t{16} << 10;

// Appends fields to one message. As in protobuf, a list that is put twice is appended to, and a
// message that is put twice is merged. Throws std::bad_alloc.
class Writer {
 public:
  struct Free {
    void operator()(char* bytes) const { lender ? lender->TakeBack() : std::free(bytes); }
    std::shared_ptr<Lender> lender;  // Null for memory of the heap.
  };
  using Bytes = std::unique_ptr<char, Free>;

  Writer() = default;
  // It borrows from `lender`, if there is one, once the message is large.
  explicit Writer(std::shared_ptr<Lender> lender) : lender_(std::move(lender)) {}
  // `other` is left empty, with its lender.
  Writer(Writer&& other) noexcept { *this = std::move(other); }
  Writer& operator=(Writer&& other) noexcept;

  // Whose memory the message is in. Null for the heap.
  const Lender* lent_by() const { return bytes_.get_deleter().lender.get(); }
  size_t size() const { return size_; }
  std::string_view view() const { return {bytes_.get(), size_}; }
  // Makes room for this many more bytes.
  void Reserve(size_t bytes) {
    if (size_ + bytes > capacity_) Grow(bytes);
  }
  // Drops all but the first `size` bytes, and keeps the memory.
  void Truncate(size_t size) { size_ = size; }
  // Gives up the memory, which holds size() bytes, and starts afresh.
  Bytes Release();

  // Puts each field of `message`.
  template <core::Message M>
  void PutFields(const M& message) {
    core::ForEachField([&](const core::Field& field, const auto& member) { Put(field, member); },
                       message);
  }

  // Puts a value, a list, or a member that may be absent. A default is left out, unless the field
  // is optional.
  template <typename T>
  void Put(const core::Field& field, const T& member) {
    if constexpr (requires { member.Get(); }) {
      if (member.Get() != nullptr) PutValue(field, *member.Get());
    } else if constexpr (requires { member.has_value(); }) {
      if (member) PutValue(field, *member);
    } else if constexpr (core::Numbers<T>) {
      if (member.empty()) return;
      const size_t start = Open(field);
      PutPacked(field, std::span(member.data(), member.size()));
      Close(start);
    } else if constexpr (core::Number<T>) {
      if (field.optional || Bits(field, member) != 0) PutValue(field, member);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      if (!member.empty()) PutValue(field, member);
    } else if constexpr (core::Message<T>) {
      const size_t before = size_;
      if (PutValue(field, member) == 0) size_ = before;
    } else {
      for (const auto& value : member) PutValue(field, value);
    }
  }

  // Starts a message or a packed column, whose contents are what is put until Close() is given the
  // result.
  size_t Open(const core::Field& field);
  void Close(size_t start);

  // Puts values of a packed column that is open. Each is converted to the field's type.
  template <core::Number T>
  void PutPacked(const core::Field& field, std::span<const T> values) {
    if (field.encoding == core::Encoding::kFixed64) return PutFixed<uint64_t>(values);
    if (field.encoding == core::Encoding::kFixed32) return PutFixed<uint32_t>(values);
    if constexpr (sizeof(T) == 1) {
      uint8_t bits = 0;
#pragma omp simd reduction(| : bits)
      for (size_t i = 0; i < values.size(); ++i) bits |= static_cast<uint8_t>(values[i]);
      if (bits < 0x80 && field.encoding == core::Encoding::kVarint) return PutFixed<char>(values);
    }
    // In blocks, since most values need far less room than is made for them.
    while (!values.empty()) {
      const std::span<const T> block = values.first(std::min<size_t>(values.size(), 256));
      Reserve(block.size() * kMostVarintBytes);
      char* out = bytes_.get() + size_;
      for (const T value : block) out = WriteVarint(Bits(field, value), out);
      size_ = out - bytes_.get();
      values = values.subspan(block.size());
    }
  }

  // The room that is reserved, to be written directly. Advance() keeps so many bytes of it.
  std::span<char> spare() const { return {bytes_.get() + size_, capacity_ - size_}; }
  void Advance(size_t bytes) { size_ += bytes; }

  // Appends bytes that are already encoded.
  void PutRaw(std::string_view bytes) { PutFixed<char>(std::span(bytes)); }

 private:
  static constexpr size_t kMostVarintBytes = 10;
  static constexpr size_t kLengthBytes = 5;

  template <core::Number T>
  static uint64_t Bits(const core::Field& field, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<uint64_t>(double{value});
    } else {
      const auto bits = static_cast<int64_t>(value);
      return field.encoding == core::Encoding::kZigzag ? bits << 1 ^ bits >> 63 : bits;
    }
  }

  static char* WriteVarint(uint64_t value, char* out) {
    for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    *out = static_cast<char>(value);
    return out + 1;
  }

  // `Fixed` has the size of a value on the wire. Reals must have it already.
  template <typename Fixed, typename T>
  void PutFixed(std::span<const T> values) {
    if (values.empty()) return;
    Reserve(values.size() * sizeof(Fixed));
    char* const out = bytes_.get() + size_;
    size_ += values.size() * sizeof(Fixed);
    if constexpr (sizeof(T) == sizeof(Fixed)) {
      std::memcpy(out, values.data(), values.size_bytes());
    } else {
#pragma omp simd
      for (size_t i = 0; i < values.size(); ++i) {
        const auto value = static_cast<Fixed>(values[i]);
        std::memcpy(out + i * sizeof(Fixed), &value, sizeof(Fixed));
      }
    }
  }

  void PutTag(const core::Field& field);
  void PutValue(const core::Field& field, std::string_view text);
  void PutValue(const core::Field& field, const core::Expression& part) {
    PutValue(field, part.text);
  }

  template <core::Number T>
  void PutValue(const core::Field& field, T value) {
    PutTag(field);
    PutPacked(field, std::span<const T>(&value, 1));
  }

  // A Not or a SeenBy is its operand's message.
  template <typename Part>
    requires(!core::Message<Part> && requires(Part part) { part.operands; })
  void PutValue(const core::Field& field, const Part& part) {
    PutValue(field, part.operands.front());
  }

  // Returns the size of the contents.
  template <core::Message M>
  size_t PutValue(const core::Field& field, const M& message) {
    const size_t start = Open(field);
    PutFields(message);
    const size_t contents = size_ - start;
    Close(start);
    return contents;
  }

  void Grow(size_t bytes);
  void MoveTo(Bytes bytes, size_t capacity);

  std::shared_ptr<Lender> lender_;
  Bytes bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace ambit::wire
