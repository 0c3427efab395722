#pragma once

#include <cstddef>
#include <vector>

#include "core/schema/region.h"

namespace ambit::core {

// A question's row of a template's column, which holds one shared row or a row per question.
template <typename T>
const T* RowOf(const std::vector<T>& column, size_t question, size_t width = 1) {
  return column.data() + (column.size() == width ? 0 : question * width);
}

// The same for a column of single values, which may be empty.
template <typename T>
T ValueOrZero(const std::vector<T>& column, size_t question) {
  return column.empty() ? 0 : *RowOf(column, question);
}

// Writes a shape's point for one question to `out`. `anchor` is read only if the shape is anchored,
// and the column may then be empty.
template <typename Dimensions>
void PlacePoint(const std::vector<double>& column, Placement placement, size_t question,
                const double* anchor, Dimensions dimensions, double* out) {
  if (column.empty()) {
    for (int axis = 0; axis < dimensions; ++axis) out[axis] = anchor[axis];
    return;
  }
  const double* point = RowOf(column, question, dimensions);
  for (int axis = 0; axis < dimensions; ++axis) {
    out[axis] = placement == Placement::kFixed ? point[axis] : anchor[axis] + point[axis];
  }
}

}  // namespace ambit::core
