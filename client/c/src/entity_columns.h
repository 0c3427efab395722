#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ambit/tick.h"
#include "client/c/src/field_reader.h"

namespace ambit::c {

// A value for each entity, or one for all, or none.
template <typename T>
struct SharedColumn {
  SharedColumn(FieldReader& in, ambit_key key, size_t rows) : values(in.ArrayOrNone<T>(key)) {
    if (in.Has(key) && values.size() != 1 && values.size() != rows) {
      FieldReader::RefuseSize(key, values.size(), "1 or " + std::to_string(rows));
    }
  }

  bool empty() const { return values.empty(); }
  T operator[](size_t row) const { return empty() ? T() : values[values.size() == 1 ? 0 : row]; }

  std::span<const T> values;
};

// The fields that upserts and patches share, all but positions. Each is of the right size, or
// empty if it was not given.
struct EntityColumns {
  EntityColumns(FieldReader& in, size_t world_dimensions);

  // Refuses any value that the tick would, so that a call adds every row or none.
  void CheckValues(bool is_upsert) const;

  Point velocity(size_t row) const;
  Quaternion orientation(size_t row) const;
  std::string_view body(size_t row) const;

  const size_t dimensions;
  const std::span<const EntityId> ids;
  const SharedColumn<double> radii;
  const SharedColumn<uint64_t> tags;
  const SharedColumn<uint64_t> groups;
  const SharedColumn<uint32_t> phases;
  const SharedColumn<double> sights;
  const SharedColumn<double> visible_ranges;
  const SharedColumn<uint32_t> body_indexes;
  std::vector<std::string_view> bodies;
  std::span<const double> velocities;
  std::span<const double> orientations;
};

}  // namespace ambit::c
