// Appending to columns. An optional column stays empty for as long as all of its rows are blank.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "ambit/quaternion.h"
#include "core/schema/field.h"

namespace ambit::internal {

template <typename Values, typename T>
void Append(const Values& values, std::vector<T>& column) {
  if (values.size() == 1) {
    column.emplace_back(values[0]);
  } else {
    column.insert(column.end(), values.begin(), values.end());
  }
}

// Appends a piece, whose memory the column takes if it has no values yet.
template <typename T>
void Join(std::vector<T>& piece, std::vector<T>& column) {
  column.empty() ? column.swap(piece) : Append(piece, column);
}

template <typename T>
bool IsBlank(const core::Field& field, std::span<const T> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] != core::BlankValue<T>(field, i)) return false;
  }
  return true;
}

// Appends the rows from `begin` to `end`, which are blank if there are no `values`.
template <typename T>
void AppendRows(const core::Field& field, std::span<const T> values, size_t begin, size_t end,
                size_t dimensions, std::vector<T>& column) {
  if (column.empty()) {
    if (field.rows != core::Rows::kEach && IsBlank(field, values)) return;
    PadRows(field, begin, dimensions, column);
  }
  values.empty() ? PadRows(field, end, dimensions, column) : Append(values, column);
}

// The values of a public column, as the protocol's has them: four for each quaternion.
template <typename T>
auto ValuesOf(std::span<const T> column) {
  if constexpr (std::is_same_v<T, Quaternion>) {
    static_assert(sizeof(Quaternion) == 4 * sizeof(double));
    return std::span(reinterpret_cast<const double*>(column.data()), 4 * column.size());
  } else {
    return column;
  }
}

// Converts between a public struct and the core's, whose members are named as in `Table`.
template <typename Table, typename To, typename From>
To CopyFields(const From& from) {
  To to;
  Table::ForEach([](const core::Field&, auto& copy, const auto& member) { copy = member; }, to,
                 from);
  return to;
}

}  // namespace ambit::internal
