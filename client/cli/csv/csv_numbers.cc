#include "client/cli/csv/csv_numbers.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

constexpr std::string_view kMinusSign = "\u2212";

bool IsDecimalMark(char c) { return c == '.' || c == ','; }

bool IsDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

// Whether `cell` starts as a number in groups does: 1,234 or 12 345.6, but not 0.123 or 1.2345.
bool StartsGrouped(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const auto take_digits = [&cell] {
    const size_t count = std::ranges::find_if_not(cell, absl::ascii_isdigit) - cell.begin();
    cell.remove_prefix(count);
    return count;
  };
  if (cell.starts_with('0')) return false;
  if (const size_t lead = take_digits(); lead < 1 || lead > 3) return false;
  for (const std::string_view separator : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (!cell.starts_with(separator)) continue;
    cell.remove_prefix(separator.size());
    return take_digits() == 3 && (cell.empty() || !absl::ascii_isalpha(cell.front()));
  }
  return false;
}

absl::Status GroupedError(std::string_view cell) {
  return absl::InvalidArgumentError(
      core::Quoted(cell) + " seems to have a thousands separator; save numbers without one");
}

// `parse` reads a whole number that is written plainly.
template <typename Parse>
auto ParseWholeCell(std::string_view cell, Parse parse) -> decltype(parse(cell)) {
  auto value = parse(cell);
  if (value.ok()) return value;
  if (StartsGrouped(cell)) return GroupedError(cell);

  const std::string_view whole = cell.substr(0, cell.find_first_of(".,eE"));
  const std::string_view digits = whole.substr(whole.starts_with('-') ? 1 : 0);
  const std::string_view tail = cell.substr(whole.size());
  if (!IsDigits(digits) || tail.empty()) return value;
  // A column that passed through doubles is still exact below 2^53.
  const bool zero_fraction =
      IsDecimalMark(tail.front()) && tail.find_first_not_of('0', 1) == std::string_view::npos;
  if (zero_fraction) {
    if (core::ParseUnsigned(digits).value_or(UINT64_MAX) < uint64_t{1} << 53) return parse(whole);
  } else if (tail.find_first_of("eE") == std::string_view::npos) {
    return value;
  }
  return absl::InvalidArgumentError(absl::StrCat(
      core::Quoted(cell), zero_fraction ? " is written as a real" : " is in exponent form",
      ", which may have lost digits; save the column as text or as whole numbers"));
}

}  // namespace

absl::StatusOr<uint64_t> ParseUnsignedCell(std::string_view cell) {
  return ParseWholeCell(cell, core::ParseUnsigned);
}

absl::StatusOr<int64_t> ParseIntegerCell(std::string_view cell, int64_t least, int64_t most) {
  if (cell.starts_with(kMinusSign)) {
    return ParseIntegerCell(std::string("-").append(cell.substr(kMinusSign.size())), least, most);
  }
  return ParseWholeCell(
      cell, [=](std::string_view text) { return core::ParseInteger(text, least, most); });
}

absl::StatusOr<double> RealCellParser::Parse(std::string_view cell, core::Sign sign, size_t line) {
  const size_t mark = std::ranges::find_if(cell, IsDecimalMark) - cell.begin();
  std::string_view plain = cell;
  if (cell.starts_with(kMinusSign) || cell.substr(mark).starts_with(',')) {
    respelled_ = cell;
    if (mark < cell.size()) respelled_[mark] = '.';
    if (cell.starts_with(kMinusSign)) respelled_.replace(0, kMinusSign.size(), 1, '-');
    plain = respelled_;
  }
  absl::StatusOr<double> value = core::ParseReal(plain, sign);
  if (!value.ok()) {
    const bool grouped = StartsGrouped(plain) && !core::ParseReal(plain, core::Sign::kAny).ok();
    return grouped ? GroupedError(cell) : value.status();
  }
  if (mark == cell.size() || (cell[mark] == mark_ && mark_is_decimal_)) return value;

  AMBIT_RETURN_IF_ERROR(NoteMark(cell, mark, line));
  mark_is_decimal_ = mark_ == usual_mark_ || !StartsGrouped(plain);
  return value;
}

absl::Status RealCellParser::NoteMark(std::string_view cell, size_t position, size_t line) {
  if (mark_ == 0) {
    mark_ = cell[position];
    first_cell_ = cell;
    first_line_ = line;
  }
  if (mark_ == cell[position]) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(core::Quoted(cell), " and ", core::Quoted(first_cell_), " on line ", first_line_,
                   " mix commas and points; use one decimal mark and no thousands separator"));
}

absl::Status RealCellParser::Finish() const {
  if (mark_ == 0 || mark_is_decimal_) return absl::OkStatus();
  return core::FieldError(
      absl::StrCat("line ", first_line_),
      absl::StrCat(core::Quoted(first_cell_),
                   " may have a decimal mark or a thousands separator; save numbers "
                   "without separators, and with a decimal ",
                   usual_mark_ == '.' ? "point" : "comma"));
}

}  // namespace ambit::cli
