// Reads protobuf's encoding straight into ambit's own values. The bytes may lie in any number of
// chunks, as gRPC delivers them, and a packed column is copied from there once. Nothing is checked
// in place, so a peer that rewrites shared memory meanwhile has only sent another message.
#pragma once

#include <algorithm>
#include <array>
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

// The size of a value on the wire, or 0 if it varies.
constexpr size_t FixedBytes(const core::Field& field) {
  using enum core::Encoding;
  return field.encoding == kFixed64 ? 8 : field.encoding == kFixed32 ? 4 : 0;
}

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

  static WireType WireTypeOf(core::Encoding encoding) {
    if (encoding == core::Encoding::kFixed32) return kFixed32;
    if (encoding == core::Encoding::kFixed64) return kFixed64;
    return encoding == core::Encoding::kBytes ? kLength : kVarint;
  }

  template <typename M>
  void ReadFields(M& message) {
    while (left_ > 0) {
      const uint32_t tag = Tag();
      const auto type = static_cast<WireType>(tag & 7);
      bool taken = false;
      if constexpr (requires { message.ids_u32; }) {
        if (limits_.widen_ids && tag >> 3 == M::Schema::kIdsU32.number) {
          if (!ReadWidened(type, message)) Skip(tag);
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

  template <typename M>
  bool ReadWidened(WireType type, M& message) {
    const size_t before = message.ids.size();
    if (!ReadField(M::Schema::kIdsU32, type, message.ids)) return false;
    const size_t count = message.ids.size() - before;
    widened_ += count;
    // A message that counts them has them ahead of its other ids.
    if constexpr (requires { message.widened; }) {
      std::rotate(message.ids.begin() + message.widened, message.ids.end() - count,
                  message.ids.end());
      message.widened += count;
    }
    return true;
  }

  // Each ReadField() returns false, having read nothing, for a field that is to be skipped.
  template <typename T>
  bool ReadField(const core::Field& field, WireType type, T& member) {
    if constexpr (requires { member.Own(); }) {
      return ReadField(field, type, member.Own());
    } else if constexpr (requires { member.PieceOf(0); }) {
      if (type == kLength) ReadPiece(member);
      return type == kLength;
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

  // Merges a message of a list into the one that `PieceOf()` gives for its field 1. That must be a
  // varint, which comes first or is left out.
  void ReadPiece(auto& pieces) {
    constexpr uint8_t kIndexTag = 1 << 3 | kVarint;
    const size_t after = Enter();
    while (left_ > 0 && chunk_.empty()) NextChunk();
    const bool indexed = left_ > 0 && Front() == kIndexTag && Tag() == kIndexTag;
    auto* const whole = pieces.PieceOf(indexed ? Varint() : 0);
    if (whole == nullptr) return Fail();
    ++depth_;
    ReadFields(*whole);
    --depth_;
    Leave(after);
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
      if constexpr (std::is_unsigned_v<T> ? sizeof(T) >= 4 : std::is_floating_point_v<T>) {
        if (fixed > 0) ReadFixedRun(fixed, column);
      }
      if (field.encoding == core::Encoding::kVarint) ReadShortVarints(column);
      if (left_ > 0) ReadValue(field, column.emplace_back());
    }
    Leave(after);
  }

  // Appends the values of `bytes` each that lie wholly in this chunk. Ids may be widened.
  template <typename T>
  void ReadFixedRun(size_t bytes, std::vector<T>& column);

  // Appends values for as long as eight in a row take a byte each, as counts and changes do.
  template <typename T>
  void ReadShortVarints(std::vector<T>& column) {
    if constexpr (!std::is_same_v<T, uint8_t> && !std::is_floating_point_v<T>) {
      for (std::array<uint8_t, 8> bytes; std::min(left_, chunk_.size()) >= bytes.size();) {
        std::memcpy(bytes.data(), chunk_.data(), bytes.size());
        if ((std::bit_cast<uint64_t>(bytes) & 0x8080808080808080) != 0) return;
        std::array<T, bytes.size()> values;
        std::ranges::transform(bytes, values.begin(), [](uint8_t b) { return static_cast<T>(b); });
        column.insert(column.end(), values.begin(), values.end());
        chunk_.remove_prefix(bytes.size());
        left_ -= bytes.size();
      }
    }
  }

  uint8_t Front() const { return *static_cast<const volatile char*>(chunk_.data()); }
  uint64_t Varint(int most_bytes = 10) {
    if (left_ == 0 || chunk_.empty()) [[unlikely]]
      return LongVarint(most_bytes);
    const uint8_t first = Front();
    chunk_.remove_prefix(1);
    --left_;
    return first < 0x80 ? first : (first & 0x7F) | LongVarint(most_bytes - 1) << 7;
  }
  uint64_t LongVarint(int most_bytes);
  uint32_t Tag();
  void NextChunk() { chunk_ = later_chunks_.front(), later_chunks_ = later_chunks_.subspan(1); }

  // Reads a length, and confines reading to that many bytes. Returns how many lie beyond them.
  size_t Enter();
  void Leave(size_t after) { left_ = well_formed_ ? after : 0; }
  // Skips them if `to` is null.
  void Copy(void* to, size_t bytes);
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
