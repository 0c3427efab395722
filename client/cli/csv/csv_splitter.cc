#include "client/cli/csv/csv_splitter.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/checks.h"

namespace ambit::cli {

absl::StatusOr<std::string> NormalizeText(std::string bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view text = bytes;
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  bytes.erase(0, bytes.size() - text.size());
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // The end-of-file mark of old Windows tools.
  absl::StrReplaceAll({{"\r\n", "\n"}}, &bytes);
  std::ranges::replace(bytes, '\r', '\n');
  // A zero byte is well-formed, but no text has one.
  const size_t readable = core::Utf8Length(bytes.c_str());
  if (readable == bytes.size()) return bytes;
  return core::FieldError(
      absl::StrCat("line ", 1 + std::count(bytes.data(), &bytes[readable], '\n')),
      "is not UTF-8 text; save the file as UTF-8, which a spreadsheet calls \"CSV UTF-8\"");
}

std::string_view TrimBlanks(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (true) {
    if (text.starts_with(' ') || text.starts_with('\t')) {
      text.remove_prefix(1);
    } else if (text.ends_with(' ') || text.ends_with('\t')) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      return text;
    }
  }
}

absl::Status CsvSplitter::Next() {
  cells_.clear();
  quoted_.clear();
  line_ = next_line_++;
  while (true) {
    const std::string_view from_cell = rest_;
    const std::string_view cell = TakeUpToDelimiter();
    if (cell.starts_with('"')) {
      rest_ = from_cell.substr(from_cell.find('"') + 1);
      AMBIT_RETURN_IF_ERROR(TakeQuotedCell());
    } else {
      cells_.push_back(cell);
    }
    const bool more = rest_.starts_with(delimiter_);
    if (!rest_.empty()) rest_.remove_prefix(1);
    if (!more) return absl::OkStatus();
  }
}

std::string CsvSplitter::Unquoted(size_t index) const {
  std::string cell(cells_[index]);
  if (std::ranges::binary_search(quoted_, index)) absl::StrReplaceAll({{"\"\"", "\""}}, &cell);
  return cell;
}

size_t CsvSplitter::filled_cells() const {
  size_t count = cells_.size();
  while (count > 0 && cells_[count - 1].empty()) --count;
  return count;
}

std::string_view CsvSplitter::TakeUpToDelimiter() {
  size_t size = 0;
  while (size < rest_.size() && rest_[size] != delimiter_ && rest_[size] != '\n') ++size;
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return TrimBlanks(taken);
}

absl::Status CsvSplitter::TakeQuotedCell() {
  size_t close = rest_.find('"');
  while (close != std::string_view::npos && rest_.substr(close + 1).starts_with('"')) {
    close = rest_.find('"', close + 2);
  }
  if (close == std::string_view::npos) {
    return absl::InvalidArgumentError("a quote is opened and never closed");
  }
  const std::string_view cell = rest_.substr(0, close);
  quoted_.push_back(cells_.size());
  cells_.push_back(TrimBlanks(cell));
  next_line_ += std::ranges::count(cell, '\n');
  rest_.remove_prefix(close + 1);
  if (TakeUpToDelimiter().empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a quoted cell goes on after its closing quote; write a quote within a cell twice");
}

}  // namespace ambit::cli
