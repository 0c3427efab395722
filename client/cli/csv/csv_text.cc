#include "client/cli/csv/csv_text.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/cli/csv/csv_splitter.h"

namespace ambit::cli {
namespace {

constexpr char kGuard = '\'';
constexpr std::string_view kEscape = "\\x";
constexpr size_t kEscapeSize = kEscape.size() + 2;

bool NeedsGuard(std::string_view text) {
  return text.find_first_of("=+-@'") == 0 || TrimBlanks(text).size() < text.size() ||
         std::ranges::any_of(text, absl::ascii_iscntrl);
}

std::string Guarded(std::string_view text) {
  const std::string_view trimmed = TrimBlanks(text);
  const size_t blanks_from = trimmed.empty() ? 0 : trimmed.data() + trimmed.size() - text.data();
  std::string cell(1, kGuard);
  for (size_t i = 0; i < text.size(); ++i) {
    if (i >= blanks_from || text[i] == kEscape[0] || absl::ascii_iscntrl(text[i])) {
      absl::StrAppend(&cell.append(kEscape),
                      absl::Hex(static_cast<uint8_t>(text[i]), absl::kZeroPad2));
    } else {
      cell += text[i];
    }
  }
  return cell;
}

}  // namespace

void AppendTextCell(std::string_view text, std::string& out) {
  const std::string cell = NeedsGuard(text) ? Guarded(text) : std::string(text);
  // Any delimiter, since a spreadsheet may split the file at another than the comma.
  if (cell.find_first_of(",;|\"") == std::string::npos) {
    out += cell;
  } else {
    absl::StrAppend(&out, "\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
  }
}

std::string Unguarded(std::string cell) {
  if (!cell.starts_with(kGuard)) return cell;
  std::string text;
  for (std::string_view rest = std::string_view(cell).substr(1); !rest.empty();) {
    uint8_t byte = 0;
    const bool escaped =
        rest.starts_with(kEscape) && rest.size() >= kEscapeSize &&
        std::from_chars(rest.data() + kEscape.size(), rest.data() + kEscapeSize, byte, 16).ptr ==
            rest.data() + kEscapeSize;
    text += escaped ? static_cast<char>(byte) : rest.front();
    rest.remove_prefix(escaped ? kEscapeSize : 1);
  }
  // An apostrophe that guards nothing is part of the name.
  return NeedsGuard(text) ? std::move(text) : std::move(cell);
}

}  // namespace ambit::cli
