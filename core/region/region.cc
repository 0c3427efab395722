#include "core/region/region.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

// Each error starts with the path from the part that was checked.
class RegionChecker {
 public:
  explicit RegionChecker(const RegionUse& use) : use_(use) {}

  absl::Status Check(const Region& region) { return std::visit(*this, region.part); }

  absl::Status operator()(const AllOf& all) { return Operands("all_of", all.operands); }
  absl::Status operator()(const AnyOf& any) { return Operands("any_of", any.operands); }

  absl::Status operator()(const Not& negation) {
    if (negation.operands.size() != 1) return FieldError("negation", "needs exactly one operand");
    return Prefixed("negation.", Check(negation.operands[0]));
  }

  absl::Status operator()(const Sphere& sphere) const {
    AMBIT_RETURN_IF_ERROR(Anchoring("sphere.placement", sphere.placement));
    if (!sphere.center.empty() || sphere.placement == Placement::kFixed) {
      AMBIT_RETURN_IF_ERROR(Points("sphere.center", sphere.center));
    }
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize("sphere.radius", sphere.radius.size(), use_.questions));
    return CheckReals("sphere.radius", sphere.radius, Sign::kNonNegative);
  }

  absl::Status operator()(const Box& box) const {
    AMBIT_RETURN_IF_ERROR(Anchoring("box.placement", box.placement));
    AMBIT_RETURN_IF_ERROR(Points("box.lo", box.lo));
    AMBIT_RETURN_IF_ERROR(Points("box.hi", box.hi));
    if (box.lo.empty() || box.hi.empty()) return absl::OkStatus();
    const size_t rows = std::max(box.lo.size(), box.hi.size()) / use_.dimensions;
    for (size_t row = 0; row < rows; ++row) {
      const double* lo = RowOf(box.lo, row, use_.dimensions);
      const double* hi = RowOf(box.hi, row, use_.dimensions);
      for (int axis = 0; axis < use_.dimensions; ++axis) {
        if (lo[axis] <= hi[axis]) continue;
        return FieldError("box.lo",
                          absl::StrCat("the box is inverted: lo is above hi on axis ", axis,
                                       rows > 1 ? absl::StrCat(" (question ", row, ")") : ""));
      }
    }
    return absl::OkStatus();
  }

  absl::Status operator()(const AnyTag& test) const {
    return CheckTemplateSize("any_tag.mask", test.mask.size(), use_.questions);
  }
  absl::Status operator()(const AllTags& test) const {
    return CheckTemplateSize("all_tags.mask", test.mask.size(), use_.questions);
  }

 private:
  absl::Status Operands(const char* field, const std::vector<Region>& operands) {
    for (size_t i = 0; i < operands.size(); ++i) {
      const absl::Status status = Check(operands[i]);
      if (!status.ok()) return Prefixed(absl::StrCat(field, "[", i, "]."), status);
    }
    return absl::OkStatus();
  }

  absl::Status Anchoring(std::string_view field, Placement placement) const {
    if (placement == Placement::kFixed || use_.has_anchors) return absl::OkStatus();
    return FieldError(field, "the shape is anchored, but there are no anchors");
  }

  absl::Status Points(std::string_view field, const std::vector<double>& column) const {
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize(field, column.size(), use_.questions, use_.dimensions));
    return CheckReals(field, column, Sign::kAny);
  }

  RegionUse use_;
};

absl::Status CheckExtent(const Region& region, int depth, size_t& parts) {
  if (depth > kMaxRegionDepth) {
    return FieldError("region", absl::StrCat("is nested more than ", kMaxRegionDepth, " deep"));
  }
  if (++parts > kMaxRegionParts) {
    return FieldError("region", absl::StrCat("has more than ", kMaxRegionParts, " parts"));
  }
  for (const Region& operand : OperandsOf(region)) {
    AMBIT_RETURN_IF_ERROR(CheckExtent(operand, depth + 1, parts));
  }
  return absl::OkStatus();
}

}  // namespace

std::span<const Region> OperandsOf(const Region& region) {
  return std::visit(
      [](const auto& part) -> std::span<const Region> {
        if constexpr (requires { part.operands; }) return part.operands;
        return {};
      },
      region.part);
}

absl::Status CheckRegion(const Region& region, const RegionUse& use) {
  size_t parts = 0;
  AMBIT_RETURN_IF_ERROR(CheckExtent(region, 1, parts));
  return Prefixed("region.", RegionChecker(use).Check(region));
}

}  // namespace ambit::core
