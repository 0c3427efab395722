// The fields that come out. Each points into its argument, and has no key yet.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <type_traits>

#include "ambit/c/fields.h"
#include "ambit/client.h"
#include "client/c/src/boundary.h"

namespace ambit::c {

template <typename T>
constexpr uint16_t TypeOf() {
  if constexpr (std::is_enum_v<T>) return TypeOf<std::underlying_type_t<T>>();
  if (std::is_same_v<T, uint8_t>) return AMBIT_TYPE_U8;
  if (std::is_same_v<T, int32_t>) return AMBIT_TYPE_I32;
  if (std::is_same_v<T, uint32_t>) return AMBIT_TYPE_U32;
  if (std::is_same_v<T, uint64_t> || std::is_same_v<T, Pair>) return AMBIT_TYPE_U64;
  if (std::is_same_v<T, double> || std::is_same_v<T, Quaternion>) return AMBIT_TYPE_F64;
  if (std::is_same_v<T, char>) return AMBIT_TYPE_CHAR;
  if (std::is_same_v<T, ambit_text>) return AMBIT_TYPE_TEXT;
  return std::is_same_v<T, ambit_watch*> ? AMBIT_TYPE_WATCH : 0;
}

template <std::ranges::contiguous_range Range>
ambit_field FieldOf(const Range& values) {
  using T = std::ranges::range_value_t<Range>;
  static_assert(TypeOf<T>() != 0);
  static_assert(sizeof(Pair) == 2 * sizeof(EntityId) && sizeof(Quaternion) == 4 * sizeof(double));
  constexpr size_t kWidth = std::is_same_v<T, Pair> ? 2 : std::is_same_v<T, Quaternion> ? 4 : 1;
  return ambit_array(0, TypeOf<T>(), values.data(), values.size() * kWidth);
}

inline ambit_field FieldOf(std::integral auto value) { return ambit_u64(0, value); }
inline ambit_field FieldOf(double value) { return ambit_f64(0, value); }

template <typename T>
ambit_field FieldOf(const std::optional<T>& value) {
  return value ? FieldOf(*value) : ambit_array(0, TypeOf<T>(), nullptr, 0);
}

[[noreturn]] inline void RefuseKey(ambit_key key) {
  const char* name = ambit_key_name(key);
  Refuse("key",
         (name != nullptr ? name : std::to_string(key)) + " is not one that this call gives");
}

// What replies and updates both give.
template <typename Source>
ambit_field ReportField(const Source& source, ambit_key key) {
  switch (key) {
    case AMBIT_EPOCH:
      return FieldOf(source.epoch());
    case AMBIT_VERSION:
      return FieldOf(source.version());
    case AMBIT_FRAME:
      return FieldOf(source.frame());
    case AMBIT_TIME:
      return FieldOf(source.time());
    case AMBIT_KEY:
      return FieldOf(source.events().keys);
    case AMBIT_COUNT:
      return FieldOf(source.events().counts);
    case AMBIT_ID:
      return FieldOf(source.events().ids);
    case AMBIT_CHANGE:
      return FieldOf(source.events().changes);
    case AMBIT_BAND:
      return FieldOf(source.events().bands);
    case AMBIT_ENDED:
      return FieldOf(source.events().ended);
    case AMBIT_DUE_KEY:
      return FieldOf(source.due().keys);
    case AMBIT_DUE_COUNT:
      return FieldOf(source.due().counts);
    case AMBIT_DUE_ID:
      return FieldOf(source.due().ids);
    default:
      RefuseKey(key);
  }
}

// The body of every function that gives a field.
template <typename Find>
ambit_code Give(ambit_key key, ambit_field* value, Find find) noexcept {
  return Guard([&] {
    ambit_field& field = Output(value, "value");
    field = find();
    field.key = key;
  });
}

}  // namespace ambit::c
