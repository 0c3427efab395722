// The reader behind every kind of file. docs/cli.md lists what it takes and what it refuses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/base/checks.h"
#include "core/text/csv_numbers.h"
#include "core/text/csv_splitter.h"

namespace ambit::core {

// Is told now and then what fraction of the work is done, from 0 to 1.
using Progress = std::function<void(double)>;

using OptionalColumn = std::optional<size_t>;

// What tells a kind of file's header from a title above it.
struct CsvFormat {
  // Whether a column with this name, in lower case, means something in this kind of file.
  bool (*is_column)(std::string_view name);
  // A typical header, for messages.
  std::string_view example;
};

//   CsvReader csv(bytes, format);
//   const size_t id = csv.Require("id");
//   while (csv.NextRow()) ids.push_back(csv.Unsigned(id));
//   AMBIT_RETURN_IF_ERROR(csv.status());
//
// The reader keeps its first error, which names the line, and from then on has no more rows. What
// was read means nothing unless status() is OK after NextRow() has returned false.
class CsvReader {
 public:
  // Reads up to the end of the header.
  CsvReader(std::string bytes, const CsvFormat& format, Progress progress = nullptr);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  const absl::Status& status() const { return status_; }

  // The header's cells, in lower case.
  const std::vector<std::string>& names() const { return names_; }
  // The index of a column. A name that is there twice is an error.
  OptionalColumn Find(std::string_view name);
  size_t Require(std::string_view name);
  // The same for a column that may go by either name, but not both.
  size_t Require(std::string_view name, std::string_view alias);

  // Moves to the next row that is not empty.
  bool NextRow();
  // The line on which the current row starts: at first, the header.
  size_t line() const { return rows_.line(); }

  // Cells of the current row. An empty one is not a number.
  bool IsEmpty(size_t column) const { return rows_.cells()[column].empty(); }
  bool IsFilled(OptionalColumn column) const { return column && !IsEmpty(*column); }
  double Real(size_t column, Sign sign);
  double RealOrZero(OptionalColumn column, Sign sign) {
    return IsFilled(column) ? Real(*column, sign) : 0;
  }
  uint64_t Unsigned(size_t column);
  int64_t Integer(size_t column, int64_t least, int64_t most);
  // UTF-8, as AppendTextCell() writes it or a person types it. May be empty.
  std::string Text(size_t column, size_t max_bytes);

  // Records an error on the current row, or on an earlier line.
  void Fail(std::string_view cause) { FailAt(line(), cause); }
  void FailAt(size_t line, std::string_view cause);

 private:
  void FindHeader(const CsvFormat& format);
  void CheckTitle(std::string_view title, const CsvFormat& format);
  template <typename T>
  T Checked(size_t column, const absl::StatusOr<T>& value);

  std::string text_;
  Progress progress_;
  size_t rows_read_ = 0;
  std::vector<std::string> names_;
  CsvSplitter rows_{"", ',', 1};
  RealCellParser reals_{','};
  absl::Status status_;
};

}  // namespace ambit::core
