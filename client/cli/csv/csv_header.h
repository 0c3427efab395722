// Which column of a file is which. Columns are spelled alike in every kind of file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/csv/csv_splitter.h"
#include "client/cli/csv/file_context.h"

namespace ambit::cli {

// A point is x, y, z as far as needed, or x0 to x15. A velocity is vx, vy, vz, or v0 to v15.
enum class Quantity : uint8_t { kPosition, kVelocity };

inline constexpr std::string_view kAxisLetters = "xyz";

// An axis that has no letter is numbered in any case.
std::string AxisName(Quantity quantity, size_t axis, bool numbered);
bool IsAxisColumn(Quantity quantity, std::string_view name);
bool IsNumberedAxisColumn(Quantity quantity, std::string_view name);
// "x" for "from_x" and for "to_x". Empty if `name` is no coordinate of a segment's end.
std::string_view AxisOfSegmentColumn(std::string_view name);

struct ColumnName {
  // The name that readers ask for: "left" for "W_TR_LEFT_M" and for "Left width (m)".
  std::string name;
  // The unit of a length, or of the length that a velocity covers in a second. Empty if none.
  std::string_view unit = {};
  // Whether brackets hold something that is no unit of this column, as in "vx (km/h)".
  bool has_unknown_unit = false;
};

using OptionalColumn = std::optional<size_t>;

// Whether a kind of file has a column of this ColumnName::name.
using IsColumn = bool (*)(std::string_view name);

class CsvHeader {
 public:
  CsvHeader() = default;
  CsvHeader(const CsvSplitter& row, IsColumn is_column, const std::vector<ColumnMapping>& mappings);

  size_t size() const { return cells_.size(); }
  // A column's cell as it may be shown in a message.
  std::string Title(size_t column) const;

  // The names of the kind of file that some column has, in the order of the file.
  std::vector<std::string_view> Names() const;
  bool IsKnown(size_t column) const { return known_[column]; }
  // The column that Take() would give, which does not count as read.
  OptionalColumn Peek(std::string_view name) const;

  // The column to read `name` from: one that is mapped to it, or else has that very name, or else
  // spells it another way. Fails if two are equally good, or if its unit is not that of the other
  // lengths, which `context` holds.
  absl::StatusOr<OptionalColumn> Take(std::string_view name, FileContext& context);

  // Follows a message that `name` is missing. Lists the header, and shows the flag to give.
  std::string Advice(std::string_view name) const;

  // Records in `context` the mappings that applied, and the columns that were never taken.
  void Report(FileContext& context) const;

 private:
  enum class Match : uint8_t { kMapped, kExact, kOtherSpelling };  // The best is first.

  // A name that a column can be read as. Mappings may give one column several.
  struct Label : ColumnName {
    size_t column = 0;
    Match match = Match::kExact;
  };

  const Label* Best(std::string_view name) const;
  absl::Status CheckUnit(const Label& label, FileContext& context);

  std::vector<std::string> cells_;
  std::vector<bool> known_;
  std::vector<bool> taken_;
  std::vector<Label> labels_;
  std::vector<size_t> used_mappings_;
  // Among the columns taken: a coordinate with no unit, and a length that is not in metres.
  OptionalColumn bare_coordinate_;
  OptionalColumn not_in_metres_;
};

// Each of `cells` in quotes, with commas between them.
std::string QuotedList(const std::vector<std::string>& cells);

// The flag as it is typed in a shell.
std::string ColumnFlag(std::string_view name, std::string_view header);

}  // namespace ambit::cli
