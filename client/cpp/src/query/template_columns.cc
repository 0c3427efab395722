#include "client/cpp/src/query/template_columns.h"

#include <algorithm>
#include <numbers>
#include <span>

#include "ambit/v1/region.pb.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/query/polygon_check.h"

namespace ambit::internal {
namespace {

using Row = std::span<const double>;

bool OnGround(Role role) {
  return role == Role::kGroundPoint || role == Role::kGroundDirection || role == Role::kCorners;
}

}  // namespace

Status TemplateColumns::CheckPlacement(std::string_view field, Placement placement) const {
  if (placement == Placement::kFixed || has_anchors_) return {};
  return Invalid(field, "is measured from an anchor, but the query has no anchors; use For()");
}

Status TemplateColumns::CheckHasAnchors(std::string_view field) const {
  return has_anchors_ ? Status() : Invalid(field, "needs an anchor; use For()");
}

Status TemplateColumns::CountRows(std::string_view field, size_t rows) {
  if (!questions_) {
    questions_ = rows;
    counted_field_ = field;
  }
  if (rows == *questions_) return {};
  return Invalid(field, "has " + std::to_string(rows) + " rows, but " + counted_field_ + " has " +
                            std::to_string(*questions_));
}

template <typename T>
Status TemplateColumns::Copy(std::string_view field, const Values<T>& column, size_t width,
                             Out<T>& out) {
  const std::span<const T> values = column.values;
  if (values.size_bytes() > kMaxQueryBytes) return Invalid(field, "is larger than 250 MiB");
  if (column.per_question && selected_) {
    for (const uint32_t row : *selected_) {
      for (const T value : values.subspan(row * width, width)) out.Add(value);
    }
    return {};
  }
  if (column.per_question) AMBIT_TRY(CountRows(field, values.size() / width));
  out.Add(values.data(), values.data() + values.size());
  return {};
}

Status TemplateColumns::Add(std::string_view field, Role role, const Values<double>& column,
                            Out<double>& out) {
  if (role == Role::kOrientation && column.values.empty() && !column.per_question) return {};
  if (!selected_) {
    AMBIT_TRY(CheckWidth(field, role, column));
    AMBIT_TRY(CheckCoordinates(field, column.values));
    AMBIT_TRY(CheckValues(field, role, column));
  }
  return Copy(field, column, WidthOf(role, column), out);
}

Status TemplateColumns::Add(std::string_view field, const Values<uint64_t>& column,
                            Out<uint64_t>& out) {
  return Copy(field, column, 1, out);
}

Status TemplateColumns::Add(std::string_view field, const Values<uint32_t>& column,
                            Out<uint32_t>& out) {
  return Copy(field, column, 1, out);
}

Status TemplateColumns::Add(std::string_view field, const Values<int32_t>& column,
                            Out<int32_t>& out, size_t width) {
  if (column.values.size() % width == 0) return Copy(field, column, width, out);
  return Invalid(field, "has " + std::to_string(column.values.size()) + " values, but needs " +
                            std::to_string(width) + " a question");
}

Status TemplateColumns::Add(std::string_view field, const Values<std::vector<EntityId>>& lists,
                            v1::IdLists& out) {
  const auto add = [&](const std::vector<EntityId>& ids) {
    if (out.ids_size() + ids.size() > kMaxListedIds) {
      return Invalid(field, "has more than " + std::to_string(kMaxListedIds) + " ids");
    }
    if (lists.per_question) out.add_counts(ids.size());
    out.mutable_ids()->Add(ids.begin(), ids.end());
    return Status();
  };
  if (lists.per_question && selected_) {
    for (const uint32_t row : *selected_) AMBIT_TRY(add(lists.values[row]));
    return {};
  }
  if (lists.per_question) AMBIT_TRY(CountRows(field, lists.values.size()));
  for (const std::vector<EntityId>& ids : lists.values) AMBIT_TRY(add(ids));
  return {};
}

size_t TemplateColumns::WidthOf(Role role, const Values<double>& column) const {
  switch (role) {
    case Role::kPoint:
    case Role::kDirection:
    case Role::kExtents:
      return dimensions_;
    case Role::kGroundPoint:
    case Role::kGroundDirection:
    case Role::kPair:
    case Role::kRange:
    case Role::kHeight:
      return 2;
    case Role::kOrientation:
      return 4;
    case Role::kCorners:
      return column.values.size();
    case Role::kReal:
    case Role::kLength:
    case Role::kHalfAngle:
      break;
  }
  return 1;
}

Status TemplateColumns::CheckWidth(std::string_view field, Role role,
                                   const Values<double>& column) const {
  if (OnGround(role) && dimensions_ < 2) return Invalid(field, "needs 2 dimensions or more");
  if (role == Role::kHeight && dimensions_ < 3) return Invalid(field, "needs 3 dimensions or more");
  const size_t width = WidthOf(role, column);
  const size_t size = column.values.size();
  if (column.per_question ? size % width == 0 : size == width) return {};
  if (!column.per_question && width == dimensions_ && role != Role::kPair && role != Role::kRange)
    return CheckDimensions(field, size, width);
  return Invalid(field, "has " + std::to_string(size) + " values, but needs " +
                            std::to_string(width) + (column.per_question ? " a question" : ""));
}

Status TemplateColumns::CheckValues(std::string_view field, Role role,
                                    const Values<double>& column) const {
  const Row values = column.values;
  const auto refuse_rows = [&, width = WidthOf(role, column)](const char* cause, auto is_bad) {
    for (size_t row = 0; row * width < values.size(); ++row) {
      if (!is_bad(values.subspan(row * width, width))) continue;
      return Invalid(
          field, cause + (column.per_question ? " (question " + std::to_string(row) + ")" : ""));
    }
    return Status();
  };
  switch (role) {
    case Role::kDirection:
    case Role::kGroundDirection:
      return refuse_rows("has length 0", IsZero);
    case Role::kExtents:
    case Role::kLength:
      return CheckRadii(field, values);
    case Role::kHalfAngle:
      return refuse_rows("is not from 0 to pi", [](Row angle) {
        return angle[0] < 0 || angle[0] > std::numbers::pi + kFloatRounding;
      });
    case Role::kRange:
    case Role::kHeight:
      return refuse_rows("has low above high", [](Row range) { return range[0] > range[1]; });
    case Role::kOrientation:
      return CheckOrientations(field, values, dimensions_);
    case Role::kCorners:
      return CheckPolygon(field, values);
    case Role::kPoint:
    case Role::kGroundPoint:
    case Role::kReal:
    case Role::kPair:
      break;
  }
  return {};
}

}  // namespace ambit::internal
