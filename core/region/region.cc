#include "core/region/region.h"

#include <numeric>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/region/check_shape.h"

namespace ambit::core {
namespace {

// Each part that finds its viewers holds a set of entities, so this bounds a question's memory.
constexpr size_t kMaxSeenBy = 64;

// Each error starts with the path from the part that was checked.
class RegionChecker {
 public:
  explicit RegionChecker(const RegionUse& use) : use_(use) {}

  absl::Status Check(const Region& region) {
    return std::visit(
        [&]<typename Part>(const Part& part) {
          if constexpr (SpatialShape<Part>) {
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

  absl::Status CheckPart(const Not& negation) { return Operand("negation", negation.operands); }

  absl::Status CheckPart(const SeenBy& seen) {
    AMBIT_RETURN_IF_ERROR(Operand("seen_by", seen.operands));
    if (CountOf<SeenBy>(seen.operands[0]) == 0) return absl::OkStatus();
    return FieldError("seen_by", "cannot hold another seen_by");
  }

  absl::Status CheckPart(const Margin& margin) {
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize("margin.margin", margin.margin.size(), use_.questions));
    AMBIT_RETURN_IF_ERROR(CheckReals("margin.margin", margin.margin, Sign::kNonNegative));
    return Operand("margin.region", margin.operands);
  }

  absl::Status CheckPart(const Group& test) const {
    return OwnOrAnchors("group", test.group.size());
  }
  absl::Status CheckPart(const Phase& test) const {
    return OwnOrAnchors("phase", test.phase.size());
  }

  static absl::Status CheckPart(const AnyPhase& /*any*/) { return absl::OkStatus(); }

  absl::Status CheckPart(const IdLists& lists) const {
    return Prefixed("ids.", CheckIdLists(lists, use_.questions));
  }

  absl::Status CheckPart(const Visible& /*visible*/) const {
    return use_.has_anchors ? absl::OkStatus() : FieldError("visible", "needs anchors");
  }

  absl::Status CheckPart(const TrackRange& range) const { return CheckTrackRange(range, use_); }

  absl::Status CheckPart(const AnyTag& test) const {
    return CheckTemplateSize("any_tag.mask", test.mask.size(), use_.questions);
  }
  absl::Status CheckPart(const AllTags& test) const {
    return CheckTemplateSize("all_tags.mask", test.mask.size(), use_.questions);
  }

  // For a test whose one column has its own name, and is empty for the anchor's value.
  absl::Status OwnOrAnchors(const char* name, size_t size) const {
    const std::string field = absl::StrCat(name, ".", name);
    if (size > 0) return CheckTemplateSize(field, size, use_.questions);
    if (use_.has_anchors) return absl::OkStatus();
    return FieldError(field, "is empty, for the anchor's, but there are no anchors");
  }

  absl::Status Operand(const char* field, const std::vector<Region>& operands) {
    if (operands.size() != 1) return FieldError(field, "needs exactly one operand");
    return Prefixed(absl::StrCat(field, "."), Check(operands[0]));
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

template <typename Whole>
std::span<Whole> OperandsIn(Whole& region) {
  return std::visit(
      [](auto& part) -> std::span<Whole> {
        if constexpr (requires { part.operands; }) return part.operands;
        return {};
      },
      region.part);
}

}  // namespace

std::span<const Region> OperandsOf(const Region& region) { return OperandsIn(region); }
std::span<Region> OperandsOf(Region& region) { return OperandsIn(region); }

bool IncludesPlace(const Region& region, bool negated) {
  if (!Combines(region)) return !negated && DependsOnPlace(region);
  return std::ranges::any_of(OperandsOf(region), [&](const Region& operand) {
    return IncludesPlace(operand, negated != Is<Not>(region));
  });
}

bool IsShape(const Region& region) {
  return std::visit([]<typename Part>(const Part& /*part*/) { return SpatialShape<Part>; },
                    region.part);
}

absl::Status CheckRegion(const Region& region, const RegionUse& use) {
  size_t parts = 0;
  AMBIT_RETURN_IF_ERROR(CheckExtent(region, 1, parts));
  if (CountOf<SeenBy>(region) > kMaxSeenBy) {
    return FieldError("region", absl::StrCat("has more than ", kMaxSeenBy, " seen_by parts"));
  }
  return Prefixed("region.", RegionChecker(use).Check(region));
}

absl::Status CheckIdLists(const IdLists& lists, size_t questions) {
  if (lists.counts.empty()) return absl::OkStatus();
  if (lists.counts.size() != questions) {
    return FieldError("counts", absl::StrCat("has ", lists.counts.size(), " values, but needs ",
                                             questions, ", or none for one shared list"));
  }
  const size_t total = std::accumulate(lists.counts.begin(), lists.counts.end(), size_t{0});
  if (total == lists.ids.size()) return absl::OkStatus();
  return FieldError(
      "counts", absl::StrCat("adds up to ", total, ", but there are ", lists.ids.size(), " ids"));
}

}  // namespace ambit::core
