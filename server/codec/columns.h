// Copies columns out of messages.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"
#include "google/protobuf/repeated_field.h"
#include "proto/widen.h"

namespace ambit::server {

template <typename T>
using WireColumn = google::protobuf::RepeatedField<T>;

template <typename T>
std::vector<T> ToVector(const WireColumn<T>& column) {
  return {column.data(), column.data() + column.size()};
}

using WireNames = google::protobuf::RepeatedPtrField<std::string>;

inline std::vector<std::string> ToVector(const WireNames& column) {
  return {column.begin(), column.end()};
}

// Where one part's rows go in the columns of a whole tick.
struct PartRows {
  size_t earlier = 0;  // Rows that came in earlier parts.
  size_t count = 0;
};

// A column of reals and its `_f32` twin.
struct WireReals {
  const WireColumn<double>& doubles;
  const WireColumn<float>& floats;

  bool empty() const { return doubles.empty() && floats.empty(); }
};

template <typename From, typename To>
void AppendAll(const WireColumn<From>& column, std::vector<To>& out) {
  v1::AppendWidened(column, out);
}

inline void AppendAll(const WireNames& column, std::vector<std::string>& out) {
  out.insert(out.end(), column.begin(), column.end());
}

inline absl::Status CheckColumnSize(std::string_view field, size_t size, size_t ids, int width) {
  if (size == ids * width) return absl::OkStatus();
  return core::FieldError(
      field, absl::StrCat("has ", size, " values, but ", ids, " ids",
                          width > 1 ? absl::StrCat(" in ", width, " dimensions") : "", " need ",
                          ids * width));
}

// Appends `width` values for each row.
template <typename Column, typename To>
absl::Status AppendColumn(std::string_view field, const Column& column, PartRows rows, int width,
                          std::vector<To>& out) {
  AMBIT_RETURN_IF_ERROR(CheckColumnSize(field, column.size(), rows.count, width));
  AppendAll(column, out);
  return absl::OkStatus();
}

inline absl::Status AppendColumn(std::string_view field, const WireReals& column, PartRows rows,
                                 int width, std::vector<double>& out) {
  if (column.floats.empty()) return AppendColumn(field, column.doubles, rows, width, out);
  const std::string twin = std::string(field) + "_f32";
  if (!column.doubles.empty()) return core::FieldError(field, "is set, and so is " + twin);
  return AppendColumn(twin, column.floats, rows, width, out);
}

// For a column that may be empty, in which case each row is `blank`. `out` stays empty unless some
// part has the column.
template <typename Column, typename To>
absl::Status AppendOptionalColumn(std::string_view field, const Column& column, PartRows rows,
                                  std::type_identity_t<std::span<const To>> blank,
                                  std::vector<To>& out) {
  if (column.empty() && out.empty()) return absl::OkStatus();
  const size_t blank_until = rows.earlier + (column.empty() ? rows.count : 0);
  while (out.size() < blank_until * blank.size()) out.insert(out.end(), blank.begin(), blank.end());
  if (column.empty()) return absl::OkStatus();
  return AppendColumn(field, column, rows, static_cast<int>(blank.size()), out);
}

}  // namespace ambit::server
