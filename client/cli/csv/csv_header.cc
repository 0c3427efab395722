#include "client/cli/csv/csv_header.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"
#include "core/schema/values.h"

namespace ambit::cli {
namespace {

// Another spelling, and the usual one.
using Spelling = std::pair<std::string_view, std::string_view>;

constexpr auto kColumnAliases = std::to_array<Spelling>({{"frame", "tick"},
                                                         {"left_width", "left"},
                                                         {"width_left", "left"},
                                                         {"w_tr_left", "left"},
                                                         {"right_width", "right"},
                                                         {"width_right", "right"},
                                                         {"w_tr_right", "right"}});

constexpr auto kLengthUnits = std::to_array<Spelling>({{"m", "m"},
                                                       {"meters", "m"},
                                                       {"metres", "m"},
                                                       {"mm", "mm"},
                                                       {"cm", "cm"},
                                                       {"km", "km"},
                                                       {"ft", "ft"},
                                                       {"yd", "yd"}});

constexpr auto kPerSecond = std::to_array<std::string_view>({"/s", "_per_s", "_s", "ps"});

bool IsCoordinateColumn(std::string_view name) {
  return IsAxisColumn(Quantity::kPosition, name) || !AxisOfSegmentColumn(name).empty();
}

// Whether `name` is a length, other than a coordinate.
bool IsLengthColumn(std::string_view name) {
  constexpr auto kOfTracks = std::to_array<std::string_view>(
      {"along", "offset", "left", "right", "spacing", "parent_from", "parent_to"});
  bool found = std::ranges::count(kOfTracks, name) > 0;
  core::schema::Upserts::ForEach([&](const core::Field& field) {
    found |= field.holds == core::Holds::kLength && name == field.one;
  });
  return found;
}

// Empty if `text` is not listed.
std::string_view UsualSpelling(std::span<const Spelling> spellings, std::string_view text) {
  const auto found = std::ranges::find(spellings, text, &Spelling::first);
  return found == spellings.end() ? std::string_view() : found->second;
}

std::string UsualName(std::string_view stem) {
  const std::string_view usual = UsualSpelling(kColumnAliases, stem);
  return std::string(usual.empty() ? stem : usual);
}

// A cell of a header, cut before its unit.
struct StemAndUnit {
  std::string words;  // All of it, with underscores between the words.
  std::string stem;
  std::string_view unit = {};
  bool per_second = false;
  bool bracketed = false;

  bool Suits(std::string_view name) const {
    if (unit.empty()) return false;
    if (IsAxisColumn(Quantity::kVelocity, name)) return true;
    return !per_second && (IsCoordinateColumn(name) || IsLengthColumn(name));
  }
};

// A cell of a header in lower case, and without a "#" before its text.
std::string FoldHeaderCell(std::string_view cell) {
  cell = TrimBlanks(cell);
  if (cell.size() > 1 && cell.starts_with('#')) cell = TrimBlanks(cell.substr(1));
  return absl::AsciiStrToLower(std::string(cell));
}

std::string Underscored(std::string_view text) {
  std::string words(TrimBlanks(text));
  std::ranges::replace(words, ' ', '_');
  return words;
}

StemAndUnit SplitOffUnit(std::string_view cell) {
  const std::string folded = FoldHeaderCell(cell);
  const size_t bracket = folded.find_first_of("([");
  StemAndUnit split{.words = Underscored(folded), .bracketed = bracket != std::string::npos};
  std::string_view rest = split.words;
  if (split.bracketed) {
    rest = std::string_view(folded).substr(bracket + 1);
    if (rest.ends_with(')') || rest.ends_with(']')) rest.remove_suffix(1);
    rest = TrimBlanks(rest);
  }
  const auto per_second =
      std::ranges::find_if(kPerSecond, [&](std::string_view end) { return rest.ends_with(end); });
  split.per_second = per_second != kPerSecond.end();
  if (split.per_second) rest.remove_suffix(per_second->size());
  if (split.bracketed) {
    split.stem = Underscored(std::string_view(folded).substr(0, bracket));
    split.unit = UsualSpelling(kLengthUnits, rest);
  } else if (const size_t cut = rest.rfind('_'); cut != std::string_view::npos) {
    split.stem = rest.substr(0, cut);
    split.unit = UsualSpelling(kLengthUnits, rest.substr(cut + 1));
  }
  return split;
}

ColumnName ParseColumnName(std::string_view cell) {
  const StemAndUnit split = SplitOffUnit(cell);
  std::string name = UsualName(split.stem);
  if (split.Suits(name)) return {.name = std::move(name), .unit = split.unit};
  if (split.bracketed) return {.name = std::move(name), .has_unknown_unit = true};
  return {.name = UsualName(split.words)};
}

// The column `name`, read from the column `cell`. It keeps the cell's unit unless `name` has one.
ColumnName MapColumnName(std::string_view name, std::string_view cell) {
  ColumnName mapped = ParseColumnName(name);
  const StemAndUnit split = SplitOffUnit(cell);
  if (mapped.unit.empty() && split.Suits(mapped.name)) mapped.unit = split.unit;
  return mapped;
}

}  // namespace

std::string AxisName(Quantity quantity, size_t axis, bool numbered) {
  const bool position = quantity == Quantity::kPosition;
  if (numbered || axis >= kAxisLetters.size()) return absl::StrCat(position ? "x" : "v", axis);
  return std::string(position ? "" : "v") + kAxisLetters[axis];
}

bool IsNumberedAxisColumn(Quantity quantity, std::string_view name) {
  return name.size() > 1 && name[0] == (quantity == Quantity::kPosition ? 'x' : 'v') &&
         std::ranges::all_of(name.substr(1), absl::ascii_isdigit);
}

bool IsAxisColumn(Quantity quantity, std::string_view name) {
  for (size_t axis = 0; axis < kAxisLetters.size(); ++axis) {
    if (name == AxisName(quantity, axis, /*numbered=*/false)) return true;
  }
  return IsNumberedAxisColumn(quantity, name);
}

std::string_view AxisOfSegmentColumn(std::string_view name) {
  if (!name.starts_with("from_") && !name.starts_with("to_")) return {};
  name.remove_prefix(name.find('_') + 1);
  return IsAxisColumn(Quantity::kPosition, name) ? name : std::string_view();
}

CsvHeader::CsvHeader(const CsvSplitter& row, IsColumn is_column,
                     const std::vector<ColumnMapping>& mappings) {
  std::vector<std::string> mapped_cells;
  mapped_cells.reserve(mappings.size());
  for (const ColumnMapping& mapping : mappings) {
    mapped_cells.push_back(FoldHeaderCell(mapping.header));
  }
  for (size_t column = 0, size = row.filled_cells(); column < size; ++column) {
    const std::string& cell = cells_.emplace_back(row.Unquoted(column));
    const std::string folded = FoldHeaderCell(cell);
    const size_t earlier_labels = labels_.size();
    for (size_t i = 0; i < mappings.size(); ++i) {
      if (mapped_cells[i] != folded) continue;
      ColumnName name = MapColumnName(mappings[i].name, cell);
      if (!is_column(name.name)) continue;
      labels_.push_back({std::move(name), column, Match::kMapped});
      used_mappings_.push_back(i);
    }
    if (ColumnName name = ParseColumnName(cell);
        labels_.size() == earlier_labels && is_column(name.name)) {
      const bool exact = name.name == folded && (column == 0 || !cell.starts_with('#'));
      labels_.push_back({std::move(name), column, exact ? Match::kExact : Match::kOtherSpelling});
    }
    known_.push_back(labels_.size() > earlier_labels);
  }
  taken_.resize(cells_.size());
}

std::string CsvHeader::Title(size_t column) const { return core::Printable(cells_[column]); }

std::vector<std::string_view> CsvHeader::Names() const {
  std::vector<std::string_view> names;
  names.reserve(labels_.size());
  for (const Label& label : labels_) names.emplace_back(label.name);
  return names;
}

const CsvHeader::Label* CsvHeader::Best(std::string_view name) const {
  const Label* best = nullptr;
  for (const Label& label : labels_) {
    if (label.name == name && (best == nullptr || label.match < best->match)) best = &label;
  }
  return best;
}

OptionalColumn CsvHeader::Peek(std::string_view name) const {
  const Label* best = Best(name);
  return best == nullptr ? OptionalColumn() : best->column;
}

absl::StatusOr<OptionalColumn> CsvHeader::Take(std::string_view name, FileContext& context) {
  const Label* best = Best(name);
  if (best == nullptr) return OptionalColumn();
  const std::string& cell = cells_[best->column];
  for (const Label& other : labels_) {
    if (other.name != name || other.match != best->match || other.column == best->column) continue;
    return absl::InvalidArgumentError(absl::StrCat("the header has two columns ",
                                                   core::Quoted(name), ": ",
                                                   QuotedList({cell, cells_[other.column]})));
  }
  if (best->has_unknown_unit) {
    return absl::InvalidArgumentError(absl::StrCat(
        "column ", core::Quoted(cell), " has a unit that is not one of ", core::Quoted(name),
        "; to read its values as they are, give ", ColumnFlag(name, cell)));
  }
  AMBIT_RETURN_IF_ERROR(CheckUnit(*best, context));
  taken_[best->column] = true;
  return OptionalColumn(best->column);
}

// Lengths are never converted, since only the user knows which unit the world is in.
absl::Status CsvHeader::CheckUnit(const Label& label, FileContext& context) {
  const std::string& cell = cells_[label.column];
  if (label.unit.empty()) {
    if (!bare_coordinate_ && IsCoordinateColumn(label.name)) {
      bare_coordinate_ = label.column;
    }
  } else {
    if (context.unit.empty()) {
      context.unit = label.unit;
      context.unit_column = cell;
    }
    if (context.unit != label.unit) {
      return absl::InvalidArgumentError(
          absl::StrCat("column ", core::Quoted(cell), " is in ", std::string(label.unit), ", but ",
                       core::Quoted(context.unit_column), " is in ", context.unit,
                       "; give every length of every file in one unit"));
    }
    if (label.unit != "m") not_in_metres_ = label.column;
  }
  if (!bare_coordinate_ || !not_in_metres_) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("column ", core::Quoted(cells_[*not_in_metres_]), " is in ", context.unit,
                   ", but ", core::Quoted(cells_[*bare_coordinate_]),
                   " has no unit; give every length in one unit, and name it on every coordinate"));
}

std::string CsvHeader::Advice(std::string_view name) const {
  // The example is the first column that means nothing yet, or the first such that holds the name.
  OptionalColumn example;
  for (size_t column = 0; column < size(); ++column) {
    if (known_[column]) continue;
    const bool holds_name = FoldHeaderCell(cells_[column]).find(name) != std::string::npos;
    if (!example || holds_name) example = column;
    if (holds_name) break;
  }
  return absl::StrCat("; its columns are ", QuotedList(cells_), ". If one of them is ",
                      core::Quoted(name), ", say so as in ",
                      ColumnFlag(name, example ? cells_[*example] : "HEADER"));
}

void CsvHeader::Report(FileContext& context) const {
  for (const size_t mapping : used_mappings_) context.mappings[mapping].used = true;
  context.unread.clear();
  for (size_t column = 0; column < size(); ++column) {
    if (!taken_[column]) context.unread.push_back(cells_[column]);
  }
}

std::string QuotedList(const std::vector<std::string>& cells) {
  return absl::StrJoin(
      cells, ", ", [](std::string* out, const std::string& cell) { *out += core::Quoted(cell); });
}

std::string ColumnFlag(std::string_view name, std::string_view header) {
  const std::string value = core::Printable(std::string(name).append("=").append(header));
  const bool plain = std::ranges::all_of(value, [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("=#_-./").find(c) != std::string_view::npos;
  });
  if (plain) return "--column " + value;
  return absl::StrCat("--column '", absl::StrReplaceAll(value, {{"'", R"('\'')"}}), "'");
}

}  // namespace ambit::cli
