#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ambit/region.h"
#include "ambit/status.h"
#include "google/protobuf/repeated_field.h"

namespace ambit::internal {

// Checks the columns of one template and copies them into its message. All that have a row per
// question must agree on how many questions there are.
class TemplateColumns {
 public:
  template <typename T>
  using Out = google::protobuf::RepeatedField<T>;

  explicit TemplateColumns(size_t dimensions) : dimensions_(dimensions) {}

  size_t dimensions() const { return dimensions_; }
  size_t questions() const { return questions_.value_or(1); }
  bool has_anchors() const { return has_anchors_; }

  Status AddAnchors(std::span<const EntityId> anchors, Out<EntityId>& out);
  Status AddPoints(std::string_view field, const PointParameter& points, Out<double>& out);
  Status AddRadii(std::string_view field, const Parameter<double>& radii, Out<double>& out);
  Status AddMasks(std::string_view field, const Parameter<uint64_t>& masks, Out<uint64_t>& out);

 private:
  template <typename T>
  Status Add(std::string_view field, std::span<const T> values, size_t width, bool per_question,
             Out<T>& out);

  const size_t dimensions_;
  bool has_anchors_ = false;
  std::optional<size_t> questions_;
  std::string counted_field_;  // The one that set `questions_`.
};

}  // namespace ambit::internal
