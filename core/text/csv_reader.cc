#include "core/text/csv_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/text/csv_text.h"
#include "core/text/encoding.h"
#include "core/text/quoting.h"

namespace ambit::core {
namespace {

constexpr size_t kMaxTitleLines = 100;
constexpr size_t kRowsPerProgressReport = 16384;
// Every kind of file has at least this many columns.
constexpr size_t kMinColumns = 2;

std::string_view FirstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string_view AfterFirstLine(std::string_view text) {
  return text.substr(std::min(FirstLine(text).size() + 1, text.size()));
}

std::string Lower(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

// The delimiters to try: the one that Excel's "sep=" line names, or else the usual ones.
std::string_view Delimiters(std::string_view text) {
  if (text.starts_with('"')) text.remove_prefix(1);
  const bool named = Lower(text.substr(0, 4)) == "sep=" && FirstLine(text).size() > 4;
  return named ? text.substr(4, 1) : ",;\t|";
}

std::vector<std::string> ColumnNames(const CsvSplitter& header) {
  std::vector<std::string> names;
  for (size_t i = 0; i < header.filled_cells(); ++i) {
    std::string_view name = header.cells()[i];
    if (i == 0 && name.starts_with('#')) name = TrimBlanks(name.substr(1));
    names.push_back(Lower(name));
  }
  return names;
}

// Whether `name` is `bare` with a unit, as in "radius (m)".
bool HasUnit(std::string_view name, std::string_view bare) {
  if (!name.starts_with(bare)) return false;
  const std::string_view unit = TrimBlanks(name.substr(bare.size()));
  return unit.starts_with('(') || unit.starts_with('[');
}

}  // namespace

CsvReader::CsvReader(std::string bytes, const CsvFormat& format, Progress progress)
    : progress_(std::move(progress)) {
  absl::StatusOr<std::string> text = DecodeText(std::move(bytes));
  status_ = text.status();
  if (!text.ok()) return;
  text_ = *std::move(text);
  FindHeader(format);
}

// The header is the first line that some delimiter cuts into enough names of columns.
void CsvReader::FindHeader(const CsvFormat& format) {
  std::string_view rest = text_;
  for (size_t line = 1; line <= kMaxTitleLines && !rest.empty(); ++line) {
    for (const char delimiter : Delimiters(text_)) {
      CsvSplitter header(rest, delimiter, line);
      if (!header.Next().ok()) continue;
      std::vector<std::string> names = ColumnNames(header);
      if (std::cmp_less(std::ranges::count_if(names, format.is_column), kMinColumns)) continue;
      names_ = std::move(names);
      rows_ = std::move(header);
      reals_ = RealCellParser(delimiter);
      return CheckTitle({text_.data(), text_.size() - rest.size()}, format);
    }
    rest = AfterFirstLine(rest);
  }
  const std::string wanted = absl::StrCat("expected a header such as ", Quoted(format.example));
  const size_t start = text_.find_first_not_of(" \t\n");
  if (start == std::string::npos) return FailAt(1, wanted + ", but the file is empty");
  FailAt(1 + std::count(text_.data(), &text_[start], '\n'),
         absl::StrCat(wanted, ", but found ", Quoted(FirstLine(&text_[start]))));
}

// Sorting a file can move rows above its header, where they would be skipped as a title.
void CsvReader::CheckTitle(std::string_view title, const CsvFormat& format) {
  for (size_t number = 1; !title.empty(); ++number, title = AfterFirstLine(title)) {
    CsvSplitter row(FirstLine(title), rows_.delimiter(), number);
    if (!row.Next().ok()) continue;
    RealCellParser reals(rows_.delimiter());
    size_t numbers = 0;
    for (size_t i = 0; i < std::min(names_.size(), row.cells().size()); ++i) {
      const std::string_view cell = row.cells()[i];
      numbers += format.is_column(names_[i]) &&
                 (reals.Parse(cell, Sign::kAny, number).ok() || ParseUnsignedCell(cell).ok());
    }
    if (numbers >= kMinColumns) {
      return FailAt(number, absl::StrCat("has data, but is above the header on line ", line()));
    }
  }
}

OptionalColumn CsvReader::Find(std::string_view name) {
  if (std::ranges::count(names_, name) > 1) Fail("the header has two columns " + Quoted(name));
  const auto found = std::ranges::find(names_, name);
  if (found != names_.end()) return found - names_.begin();
  for (const std::string& other : names_) {
    if (HasUnit(other, name)) {
      Fail(absl::StrCat("column ", Quoted(other), " has a unit; name it ", Quoted(name)));
    }
  }
  return std::nullopt;
}

size_t CsvReader::Require(std::string_view name) {
  const OptionalColumn column = Find(name);
  if (!column) Fail("the header has no column " + Quoted(name));
  return column.value_or(0);
}

size_t CsvReader::Require(std::string_view name, std::string_view alias) {
  const OptionalColumn column = Find(alias);
  if (!column) return Require(name);
  if (Find(name)) Fail(absl::StrCat("the header has both ", Quoted(name), " and ", Quoted(alias)));
  return *column;
}

bool CsvReader::NextRow() {
  while (status_.ok() && !rows_.rest().empty()) {
    if (progress_ && ++rows_read_ % kRowsPerProgressReport == 0) {
      progress_(1 - static_cast<double>(rows_.rest().size()) / text_.size());
    }
    if (const absl::Status split = rows_.Next(); !split.ok()) {
      Fail(std::string(split.message()));
      return false;
    }
    const size_t filled = rows_.filled_cells();
    if (filled == 0) continue;
    const size_t cells = std::max(filled, std::min(rows_.cells().size(), names_.size()));
    if (cells == names_.size()) return true;
    const bool split_number = cells > names_.size() && rows_.delimiter() == ',';
    Fail(absl::StrCat("has ", cells, cells == 1 ? " cell" : " cells", ", but the header has ",
                      names_.size(), split_number ? "; a cell with a comma needs quotes" : ""));
  }
  if (status_.ok()) status_ = reals_.Finish();
  return false;
}

template <typename T>
T CsvReader::Checked(size_t column, const absl::StatusOr<T>& value) {
  if (value.ok()) return *value;
  Fail(absl::StrCat(names_[column], ": ",
                    IsEmpty(column) ? "the cell is empty" : value.status().message()));
  return 0;
}

double CsvReader::Real(size_t column, Sign sign) {
  return Checked(column, reals_.Parse(rows_.cells()[column], sign, line()));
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
    Fail(absl::StrCat(names_[column], ": ", Quoted(text), cause));
  };
  if (!IsUtf8(text)) fail(" is not UTF-8; save the file as UTF-8");
  if (text.size() > max_bytes) fail(absl::StrCat(" is longer than ", max_bytes, " bytes"));
  return text;
}

void CsvReader::FailAt(size_t line, std::string_view cause) {
  if (status_.ok()) status_ = FieldError(absl::StrCat("line ", line), cause);
}

}  // namespace ambit::core
