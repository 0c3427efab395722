#include "client/cli/csv/column_names.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/csv/csv_splitter.h"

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

// The lengths that are not coordinates.
constexpr auto kLengthColumns =
    std::to_array<std::string_view>({"radius", "sight", "visible_range", "along", "offset", "left",
                                     "right", "spacing", "parent_from", "parent_to"});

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
    return !per_second && (IsAxisColumn(Quantity::kPosition, name) ||
                           std::ranges::count(kLengthColumns, name) > 0);
  }
};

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

std::string FoldHeaderCell(std::string_view cell) {
  cell = TrimBlanks(cell);
  if (cell.size() > 1 && cell.starts_with('#')) cell = TrimBlanks(cell.substr(1));
  return absl::AsciiStrToLower(std::string(cell));
}

ColumnName ParseColumnName(std::string_view cell) {
  const StemAndUnit split = SplitOffUnit(cell);
  std::string name = UsualName(split.stem);
  if (split.Suits(name)) return {.name = std::move(name), .unit = split.unit};
  if (split.bracketed) return {.name = std::move(name), .has_unknown_unit = true};
  return {.name = UsualName(split.words)};
}

ColumnName MapColumnName(std::string_view name, std::string_view cell) {
  ColumnName mapped = ParseColumnName(name);
  const StemAndUnit split = SplitOffUnit(cell);
  if (mapped.unit.empty() && split.Suits(mapped.name)) mapped.unit = split.unit;
  return mapped;
}

}  // namespace ambit::cli
