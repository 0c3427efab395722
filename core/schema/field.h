// How a message's fields are described to the code that treats them all alike. Each message has a
// table in `schema`, generated from the proto files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace ambit::core {

enum class Encoding : uint8_t { kVarint, kZigzag, kFixed32, kFixed64, kBytes };

// proto/ambit/v1/column.proto states what the values of Holds and Rows mean.
enum class Holds : uint8_t {
  kAny,
  kLength,
  kHalfAngle,
  kWeight,
  kPoint,
  kDirection,
  kExtents,
  kGroundPoint,
  kGroundDirection,
  kGroundPoints,
  kPair,
  kRange,
  kHeight,
  kOrientation,
};
enum class Rows : uint8_t { kEach, kEachOrNone, kEachIfFixed, kList };

struct Field {
  uint32_t number;
  const char* name;
  Encoding encoding;
  bool optional = false;  // Its default differs from its absence.
  Holds holds = Holds::kAny;
  Rows rows = Rows::kEach;
  // Only for a column that answers have.
  const char* one = nullptr;  // The name of one row's value.
  int32_t key = 0;            // In the C interface.
  uint32_t asked_by = 0;      // The number of the member of Fields that asks for it, or 0.

  constexpr bool in_space() const { return holds >= Holds::kPoint && holds <= Holds::kExtents; }
  constexpr bool on_ground() const {
    return holds >= Holds::kGroundPoint && holds <= Holds::kGroundPoints;
  }
  // How many values a row has.
  constexpr size_t Width(size_t dimensions) const {
    if (holds == Holds::kOrientation || holds == Holds::kGroundPoints) return 4;
    return in_space() ? dimensions : holds < Holds::kPoint ? 1 : 2;
  }
};

// What is at this index of a column whose rows all have the default.
template <typename T>
constexpr T BlankValue(const Field& field, size_t index) {
  if constexpr (std::is_same_v<T, double>) {
    if (field.holds == Holds::kWeight) return 1;
    if (field.holds == Holds::kOrientation && index % 4 == 0) return 1;
  }
  return T();
}

// Appends rows that have the default, until there are `rows`.
template <typename Column>
void PadRows(const Field& field, size_t rows, size_t dimensions, Column& column) {
  using T = std::remove_cvref_t<decltype(column[0])>;
  const size_t size = rows * field.Width(dimensions);
  while (column.size() < size) column.push_back(BlankValue<T>(field, column.size()));
}

template <typename T>
using Vector = std::vector<T>;

template <typename T>
concept Message = requires { typename std::remove_cvref_t<T>::Schema; };

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

// A repeated field of numbers.
template <typename T>
concept Numbers =
    requires(T column) { column.data(); } && !std::is_same_v<std::remove_cvref_t<T>, std::string> &&
    Number<std::remove_cvref_t<decltype(*std::declval<T>().data())>>;

// Calls `visit(field, members...)` for each field of `first`, with the member of that name in each
// of the messages. A member that may be absent is a std::optional or one of the proxies below.
template <typename Visit, Message First, typename... Others>
void ForEachField(Visit&& visit, First& first, Others&... others) {
  First::Schema::ForEach(visit, first, others...);
}

// Each proxy has Get(), which is null if the field is absent, and Make(), which adds it if need be.

// One alternative of a oneof.
template <typename T, typename Variant>
struct Case {
  auto* Get() const { return std::get_if<T>(&variant); }
  T& Make() const { return Get() != nullptr ? *Get() : variant.template emplace<T>(); }
  Variant& variant;
};

template <typename T, typename Variant>
Case<T, Variant> CaseOf(Variant& variant) {
  return {variant};
}

// A message that holds its own type keeps it in a vector of one.
template <typename Box>
struct Boxed {
  auto* Get() const { return box.empty() ? nullptr : box.data(); }
  auto& Make() const { return box.empty() ? box.emplace_back() : box.front(); }
  Box& box;
};
template <typename Box>
Boxed(Box&) -> Boxed<Box>;

// One alternative of a oneof that is kept as a tag beside plain members.
template <typename Tag, typename T>
struct Tagged {
  T* Get() const { return tag == own ? &value : nullptr; }
  T& Make() const { return tag = own, value; }
  Tag& tag;
  std::remove_const_t<Tag> own;
  T& value;
};
template <typename Tag, typename T>
Tagged(Tag&, std::remove_const_t<Tag>, T&) -> Tagged<Tag, T>;

}  // namespace ambit::core
