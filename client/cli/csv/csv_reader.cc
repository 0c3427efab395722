#include "client/cli/csv/csv_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/csv/csv_text.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

constexpr size_t kMaxTitleLines = 100;
constexpr size_t kRowsPerProgressReport = 16384;
// Every kind of file has at least this many columns.
constexpr size_t kMinColumns = 2;

std::string_view FirstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string_view AfterFirstLine(std::string_view text) {
  return text.substr(std::min(FirstLine(text).size() + 1, text.size()));
}

// The delimiters to try: the one that Excel's "sep=" line names, or else the usual ones.
std::string_view Delimiters(std::string_view text) {
  if (text.starts_with('"')) text.remove_prefix(1);
  const bool named =
      absl::StartsWithIgnoreCase({text.data(), text.size()}, "sep=") && FirstLine(text).size() > 4;
  return named ? text.substr(4, 1) : ",;\t|";
}

bool IsNumberCell(std::string_view cell, char delimiter) {
  return RealCellParser(delimiter).Parse(cell, core::Sign::kAny, 0).ok() ||
         ParseUnsignedCell(cell).ok();
}

}  // namespace

CsvReader::CsvReader(std::string bytes, const CsvFormat& format, FileContext& context)
    : context_(context) {
  absl::StatusOr<std::string> text = NormalizeText(std::move(bytes));
  status_ = text.status();
  if (!text.ok()) return;
  text_ = *std::move(text);
  FindHeader(format);
}

// The header is the first line that some delimiter cuts into enough names of columns. Failing that,
// the likeliest line without a number serves, so that the error can list its columns.
void CsvReader::FindHeader(const CsvFormat& format) {
  std::optional<CsvSplitter> likeliest;
  std::pair<size_t, size_t> most_names_and_cells;
  std::string_view rest = text_;
  for (size_t line = 1; line <= kMaxTitleLines && !rest.empty(); ++line) {
    for (const char delimiter : Delimiters(text_)) {
      CsvSplitter row(rest, delimiter, line);
      if (!row.Next().ok()) continue;
      CsvHeader header(row, format.is_column, context_.mappings);
      const std::pair names_and_cells(header.Names().size(), header.size());
      if (names_and_cells.first >= kMinColumns) return SetHeader(std::move(row), std::move(header));
      const auto is_number = [&](std::string_view cell) { return IsNumberCell(cell, delimiter); };
      if (header.size() >= kMinColumns && names_and_cells > most_names_and_cells &&
          std::ranges::none_of(row.cells(), is_number)) {
        likeliest = std::move(row);
        most_names_and_cells = names_and_cells;
      }
    }
    rest = AfterFirstLine(rest);
  }
  if (likeliest) {
    return SetHeader(*likeliest, CsvHeader(*likeliest, format.is_column, context_.mappings));
  }
  const std::string wanted =
      absl::StrCat("expected a header such as ", core::Quoted(format.example));
  const size_t start = text_.find_first_not_of(" \t\n");
  if (start == std::string::npos) return FailAt(1, wanted + ", but the file is empty");
  FailAt(1 + std::count(text_.data(), &text_[start], '\n'),
         absl::StrCat(wanted, ", but found ", core::Quoted(FirstLine(&text_[start]))));
}

void CsvReader::SetHeader(CsvSplitter row, CsvHeader header) {
  rows_ = std::move(row);
  header_ = std::move(header);
  reals_ = RealCellParser(rows_.delimiter());
  CheckTitle();
}

// Sorting a file can move rows above its header, where they would be skipped as a title.
void CsvReader::CheckTitle() {
  std::string_view title = text_;
  for (size_t number = 1; number < line(); ++number, title = AfterFirstLine(title)) {
    CsvSplitter row(FirstLine(title), rows_.delimiter(), number);
    if (!row.Next().ok()) continue;
    size_t numbers = 0;
    for (size_t i = 0; i < std::min(header_.size(), row.cells().size()); ++i) {
      numbers += header_.IsKnown(i) && IsNumberCell(row.cells()[i], rows_.delimiter());
    }
    if (numbers >= kMinColumns) {
      return FailAt(number, absl::StrCat("has data, but is above the header on line ", line()));
    }
  }
}

OptionalColumn CsvReader::Find(std::string_view name) {
  const absl::StatusOr<OptionalColumn> column = header_.Take(name, context_);
  if (!column.ok()) Fail(std::string(column.status().message()));
  return column.value_or(std::nullopt);
}

size_t CsvReader::Require(std::string_view name) {
  const OptionalColumn column = Find(name);
  if (!column)
    Fail(absl::StrCat("the header has no column ", core::Quoted(name), header_.Advice(name)));
  return column.value_or(0);
}

bool CsvReader::NextRow() {
  while (status_.ok() && !rows_.rest().empty()) {
    if (context_.progress && ++rows_read_ % kRowsPerProgressReport == 0) {
      context_.progress(1 - static_cast<double>(rows_.rest().size()) / text_.size());
    }
    if (const absl::Status split = rows_.Next(); !split.ok()) {
      Fail(std::string(split.message()));
      return false;
    }
    const size_t filled = rows_.filled_cells();
    if (filled == 0) continue;
    const size_t cells = std::max(filled, std::min(rows_.cells().size(), header_.size()));
    if (cells == header_.size()) return true;
    const bool split_number = cells > header_.size() && rows_.delimiter() == ',';
    Fail(absl::StrCat("has ", cells, cells == 1 ? " cell" : " cells", ", but the header has ",
                      header_.size(), split_number ? "; a cell with a comma needs quotes" : ""));
  }
  if (status_.ok()) status_ = reals_.Finish();
  header_.Report(context_);
  return false;
}

template <typename T>
T CsvReader::Checked(size_t column, const absl::StatusOr<T>& value) {
  if (value.ok()) return *value;
  Fail(absl::StrCat(header_.Title(column), ": ",
                    IsEmpty(column) ? "the cell is empty" : value.status().message()));
  return 0;
}

double CsvReader::Real(size_t column, core::Sign sign) {
  return Checked(column, reals_.Parse(rows_.cells()[column], sign, line()));
}

std::optional<double> CsvReader::RealIfAny(size_t column) const {
  const absl::StatusOr<double> value =
      RealCellParser(rows_.delimiter()).Parse(rows_.cells()[column], core::Sign::kAny, line());
  return value.ok() ? std::optional(*value) : std::nullopt;
}

uint64_t CsvReader::Unsigned(size_t column) {
  return Checked(column, ParseUnsignedCell(rows_.cells()[column]));
}

int64_t CsvReader::Integer(size_t column, int64_t least, int64_t most) {
  return Checked(column, ParseIntegerCell(rows_.cells()[column], least, most));
}

std::string CsvReader::Text(size_t column, size_t max_bytes) {
  std::string text = Unguarded(rows_.Unquoted(column));
  const auto fail = [&](const std::string& cause) {
    Fail(absl::StrCat(header_.Title(column), ": ", core::Quoted(text), cause));
  };
  if (core::Utf8Length(text) < text.size()) fail(" has \\xNN escapes that are not UTF-8");
  if (text.size() > max_bytes) fail(absl::StrCat(" is longer than ", max_bytes, " bytes"));
  return text;
}

void CsvReader::FailAt(size_t line, std::string_view cause) {
  if (status_.ok()) status_ = core::FieldError(absl::StrCat("line ", line), cause);
}

}  // namespace ambit::cli
