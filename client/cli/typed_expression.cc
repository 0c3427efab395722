#include "client/cli/typed_expression.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/text/expression.h"
#include "core/text/quoting.h"

namespace ambit::cli {
namespace {

// The column from a message that starts "column N: ".
size_t ColumnOf(std::string_view message) {
  size_t column = 1;
  const std::string_view digits = message.substr(message.find(' ') + 1);
  std::from_chars(digits.data(), digits.data() + digits.size(), column);
  return column;
}

// Two lines, short enough not to wrap. What comes before a mistake has parsed, so it is ASCII, and
// a column there is a byte.
std::string Excerpt(std::string_view text, size_t offset) {
  constexpr size_t kBefore = 48;
  constexpr size_t kAfter = 24;
  const size_t begin = offset - std::min(offset, kBefore);
  std::string shown(text.substr(begin, offset - begin + kAfter));
  std::ranges::replace(shown, '\n', ' ');
  const std::string lead = begin > 0 ? "..." : "";
  return absl::StrCat("  ", lead, core::Printable(shown),
                      offset + kAfter < text.size() ? "..." : "", "\n  ",
                      std::string(lead.size() + offset - begin, ' '), "^");
}

}  // namespace

absl::StatusOr<core::Region> ParseTypedExpression(std::string_view text, int dimensions) {
  absl::StatusOr<core::Region> region = core::ParseExpression(text, dimensions);
  if (region.ok()) return region;
  const std::string message(region.status().message());
  return absl::InvalidArgumentError(message + "\n" + Excerpt(text, ColumnOf(message) - 1));
}

}  // namespace ambit::cli
