#include "server/session/decode_region.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/text/expression.h"
#include "server/session/columns.h"
#include "server/session/enums.h"

namespace ambit::server {
namespace {

using core::Match;
using core::Placement;

template <typename WireShape, typename Shape>
absl::Status DecodeModes(const WireShape& shape, Shape& out) {
  AMBIT_RETURN_IF_ERROR(DecodeEnum("test", shape.test(),
                                   {Match::kTouches, Match::kCenter, Match::kInside}, out.match));
  return DecodeEnum("placement", shape.placement(), {Placement::kFixed, Placement::kAnchored},
                    out.placement);
}

absl::Status DecodeSphere(const v1::Sphere& sphere, core::Sphere& out) {
  out.center = ToVector(sphere.center());
  out.radius = ToVector(sphere.radius());
  return core::Prefixed(".sphere.", DecodeModes(sphere, out));
}

absl::Status DecodeBox(const v1::Box& box, core::Box& out) {
  out.lo = ToVector(box.lo());
  out.hi = ToVector(box.hi());
  return core::Prefixed(".box.", DecodeModes(box, out));
}

class RegionDecoder {
 public:
  explicit RegionDecoder(int dimensions) : dimensions_(dimensions) {}

  absl::Status Decode(const v1::Region& region, int depth, core::Region& out) {
    if (depth > core::kMaxRegionDepth) {
      return core::FieldError(
          "", absl::StrCat("is nested more than ", core::kMaxRegionDepth, " levels deep"));
    }
    if (++parts_ > core::kMaxRegionParts) {
      return core::FieldError(
          "", absl::StrCat("the region has more than ", core::kMaxRegionParts, " parts"));
    }
    switch (region.kind_case()) {
      case v1::Region::kAllOf:
        return DecodeOperands(".all_of", region.all_of(), depth,
                              out.part.emplace<core::AllOf>().operands);
      case v1::Region::kAnyOf:
        return DecodeOperands(".any_of", region.any_of(), depth,
                              out.part.emplace<core::AnyOf>().operands);
      case v1::Region::kNegation:
        return core::Prefixed(".negation",
                              Decode(region.negation(), depth + 1,
                                     out.part.emplace<core::Not>().operands.emplace_back()));
      case v1::Region::kExpression:
        return DecodeExpression(region.expression(), out);
      case v1::Region::kSphere:
        return DecodeSphere(region.sphere(), out.part.emplace<core::Sphere>());
      case v1::Region::kBox:
        return DecodeBox(region.box(), out.part.emplace<core::Box>());
      case v1::Region::kAnyTag:
        out.part = core::AnyTag{ToVector(region.any_tag().mask())};
        return absl::OkStatus();
      case v1::Region::kAllTags:
        out.part = core::AllTags{ToVector(region.all_tags().mask())};
        return absl::OkStatus();
      case v1::Region::KIND_NOT_SET:
        break;
    }
    return core::FieldError("", "is not set, or is of a kind that this server does not know");
  }

 private:
  absl::Status DecodeOperands(const char* field, const v1::Regions& regions, int depth,
                              std::vector<core::Region>& out) {
    for (const v1::Region& operand : regions.operands()) {
      const absl::Status status = Decode(operand, depth + 1, out.emplace_back());
      if (!status.ok()) {
        return core::Prefixed(absl::StrCat(field, "[", out.size() - 1, "]"), status);
      }
    }
    return absl::OkStatus();
  }

  absl::Status DecodeExpression(const std::string& text, core::Region& out) const {
    absl::StatusOr<core::Region> parsed = core::ParseExpression(text, dimensions_);
    if (!parsed.ok()) return core::Prefixed(".expression: ", parsed.status());
    out = *std::move(parsed);
    return absl::OkStatus();
  }

  const int dimensions_;
  size_t parts_ = 0;
};

}  // namespace

absl::Status DecodeRegion(const v1::Region& region, int dimensions, core::Region& out) {
  return RegionDecoder(dimensions).Decode(region, 1, out);
}

}  // namespace ambit::server
