// The reader behind every kind of file. docs/cli.md lists what it takes and what it refuses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/cli/csv/csv_header.h"
#include "client/cli/csv/csv_numbers.h"
#include "client/cli/csv/csv_splitter.h"
#include "client/cli/csv/file_context.h"
#include "core/base/checks.h"

namespace ambit::cli {

// What tells a kind of file's header from a title above it.
struct CsvFormat {
  IsColumn is_column;
  // A typical header, for messages.
  std::string_view example;
};

//   CsvReader csv(bytes, format, context);
//   const size_t id = csv.Require("id");
//   while (csv.NextRow()) ids.push_back(csv.Unsigned(id));
//   AMBIT_RETURN_IF_ERROR(csv.status());
//
// The reader keeps its first error, which names the line, and from then on has no more rows. What
// was read means nothing unless status() is OK after NextRow() has returned false.
class CsvReader {
 public:
  // Reads up to the end of the header. `context` must outlive the reader.
  CsvReader(std::string bytes, const CsvFormat& format, FileContext& context);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  const absl::Status& status() const { return status_; }

  const CsvHeader& header() const { return header_; }
  FileContext& context() { return context_; }

  // The index of a column, as CsvHeader::Take() chooses it. It then counts as read.
  OptionalColumn Find(std::string_view name);
  size_t Require(std::string_view name);

  // Moves to the next row that is not empty.
  bool NextRow();
  // The line on which the current row starts: at first, the header.
  size_t line() const { return rows_.line(); }

  // Cells of the current row. An empty one is not a number.
  bool IsEmpty(size_t column) const { return rows_.cells()[column].empty(); }
  bool IsFilled(OptionalColumn column) const { return column && !IsEmpty(*column); }
  double Real(size_t column, core::Sign sign);
  double RealOrZero(OptionalColumn column) {
    return IsFilled(column) ? Real(*column, core::Sign::kAny) : 0;
  }
  // The cell's value if it is a number, which is never an error.
  std::optional<double> RealIfAny(size_t column) const;
  uint64_t Unsigned(size_t column);
  int64_t Integer(size_t column, int64_t least, int64_t most);
  // UTF-8, as AppendTextCell() writes it or a person types it. May be empty.
  std::string Text(size_t column, size_t max_bytes);

  // Records an error on the current row, or on an earlier line.
  void Fail(std::string_view cause) { FailAt(line(), cause); }
  void FailAt(size_t line, std::string_view cause);

 private:
  void FindHeader(const CsvFormat& format);
  void SetHeader(CsvSplitter row, CsvHeader header);
  void CheckTitle();
  template <typename T>
  T Checked(size_t column, const absl::StatusOr<T>& value);

  std::string text_;
  FileContext& context_;
  size_t rows_read_ = 0;
  CsvHeader header_;
  CsvSplitter rows_{"", ',', 1};
  RealCellParser reals_{','};
  absl::Status status_;
};

}  // namespace ambit::cli
