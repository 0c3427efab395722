// The columns of an Answer, as a reply or an update brings them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ambit/fields.h"
#include "core/schema/values.h"

namespace ambit::internal {

using AnswerColumns = core::AnswerColumnsOf<core::Vector>;

// WithField() sets bit 0 for a number that is out of range.
inline bool HasBadNumber(uint64_t numbers) { return (numbers & 1) != 0; }
inline constexpr const char* kBadFieldNumber = "WithField() takes a number from 1 to 63";

// `numbers` has a bit for each member of the protocol's Fields, by its number.
inline core::Fields FieldsNumbered(uint64_t numbers) {
  core::Fields fields;
  core::ForEachField([numbers](const core::Field& flag,
                               bool& asked) { asked = (numbers >> flag.number & 1) != 0; },
                     fields);
  return fields;
}

// Points `spans` at the columns. Returns whether each is empty or has so many rows.
inline bool ShowColumns(const AnswerColumns& columns, size_t rows, size_t dimensions,
                        AnswerSpans& spans) {
  bool fits = true;
  const auto show = [&]<typename T>(const core::Field& field, const auto& column,
                                    std::span<const T>& out) {
    fits = fits && (column.empty() || column.size() == rows * field.Width(dimensions));
    // A Quaternion lies as its four values do, and a Surface as the core's does.
    out = {reinterpret_cast<const T*>(column.data()),
           column.size() * sizeof(column[0]) / sizeof(T)};
  };
  core::schema::AnswerColumns::ForEach(show, columns, spans);
  return fits;
}

}  // namespace ambit::internal
