// Which fields of an entity a write sets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/schema/recovery.h"

namespace ambit::core {

// The moment of what has been written since the server started, or has yet to be.
inline constexpr uint64_t kPresentMoment = UINT64_MAX;

// WriteMarks.fields, in proto/ambit/v1/recovery.proto, states what the bits mean.
struct FieldSet {
  static constexpr uint32_t kPlace = 1;
  static constexpr uint32_t kExistence = 1 << schema::Upserts::kIds.number;
  static constexpr uint32_t kGround = 1 << schema::Upserts::kPositions.number;
  static constexpr uint32_t kHeight = 1 << 3;
  static constexpr uint32_t kCenter = kGround | kHeight;
  static constexpr uint32_t kAllTags = 1 << schema::Upserts::kTags.number;

  static constexpr FieldSet All() { return {UINT32_MAX & ~kAllTags, UINT64_MAX}; }
  static constexpr FieldSet FromWire(uint32_t bits, uint64_t tag_bits) {
    return {bits & ~kAllTags, (bits & kAllTags) != 0 ? UINT64_MAX : tag_bits};
  }

  bool empty() const { return fields == 0 && tags == 0; }
  bool has(uint32_t bits) const { return (fields & bits) != 0; }
  FieldSet Without(FieldSet other) const { return {fields & ~other.fields, tags & ~other.tags}; }
  void Add(FieldSet other) { *this = {fields | other.fields, tags | other.tags}; }

  uint32_t fields = 0;  // Never has kAllTags.
  uint64_t tags = 0;
};

// The set in one row of a WriteMarks or a Records.
FieldSet FieldsAt(const auto& table, size_t row) {
  return FieldSet::FromWire(table.fields[row], table.tag_bits.empty() ? 0 : table.tag_bits[row]);
}

void AppendFields(FieldSet set, auto& table) {
  const bool all_tags = set.tags == UINT64_MAX;
  table.fields.push_back(set.fields | (all_tags ? FieldSet::kAllTags : 0));
  if (table.tag_bits.empty() && (all_tags || set.tags == 0)) return;
  table.tag_bits.resize(table.fields.size());
  table.tag_bits.back() = set.tags;
}

// Calls `visit(id, FieldSet)` for each row.
void ForEachPatched(const Patch& patch, auto&& visit) {
  FieldSet set{.fields = patch.heights.empty() ? 0 : FieldSet::kHeight};
  const auto add = [&set](const Field& field, const auto& column) {
    if (!column.empty()) set.fields |= 1U << field.number;
  };
  add(schema::Upserts::kRadii, patch.radii);
  ForEachField(add, patch.extras);
  for (size_t row = 0; row < patch.ids.size(); ++row) {
    set.tags = patch.tags.empty() ? 0 : UINT64_MAX;
    if (!patch.clear_tags.empty()) set.tags |= patch.clear_tags[row];
    if (!patch.set_tags.empty()) set.tags |= patch.set_tags[row];
    visit(patch.ids[row], set);
  }
}

// Keeps the rows for which `kept` is true, of a column that has a row for each or is shorter.
template <typename Column>
void KeepRows(const std::vector<bool>& kept, Column& column) {
  if (kept.empty() || column.size() < kept.size()) return;
  const size_t width = column.size() / kept.size();
  size_t size = 0;
  for (size_t row = 0; row < kept.size(); ++row) {
    for (size_t i = 0; kept[row] && i < width; ++i)
      std::swap(column[size++], column[row * width + i]);
  }
  column.resize(size);
}

}  // namespace ambit::core
