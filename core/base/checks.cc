#include "core/base/checks.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace ambit::core {
namespace {

// Compares magnitudes as integers, which puts NaN above infinity and needs no branch. It may doubt
// a usable value, such as -0 for a radius, but never passes a bad one.
template <Sign kSign, typename Real>
bool SurelyUsable(std::span<const Real> values) {
  using Bits = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  constexpr auto kLimit = static_cast<Real>(kMaxMagnitude);
  static_assert(kLimit <= kMaxMagnitude);
  Bits headroom = 0;
  Bits signs = 0;
#pragma omp simd reduction(| : headroom, signs)
  for (size_t i = 0; i < values.size(); ++i) {
    const Bits bits = std::bit_cast<Bits>(values[i]);
    headroom |= std::bit_cast<Bits>(kLimit) - (bits & std::numeric_limits<Bits>::max());
    if constexpr (kSign != Sign::kAny) signs |= bits;
  }
  return headroom >= 0 && signs >= 0;
}

template <typename Real>
absl::Status CheckEachReal(std::string_view field, std::span<const Real> values, Sign sign,
                           std::span<const EntityId> ids) {
  if (sign == Sign::kAny ? SurelyUsable<Sign::kAny>(values)
                         : SurelyUsable<Sign::kNonNegative>(values)) {
    return absl::OkStatus();
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (IsUsable(values[i], sign)) continue;
    const std::string place = !ids.empty()
                                  ? absl::StrCat(" (id ", ids[i * ids.size() / values.size()], ")")
                              : values.size() > 1 ? absl::StrCat(" (index ", i, ")")
                                                  : "";
    return FieldError(field, RealProblem(values[i], sign) + place);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status FieldError(std::string_view field, std::string_view cause) {
  return absl::InvalidArgumentError(std::string(field).append(": ").append(cause));
}

absl::Status Prefixed(std::string_view prefix, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(std::string(prefix), status.message())};
}

std::string RealText(double value) {
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string QuotedName(std::string_view name) {
  constexpr size_t kMostBytes = 256;
  // A cut may fall inside a character, so a long name is escaped byte by byte.
  if (name.size() > kMostBytes) {
    return absl::StrCat("\"", absl::CEscape({name.data(), kMostBytes}), "...\"");
  }
  return absl::StrCat("\"", absl::Utf8SafeCEscape({name.data(), name.size()}), "\"");
}

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t size = std::countl_one(lead);
  if (size == 0) return {lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return {};
  char32_t code = lead & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!IsContinuation(byte)) return {};
    code = code << 6 | (byte & 0x3F);
  }
  // By size. Anything lower is written with more bytes than it needs.
  constexpr std::array<char32_t, 5> kLowest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLowest[size] || code > 0x10FFFF || surrogate) return {};
  return {code, size};
}

size_t Utf8Length(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    const size_t length = FirstCharacter(text.substr(at)).size;
    if (length == 0) break;
    at += length;
  }
  return at;
}

absl::Status CheckUtf8(std::string_view field, std::string_view text) {
  const size_t good = Utf8Length(text);
  if (good == text.size()) return absl::OkStatus();
  return FieldError(field, absl::StrCat("is not UTF-8 at byte ", good + 1));
}

absl::Status CheckName(std::string_view field, std::string_view name) {
  if (!name.empty() && name.size() <= kMaxNameBytes) return CheckUtf8(field, name);
  return FieldError(field,
                    absl::StrCat("has ", name.size(), " bytes, but needs 1 to ", kMaxNameBytes));
}

absl::Status CheckKnown(std::string_view field, int value, int count) {
  if (value >= 0 && value < count) return absl::OkStatus();
  return FieldError(field, absl::StrCat(value, " is not a known value"));
}

std::string RealProblem(double value, Sign sign) {
  if (IsUsable(value, sign)) return "";
  const std::string text = RealText(value);
  if (!std::isfinite(value)) return text + " is not a finite number";
  if (std::abs(value) > kMaxMagnitude) return text + " is above 1e15 in magnitude";
  return text + " is negative";
}

absl::Status CheckReals(std::string_view field, std::span<const double> values, Sign sign,
                        std::span<const EntityId> ids) {
  return CheckEachReal(field, values, sign, ids);
}

absl::Status CheckReals(std::string_view field, std::span<const float> values, Sign sign,
                        std::span<const EntityId> ids) {
  return CheckEachReal(field, values, sign, ids);
}

}  // namespace ambit::core
