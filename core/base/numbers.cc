#include "core/base/numbers.h"

#include <array>
#include <charconv>
#include <cmath>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "core/base/quoting.h"

namespace ambit::core {
namespace {

absl::Status Refusal(std::string_view text, std::string_view cause) {
  return absl::InvalidArgumentError(Quoted(text).append(" ").append(cause));
}

// std::from_chars takes no plus sign.
std::string_view WithoutPlus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

// Decimal digits, or 0x and hexadecimal ones, and nothing else.
std::errc ParseDigits(std::string_view digits, uint64_t& value) {
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  if (hexadecimal) digits.remove_prefix(2);
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, hexadecimal ? 16 : 10);
  return stop == end ? error : std::errc::invalid_argument;
}

}  // namespace

absl::StatusOr<double> ParseReal(std::string_view text, Sign sign) {
  const std::string_view digits = WithoutPlus(text);
  const char* const end = digits.data() + digits.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (stop != end || error == std::errc::invalid_argument) return Refusal(text, "is not a number");
  if (error != std::errc()) return Refusal(text, "is outside the range of a double");
  const std::string problem = RealProblem(value, sign);
  if (!problem.empty()) return absl::InvalidArgumentError(problem);
  return value;
}

absl::StatusOr<uint64_t> ParseUnsigned(std::string_view text) {
  uint64_t value = 0;
  const std::errc error = ParseDigits(WithoutPlus(text), value);
  if (error == std::errc::invalid_argument)
    return Refusal(text, "is not a whole number, 0 or more");
  if (error != std::errc()) return Refusal(text, "does not fit in 64 bits");
  return value;
}

absl::StatusOr<int64_t> ParseInteger(std::string_view text, int64_t least, int64_t most) {
  const bool negative = text.starts_with('-');
  uint64_t magnitude = 0;
  const std::errc error = ParseDigits(negative ? text.substr(1) : WithoutPlus(text), magnitude);
  if (error == std::errc::invalid_argument) return Refusal(text, "is not a whole number");
  const auto value = static_cast<int64_t>(negative ? -magnitude : magnitude);
  const bool fits = error == std::errc() && (magnitude == 0 || (value < 0) == negative);
  if (fits && value >= least && value <= most) return value;
  return Refusal(text, absl::StrCat("is not from ", least, " to ", most));
}

void AppendReal(double value, std::string& out) {
  // Left to itself, std::to_chars writes 100000 as 1e+05.
  const double magnitude = std::abs(value);
  const bool plain = value == 0 || (magnitude >= 1e-5 && magnitude <= kMaxMagnitude);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format).ptr);
}

void AppendRealCells(std::span<const double> values, std::string& out) {
  for (const double value : values) AppendReal(value, out += ',');
}

void AppendUnsigned(uint64_t value, std::string& out) {
  std::array<char, 20> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

}  // namespace ambit::core
