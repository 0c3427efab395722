// Numbers as text, the same in every locale. An error quotes the text and gives the cause.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/checks.h"

namespace ambit::core {

// A decimal real that RealProblem() accepts, with an optional sign and exponent.
absl::StatusOr<double> ParseReal(std::string_view text, Sign sign);

// A whole number below 2^64, in decimal or as 0x and hexadecimal digits.
absl::StatusOr<uint64_t> ParseUnsigned(std::string_view text);

// A whole number in decimal or hexadecimal, with an optional sign, from `least` to `most`.
absl::StatusOr<int64_t> ParseInteger(std::string_view text, int64_t least, int64_t most);

// Appends the shortest text that reads back as exactly `value`.
void AppendReal(double value, std::string& out);
void AppendUnsigned(uint64_t value, std::string& out);
// Appends each value after a comma.
void AppendRealCells(std::span<const double> values, std::string& out);

}  // namespace ambit::core
