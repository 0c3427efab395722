// Reads protobuf's encoding straight into ambit's own values. The bytes may lie in any number of
// chunks, as gRPC delivers them, and a packed column is copied from there once.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema/query.h"

namespace ambit::wire {

static_assert(std::endian::native == std::endian::little, "columns are copied as they lie");

// Far above protobuf's 100, so that a region nested too deep is read and then refused by name.
inline constexpr int kMaxMessageDepth = 4096;

// What Query::questions is left at by a message that does not give it.
inline constexpr size_t kQuestionsNotGiven = SIZE_MAX;

// Makes `value` what an empty message reads as, and keeps the memory of its columns.
template <typename T>
void Clear(T& value) {
  if constexpr (std::is_same_v<T, core::Region>) {
    value.part = core::NoKind();
  } else if constexpr (std::is_same_v<T, core::Query>) {
    value = {.region = {core::NoKind()}, .questions = kQuestionsNotGiven};
  } else if constexpr (requires { value.clear(); }) {
    value.clear();
  } else if constexpr (core::Message<T>) {
    core::ForEachField(
        []<typename Member>(const core::Field& /*field*/, Member&& member) {
          // A proxy's message is always new, so it has nothing to clear.
          if constexpr (std::is_reference_v<Member>) Clear(member);
        },
        value);
  } else {
    value = {};
  }
}

// Two bytes on the wire can be hundreds in memory, so a server bounds what a message may take.
struct ReadLimits {
  // The most messages in one of the outermost message's lists.
  size_t messages = SIZE_MAX;
  // Asked before the values grow to this many bytes in all. Returning false refuses the message.
  std::function<bool(size_t)> admit;
  bool refused = false;  // From the start.
  // Appends the values of each `ids_u32` to the `ids` beside it, and leaves it empty.
  bool widen_ids = false;
};

// Reads one message. As in protobuf, lists are appended to, messages are merged, a list of numbers
// may be packed or not, and unknown fields are skipped.
//
// Once a message is refused, only what is needed to answer it is read: its short fields that are
// not lists, and those of the messages among them.
class Reader {
 public:
  // The chunks must outlive the reader.
  explicit Reader(std::span<const std::string_view> chunks, ReadLimits limits = {});

  // Adds to `message`, which is as Clear() or an earlier Read() left it. Returns false if the bytes
  // are malformed.
  template <core::Message M>
  bool Read(M& message) {
    ReadFields(message);
    return well_formed_;
  }

  bool refused() const { return limits_.refused; }
  // The list that had too many messages, if one did.
  const core::Field* crowded() const { return crowded_; }
  // About how much memory the values that were read take.
  size_t bytes() const { return bytes_; }
  // How many ids were widened.
  size_t widened() const { return widened_; }

 private:
  enum WireType : uint8_t { kVarint, kFixed64, kLength, kGroup, kGroupEnd, kFixed32 };

  // What the allocator adds to a block of memory.
  static constexpr size_t kAllocationBytes = 24;
  // How many values of a packed column are copied at a time.
  static constexpr size_t kBlockValues = 1024;

  static WireType WireTypeOf(core::Encoding encoding) {
    if (encoding == core::Encoding::kFixed32) return kFixed32;
    if (encoding == core::Encoding::kFixed64) return kFixed64;
    return encoding == core::Encoding::kBytes ? kLength : kVarint;
  }

  // The size of a value on the wire, or 0 if it varies.
  static size_t FixedBytes(const core::Field& field) {
    const WireType type = WireTypeOf(field.encoding);
    return type == kFixed64 ? 8 : type == kFixed32 ? 4 : 0;
  }

  template <typename M>
  void ReadFields(M& message) {
    while (left_ > 0) {
      const uint32_t tag = Tag();
      const auto type = static_cast<WireType>(tag & 7);
      bool taken = false;
      if constexpr (requires { message.ids_u32; }) {
        if (limits_.widen_ids && tag >> 3 == M::Schema::kIdsU32.number) {
          const size_t before = message.ids.size();
          if (!ReadField(M::Schema::kIdsU32, type, message.ids)) Skip(tag);
          widened_ += message.ids.size() - before;
          continue;
        }
      }
      core::ForEachField(
          [&](const core::Field& field, auto&& member) __attribute__((always_inline)) {
            if (field.number == tag >> 3) taken = ReadField(field, type, member);
          },
          message);
      if (!taken) Skip(tag);
    }
  }

  // Each ReadField() returns false, having read nothing, for a field that is to be skipped.
  template <typename T>
  bool ReadField(const core::Field& field, WireType type, T& member) {
    if constexpr (requires { member.Own(); }) {
      return ReadField(field, type, member.Own());
    } else {
      if (type != WireTypeOf(field.encoding) || (refused() && type == kLength && depth_ > 0)) {
        return false;
      }
      ReadValue(field, Make(member));
      return true;
    }
  }

  template <typename T>
  bool ReadField(const core::Field& field, WireType type, std::vector<T>& list) {
    if (refused()) return false;
    if (type == WireTypeOf(field.encoding)) {
      if (core::Message<T> && depth_ == 0 && list.size() >= limits_.messages) {
        crowded_ = &field;
        limits_.refused = true;
      }
      if (!Admit(sizeof(T) + (list.empty() ? kAllocationBytes : 0))) return false;
      Clear(list.emplace_back());
      ReadValue(field, list.back());
      return true;
    }
    if constexpr (core::Number<T>) {
      if (type == kLength) ReadPacked(field, list);
    }
    return core::Number<T> && type == kLength;
  }

  // The value of a member that may be absent, which is added if need be.
  template <typename T>
  auto& Make(T& member) {
    if constexpr (requires { member.Make(); }) {
      return member.Get() != nullptr ? *member.Get() : Added(member.Make());
    } else if constexpr (requires { member.emplace(); }) {
      return member ? *member : Added(member.emplace());
    } else {
      return member;
    }
  }

  template <typename T>
  T& Added(T& value) {
    if constexpr (std::is_same_v<T, core::Region>) Admit(sizeof(T) + kAllocationBytes);
    Clear(value);
    return value;
  }

  template <core::Number T>
  void ReadValue(const core::Field& field, T& value) {
    if (const size_t bytes = FixedBytes(field); bytes > 0) {
      value = {};
      return Copy(&value, std::min(bytes, sizeof(T)));
    }
    const uint64_t bits = Varint();
    const auto low = static_cast<uint32_t>(bits);
    if (field.encoding == core::Encoding::kZigzag) {
      value = static_cast<T>(static_cast<int32_t>(low >> 1 ^ -(low & 1)));
    } else if constexpr (std::is_same_v<T, uint8_t>) {
      value = bits != 0;
    } else {
      // A query's `questions` is wider than its field, to have room for kQuestionsNotGiven.
      value = static_cast<T>(&field == &core::schema::Query::kQuestions ? low : bits);
    }
  }

  void ReadValue(const core::Field& field, std::string& text);
  void ReadValue(const core::Field& field, core::Expression& part);

  // A Not or a SeenBy is its operand's message.
  template <typename Part>
    requires(!core::Message<Part> && requires(Part part) { part.operands; })
  void ReadValue(const core::Field& field, Part& part) {
    core::Boxed operand{part.operands};
    ReadValue(field, Make(operand));
  }

  template <core::Message M>
  void ReadValue(const core::Field& /*field*/, M& message) {
    if constexpr (std::is_same_v<M, core::Region>) {
      if (auto* none = std::get_if<core::NoKind>(&message.part)) none->given = true;
    }
    const size_t after = Enter();
    if (++depth_ > kMaxMessageDepth) Fail();
    ReadFields(message);
    --depth_;
    Leave(after);
  }

  template <typename T>
  [[gnu::noinline]] void ReadPacked(const core::Field& field, std::vector<T>& column) {
    const size_t after = Enter();
    const size_t fixed = FixedBytes(field);
    const size_t most = fixed > 0 ? left_ / fixed : left_;
    if (fixed > 0 && most * fixed != left_) Fail();
    if (!Admit(most * sizeof(T) + kAllocationBytes)) Copy(nullptr, left_);
    if (left_ > 0 && column.size() + most > column.capacity()) {
      column.reserve(column.size() + std::max(most, column.size()));
    }
    while (left_ > 0) {
      if (fixed == 0) {
        ReadValue(field, column.emplace_back());
        continue;
      }
      // In blocks, so that the zeros that resize() writes never leave the cache.
      const size_t count = std::min(left_ / fixed, kBlockValues);
      column.resize(column.size() + count);
      T* const block = &column[column.size() - count];
      if constexpr (std::is_same_v<T, uint64_t>) {
        if (fixed < sizeof(T)) {
          CopyWidened(block, count);
          continue;
        }
      }
      Copy(block, count * sizeof(T));
    }
    Leave(after);
  }

  uint64_t Varint(int most_bytes = 10) {
    if (left_ > 0 && !chunk_.empty() && static_cast<uint8_t>(chunk_[0]) < 0x80) [[likely]] {
      const uint64_t value = static_cast<uint8_t>(chunk_[0]);
      chunk_.remove_prefix(1);
      --left_;
      return value;
    }
    return LongVarint(most_bytes);
  }
  uint64_t LongVarint(int most_bytes);
  uint32_t Tag();
  void NextChunk() { chunk_ = later_chunks_.front(), later_chunks_ = later_chunks_.subspan(1); }

  // Reads a length, and confines reading to that many bytes. Returns how many lie beyond them.
  size_t Enter();
  void Leave(size_t after) { left_ = well_formed_ ? after : 0; }
  // Skips them if `to` is null.
  void Copy(void* to, size_t bytes);
  // Reads up to kBlockValues ids of 32 bits.
  void CopyWidened(uint64_t* to, size_t count);
  void Skip(uint32_t tag);
  bool Admit(size_t bytes);
  void Fail() { well_formed_ = false, left_ = 0; }

  std::span<const std::string_view> later_chunks_;
  std::string_view chunk_;
  size_t left_ = 0;  // In the innermost message. 0 once the bytes are known to be malformed.
  int depth_ = 0;
  bool well_formed_ = true;

  ReadLimits limits_;
  size_t bytes_ = 0;
  size_t admitted_ = 0;
  size_t widened_ = 0;
  const core::Field* crowded_ = nullptr;
};

// Replaces `message` by what these bytes hold. Returns false if they are malformed.
template <core::Message M>
bool Parse(std::span<const std::string_view> chunks, M& message) {
  Clear(message);
  return Reader(chunks).Read(message);
}

}  // namespace ambit::wire
