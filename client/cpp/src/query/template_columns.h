#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ambit/parameter.h"
#include "ambit/query_spec.h"
#include "ambit/status.h"
#include "google/protobuf/repeated_field.h"

namespace ambit::v1 {
class IdLists;
}  // namespace ambit::v1

namespace ambit::internal {

// What a row of reals stands for, which settles how many it has and which are allowed.
enum class Role : uint8_t {
  kPoint,
  kDirection,
  kExtents,
  kGroundPoint,
  kGroundDirection,
  kReal,
  kLength,  // Or a duration.
  kHalfAngle,
  kOrientation,
  kPair,
  kRange,  // Low, then high.
  kHeight,
  kCorners,  // A whole polygon.
};

// Checks the columns of one template and copies them into its message. All that have a row per
// question must agree on how many questions there are.
class TemplateColumns {
 public:
  template <typename T>
  using Out = google::protobuf::RepeatedField<T>;

  TemplateColumns(size_t dimensions, bool has_anchors)
      : dimensions_(dimensions), has_anchors_(has_anchors) {}

  size_t dimensions() const { return dimensions_; }
  size_t questions() const { return questions_.value_or(1); }

  // Copies only these rows, and checks no values: for a template that has been checked before.
  void Select(std::span<const uint32_t> rows) { selected_ = rows; }

  // Takes note of a field that has this many rows.
  Status CountRows(std::string_view field, size_t rows);

  Status CheckPlacement(std::string_view field, Placement placement) const;
  Status CheckHasAnchors(std::string_view field) const;

  Status Add(std::string_view field, Role role, const Values<double>& column, Out<double>& out);
  template <typename Column>
  Status Add(std::string_view field, Role role, const std::optional<Column>& column,
             Out<double>& out) {
    return column ? Add(field, role, *column, out) : Status();
  }
  // For integers, of which any value will do.
  Status Add(std::string_view field, const Values<uint64_t>& column, Out<uint64_t>& out);
  Status Add(std::string_view field, const Values<uint32_t>& column, Out<uint32_t>& out);
  Status Add(std::string_view field, const Values<int32_t>& column, Out<int32_t>& out,
             size_t width = 1);
  Status Add(std::string_view field, const Values<std::vector<EntityId>>& lists, v1::IdLists& out);

 private:
  size_t WidthOf(Role role, const Values<double>& column) const;
  Status CheckWidth(std::string_view field, Role role, const Values<double>& column) const;
  Status CheckValues(std::string_view field, Role role, const Values<double>& column) const;

  template <typename T>
  Status Copy(std::string_view field, const Values<T>& column, size_t width, Out<T>& out);

  const size_t dimensions_;
  const bool has_anchors_;
  std::optional<std::span<const uint32_t>> selected_;
  std::optional<size_t> questions_;
  std::string counted_field_;  // The one that set `questions_`.
};

}  // namespace ambit::internal
