#include "client/cpp/src/checks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/base/limits.h"

namespace ambit::internal {
namespace {

// Compares magnitudes as integers, which puts NaN above infinity and needs no branch.
template <typename Real>
bool AllCoordinates(std::span<const Real> values) {
  using Bits = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  constexpr auto kLimit = static_cast<Real>(kMaxMagnitude);
  static_assert(kLimit <= kMaxMagnitude);
  Bits headroom = 0;
#pragma omp simd reduction(| : headroom)
  for (size_t i = 0; i < values.size(); ++i) {
    headroom |= std::bit_cast<Bits>(kLimit) -
                (std::bit_cast<Bits>(values[i]) & std::numeric_limits<Bits>::max());
  }
  return headroom >= 0;
}

// Says which of `count` values or rows is at fault.
std::string Locate(size_t index, size_t count, std::span<const EntityId> ids) {
  if (!ids.empty()) return " (id " + std::to_string(ids[index * ids.size() / count]) + ")";
  return count > 1 ? " (index " + std::to_string(index) + ")" : "";
}

template <typename Real>
Status CheckEach(std::string_view field, std::span<const Real> values,
                 std::span<const EntityId> ids, bool (*usable)(double)) {
  const auto bad = std::ranges::find_if_not(values, usable);
  if (bad == values.end()) return {};
  std::array<char, 32> digits;
  std::string cause(digits.data(), std::to_chars(digits.begin(), digits.end(), *bad).ptr);
  cause += IsCoordinate(*bad)    ? " is negative"
           : std::isfinite(*bad) ? " is above 1e15 in magnitude"
                                 : " is not a finite number";
  return Invalid(field, cause + Locate(bad - values.begin(), values.size(), ids));
}

// The length of the character that starts `text`, or 0 if it is malformed.
size_t CharacterBytes(std::string_view text) {
  constexpr std::array<char32_t, 5> kSmallestOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(lead);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= kSmallestOfLength[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

}  // namespace

Status Invalid(std::string_view field, std::string_view cause) {
  return {Code::kInvalidArgument, std::string(field).append(": ").append(cause)};
}

Status Prefixed(std::string_view prefix, const Status& status) {
  if (status.ok()) return status;
  return {status.code(), std::string(prefix).append(status.message())};
}

Status CheckCoordinates(std::string_view field, std::span<const double> values,
                        std::span<const EntityId> ids) {
  return AllCoordinates(values) ? Status() : CheckEach(field, values, ids, IsCoordinate);
}

Status CheckCoordinates(std::string_view field, std::span<const float> values,
                        std::span<const EntityId> ids) {
  return AllCoordinates(values) ? Status() : CheckEach(field, values, ids, IsCoordinate);
}

Status CheckRadii(std::string_view field, std::span<const double> values,
                  std::span<const EntityId> ids) {
  return CheckEach(field, values, ids, IsRadius);
}

Status CheckOrientations(std::string_view field, std::span<const double> values, size_t dimensions,
                         std::span<const EntityId> ids) {
  AMBIT_TRY(CheckCoordinates(field, values, ids));
  const size_t count = values.size() / 4;
  for (size_t row = 0; row < count; ++row) {
    const std::span<const double> wxyz = values.subspan(4 * row, 4);
    const auto refuse = [&](const char* cause) {
      return Invalid(field, cause + Locate(row, count, ids));
    };
    if (dimensions != 2 && dimensions != 3) return refuse("needs a world of 2 or 3 dimensions");
    if (IsZero(wxyz)) return refuse("is a quaternion of length 0");
    if (dimensions == 2 &&
        std::max(std::abs(wxyz[1]), std::abs(wxyz[2])) >
            core::kFloatRounding * std::max(std::abs(wxyz[0]), std::abs(wxyz[3]))) {
      return refuse("must be a turn about z in a world of 2 dimensions");
    }
  }
  return {};
}

Status CheckDimensions(std::string_view field, size_t coordinates, size_t dimensions) {
  if (coordinates == dimensions) return {};
  return Invalid(field, "has " + std::to_string(coordinates) + " coordinates, but the world has " +
                            std::to_string(dimensions) + " dimensions");
}

Status CheckUtf8(std::string_view field, std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const size_t length = CharacterBytes(text.substr(at));
    if (length == 0) return Invalid(field, "is not UTF-8 at byte " + std::to_string(at + 1));
    at += length;
  }
  return {};
}

Status CheckName(std::string_view field, std::string_view name) {
  if (!name.empty() && name.size() <= core::kMaxNameBytes) return CheckUtf8(field, name);
  return Invalid(field, "has " + std::to_string(name.size()) + " bytes, but needs 1 to " +
                            std::to_string(core::kMaxNameBytes));
}

}  // namespace ambit::internal
