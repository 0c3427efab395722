// Checks on input. Each returns InvalidArgument with a message that starts with `field`.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/base/limits.h"

// Returns from the enclosing function if `expression` gives a status that is not OK.
#define AMBIT_RETURN_IF_ERROR(expression)                             \
  if (absl::Status ambit_status = (expression); !ambit_status.ok()) { \
    return ambit_status;                                              \
  } else                                                              \
    (void)0

namespace ambit::core {

enum class Sign : uint8_t { kAny, kNonNegative };

absl::Status FieldError(std::string_view field, std::string_view cause);

// Puts `prefix` before the message of an error, to turn "radius: ..." into "sphere.radius: ...".
absl::Status Prefixed(std::string_view prefix, const absl::Status& status);

// The shortest text that reads back as `value`.
std::string RealText(double value);

// A user's name for something, quoted, escaped and cut short, for a message.
std::string QuotedName(std::string_view name);

inline absl::Status RefuseIf(bool wrong, std::string_view field, std::string_view cause) {
  return wrong ? FieldError(field, cause) : absl::OkStatus();
}

// Calls `check` with each of a list's items. An error starts with such as "patches[2].".
template <typename List, typename Check>
absl::Status CheckEach(std::string_view field, const List& list, Check check) {
  for (size_t i = 0; i < list.size(); ++i) {
    const absl::Status status = check(list[i]);
    if (!status.ok()) return Prefixed(std::string(field) + "[" + std::to_string(i) + "].", status);
  }
  return absl::OkStatus();
}

// Whether `byte` carries on a UTF-8 character rather than starts one.
constexpr bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

struct Character {
  char32_t code = 0;
  size_t size = 0;  // 0 if the bytes are not UTF-8.
};
// Requires text that is not empty.
Character FirstCharacter(std::string_view text);
// How many bytes at the start of `text` are well-formed UTF-8.
size_t Utf8Length(std::string_view text);
inline bool IsUtf8(std::string_view text) { return Utf8Length(text) == text.size(); }
// A message with a string that is not UTF-8 is malformed.
absl::Status CheckUtf8(std::string_view field, std::string_view text);
// The name of a world, a body or a track has 1 to kMaxNameBytes bytes of UTF-8.
absl::Status CheckName(std::string_view field, std::string_view name);
// An enum has `count` values, from 0 up. A newer client may send others.
absl::Status CheckKnown(std::string_view field, int value, int count);

inline bool IsUsable(double value, Sign sign) {
  return value <= kMaxMagnitude && value >= (sign == Sign::kAny ? -kMaxMagnitude : 0);
}

// Why `value` is unusable, such as "nan is not a finite number"; empty if it is usable.
std::string RealProblem(double value, Sign sign);

// Every value is finite, within kMaxMagnitude, and of the right sign. If `ids` is given, `values`
// has the same number of values for each, and the message names the id at fault.
absl::Status CheckReals(std::string_view field, std::span<const double> values, Sign sign,
                        std::span<const EntityId> ids = {});
absl::Status CheckReals(std::string_view field, std::span<const float> values, Sign sign,
                        std::span<const EntityId> ids = {});

}  // namespace ambit::core
