// Numbers as spreadsheets write them. One that could mean two things is refused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/checks.h"

namespace ambit::cli {

// ParseUnsigned(), which also takes "12.0" and says what a spreadsheet did to a cell it refuses.
absl::StatusOr<uint64_t> ParseUnsignedCell(std::string_view cell);

// ParseInteger(), which also takes "12.0" and says what a spreadsheet did to a cell it refuses.
absl::StatusOr<int64_t> ParseIntegerCell(std::string_view cell, int64_t least, int64_t most);

// Reads the reals of one file, whose decimal mark is either a point or a comma throughout.
class RealCellParser {
 public:
  explicit RealCellParser(char delimiter) : usual_mark_(delimiter == ';' ? ',' : '.') {}

  absl::StatusOr<double> Parse(std::string_view cell, core::Sign sign, size_t line);

  // After the last cell: fails, naming a line, if the mark is not the usual one for the delimiter
  // and might everywhere have been a thousands separator, as in 1,234.
  absl::Status Finish() const;

 private:
  absl::Status NoteMark(std::string_view cell, size_t position, size_t line);

  char usual_mark_;
  char mark_ = 0;
  bool mark_is_decimal_ = false;
  // The first cell with a mark.
  std::string first_cell_;
  size_t first_line_ = 0;
  std::string respelled_;
};

}  // namespace ambit::cli
