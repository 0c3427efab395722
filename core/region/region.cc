#include "core/region/region.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/region/check_shape.h"

namespace ambit::core {
namespace {

template <typename Part>
concept Shape = requires(Part part) { part.placement; };

// Each error starts with the path from the part that was checked.
class RegionChecker {
 public:
  explicit RegionChecker(const RegionUse& use) : use_(use) {}

  absl::Status Check(const Region& region) {
    return std::visit(
        [&](const auto& part) {
          if constexpr (Shape<decltype(part)>) {
            return CheckShape(region, use_);
          } else {
            return CheckPart(part);
          }
        },
        region.part);
  }

 private:
  absl::Status CheckPart(const AllOf& all) { return Operands("all_of", all.operands); }
  absl::Status CheckPart(const AnyOf& any) { return Operands("any_of", any.operands); }

  absl::Status CheckPart(const Not& negation) {
    if (negation.operands.size() != 1) return FieldError("negation", "needs exactly one operand");
    return Prefixed("negation.", Check(negation.operands[0]));
  }

  absl::Status CheckPart(const AnyTag& test) const {
    return CheckTemplateSize("any_tag.mask", test.mask.size(), use_.questions);
  }
  absl::Status CheckPart(const AllTags& test) const {
    return CheckTemplateSize("all_tags.mask", test.mask.size(), use_.questions);
  }

  absl::Status Operands(const char* field, const std::vector<Region>& operands) {
    for (size_t i = 0; i < operands.size(); ++i) {
      const absl::Status status = Check(operands[i]);
      if (!status.ok()) return Prefixed(absl::StrCat(field, "[", i, "]."), status);
    }
    return absl::OkStatus();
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

bool IsShape(const Region& region) {
  return std::visit([](const auto& part) { return Shape<decltype(part)>; }, region.part);
}

absl::Status CheckRegion(const Region& region, const RegionUse& use) {
  size_t parts = 0;
  AMBIT_RETURN_IF_ERROR(CheckExtent(region, 1, parts));
  return Prefixed("region.", RegionChecker(use).Check(region));
}

}  // namespace ambit::core
