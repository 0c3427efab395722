#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ambit/parameter.h"
#include "ambit/query_spec.h"
#include "ambit/status.h"
#include "google/protobuf/repeated_field.h"

namespace ambit::internal {

// What a row of reals stands for, which settles how many it has and which are allowed.
enum class Role : uint8_t {
  kPoint,
  kDirection,
  kExtents,
  kGroundPoint,
  kGroundDirection,
  kLength,  // Or a duration.
  kHalfAngle,
  kOrientation,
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

  Status CheckPlacement(std::string_view field, Placement placement) const;

  Status Add(std::string_view field, Role role, const Values<double>& column, Out<double>& out);
  // For ids and tag masks.
  Status Add(std::string_view field, const Values<uint64_t>& column, Out<uint64_t>& out);

 private:
  size_t WidthOf(Role role, const Values<double>& column) const;
  Status CheckWidth(std::string_view field, Role role, const Values<double>& column) const;
  Status CheckValues(std::string_view field, Role role, const Values<double>& column) const;

  template <typename T>
  Status Copy(std::string_view field, const Values<T>& column, size_t width, Out<T>& out);

  const size_t dimensions_;
  const bool has_anchors_;
  std::optional<size_t> questions_;
  std::string counted_field_;  // The one that set `questions_`.
};

}  // namespace ambit::internal
