#include "core/base/checks.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace ambit::core {
namespace {

bool IsUsable(double value, Sign sign) {
  return value <= kMaxMagnitude && value >= (sign == Sign::kAny ? -kMaxMagnitude : 0);
}

// A quick pass with no branch per value. It may doubt a usable value, such as -0 for a radius, but
// never passes a bad one: doubles of one sign order as their bits do, with NaN above infinity.
bool SurelyUsable(std::span<const double> values, Sign sign) {
  constexpr uint64_t kSignBit = uint64_t{1} << 63;
  constexpr auto kLargest = std::bit_cast<uint64_t>(kMaxMagnitude);
  uint64_t signs = 0;
  uint64_t excess = 0;
#pragma omp simd reduction(| : signs, excess)
  for (size_t i = 0; i < values.size(); ++i) {
    const auto bits = std::bit_cast<uint64_t>(values[i]);
    signs |= bits;
    excess |= kLargest - (bits & ~kSignBit);
  }
  return ((sign == Sign::kAny ? excess : excess | signs) & kSignBit) == 0;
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

absl::Status CheckName(std::string_view field, std::string_view name, size_t most_bytes) {
  if (!name.empty() && name.size() <= most_bytes) return absl::OkStatus();
  return FieldError(field,
                    absl::StrCat("has ", name.size(), " bytes, but needs 1 to ", most_bytes));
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
  if (SurelyUsable(values, sign)) return absl::OkStatus();
  for (size_t i = 0; i < values.size(); ++i) {
    if (IsUsable(values[i], sign)) continue;
    const std::string place = ids.empty()
                                  ? absl::StrCat("index ", i)
                                  : absl::StrCat("id ", ids[i / (values.size() / ids.size())]);
    return FieldError(field, absl::StrCat(RealProblem(values[i], sign), " (", place, ")"));
  }
  return absl::OkStatus();
}

absl::Status CheckColumnSize(std::string_view field, size_t size, size_t ids, int width) {
  if (size == ids * width) return absl::OkStatus();
  return FieldError(field, absl::StrCat("has ", size, " values, but ", ids, " ids",
                                        width > 1 ? absl::StrCat(" in ", width, " dimensions") : "",
                                        " need ", ids * width));
}

absl::Status CheckTemplateSize(std::string_view field, size_t size, size_t questions, int width) {
  if (size == static_cast<size_t>(width) || size == questions * width) return absl::OkStatus();
  return FieldError(field,
                    absl::StrCat("has ", size, " values, but needs ", width,
                                 width > 1 ? absl::StrCat(" in ", width, " dimensions") : "",
                                 questions == 1 ? ""
                                                : absl::StrCat(", or ", questions * width, " for ",
                                                               questions, " questions")));
}

}  // namespace ambit::core
