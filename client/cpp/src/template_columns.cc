#include "client/cpp/src/template_columns.h"

#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"

namespace ambit::internal {

template <typename T>
Status TemplateColumns::Add(std::string_view field, std::span<const T> values, size_t width,
                            bool per_question, Out<T>& out) {
  if (values.size_bytes() > kMaxQueryBytes) return Invalid(field, "is larger than 250 MiB");
  if (per_question) {
    if (values.size() % width != 0) {
      return Invalid(field, "has " + std::to_string(values.size()) +
                                " values, which do not make points in " + std::to_string(width) +
                                " dimensions");
    }
    const size_t rows = values.size() / width;
    if (!questions_) {
      questions_ = rows;
      counted_field_ = field;
    } else if (rows != *questions_) {
      return Invalid(field, "has " + std::to_string(rows) + " rows, but " + counted_field_ +
                                " has " + std::to_string(*questions_));
    }
  }
  out.Add(values.data(), values.data() + values.size());
  return {};
}

Status TemplateColumns::AddAnchors(std::span<const EntityId> anchors, Out<EntityId>& out) {
  has_anchors_ = true;
  return Add("anchors", anchors, 1, true, out);
}

Status TemplateColumns::AddPoints(std::string_view field, const PointParameter& points,
                                  Out<double>& out) {
  if (!points.per_question) AMBIT_TRY(CheckDimensions(field, points.values.size(), dimensions_));
  AMBIT_TRY(CheckCoordinates(field, points.values));
  return Add<double>(field, points.values, dimensions_, points.per_question, out);
}

Status TemplateColumns::AddRadii(std::string_view field, const Parameter<double>& radii,
                                 Out<double>& out) {
  AMBIT_TRY(CheckRadii(field, radii.values));
  return Add<double>(field, radii.values, 1, radii.per_question, out);
}

Status TemplateColumns::AddMasks(std::string_view field, const Parameter<uint64_t>& masks,
                                 Out<uint64_t>& out) {
  return Add<uint64_t>(field, masks.values, 1, masks.per_question, out);
}

}  // namespace ambit::internal
