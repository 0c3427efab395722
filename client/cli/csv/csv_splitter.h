// Bytes into text, and text into rows of cells.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace ambit::cli {

// The text of a UTF-8 file, with no byte-order mark and with "\n" at the end of each line. For any
// other file, the error names the line and says how to save it.
absl::StatusOr<std::string> NormalizeText(std::string bytes);

// `text` without the spaces, tabs and no-break spaces at its ends.
std::string_view TrimBlanks(std::string_view text);

// Cuts text from NormalizeText() into rows of cells, by the quoting rules of RFC 4180. It knows
// nothing of headers or numbers.
class CsvSplitter {
 public:
  // `line` is the number of the first line of `text`, which must outlive the cells.
  CsvSplitter(std::string_view text, char delimiter, size_t line)
      : rest_(text), delimiter_(delimiter), next_line_(line) {}

  // Reads one row, which has at least one cell. Fails on a misplaced quote.
  absl::Status Next();

  // Without the blanks and quotes around them. A quote within a quoted cell is still doubled.
  const std::vector<std::string_view>& cells() const { return cells_; }
  // One cell, with each doubled quote made single.
  std::string Unquoted(size_t index) const;
  // The number of cells, not counting empty ones at the end.
  size_t filled_cells() const;
  // The line on which the row starts.
  size_t line() const { return line_; }

  std::string_view rest() const { return rest_; }
  char delimiter() const { return delimiter_; }

 private:
  std::string_view TakeUpToDelimiter();
  absl::Status TakeQuotedCell();

  std::string_view rest_;
  char delimiter_;
  size_t next_line_;
  size_t line_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<size_t> quoted_;  // Indexes of cells.
};

}  // namespace ambit::cli
