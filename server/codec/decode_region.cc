#include "server/codec/decode_region.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/expression/expression.h"
#include "server/codec/columns.h"
#include "server/codec/enums.h"
#include "server/codec/headings.h"

namespace ambit::server {
namespace {

core::Sphere ColumnsOf(const v1::Sphere& sphere) {
  return {.center = ToVector(sphere.center()), .radius = ToVector(sphere.radius())};
}

core::Box ColumnsOf(const v1::Box& box) {
  return {.lo = ToVector(box.lo()), .hi = ToVector(box.hi())};
}

core::Cone ColumnsOf(const v1::Cone& cone) {
  return {.apex = ToVector(cone.apex()),
          .direction = ToVector(cone.direction()),
          .half_angle = ToVector(cone.half_angle()),
          .range = ToVector(cone.range())};
}

core::Capsule ColumnsOf(const v1::Capsule& capsule) {
  return {.from = ToVector(capsule.from()),
          .to = ToVector(capsule.to()),
          .radius = ToVector(capsule.radius())};
}

core::OrientedBox ColumnsOf(const v1::OrientedBox& box) {
  return {.center = ToVector(box.center()),
          .half_extents = ToVector(box.half_extents()),
          .orientation = ToVector(box.orientation())};
}

core::Circle ColumnsOf(const v1::Circle& circle) {
  return {.center = ToVector(circle.center()),
          .radius = ToVector(circle.radius()),
          .height = ToVector(circle.height())};
}

core::Sector ColumnsOf(const v1::Sector& sector) {
  return {.center = ToVector(sector.center()),
          .direction = ToVector(sector.direction()),
          .half_angle = ToVector(sector.half_angle()),
          .radius = ToVector(sector.radius()),
          .height = ToVector(sector.height())};
}

core::Polygon ColumnsOf(const v1::Polygon& polygon) {
  return {.corners = ToVector(polygon.corners()), .height = ToVector(polygon.height())};
}

core::TrackRange ColumnsOf(const v1::TrackRange& range) {
  return {.track = range.track(),
          .distances = ToVector(range.distances()),
          .alongs = ToVector(range.alongs()),
          .cross = ToVector(range.cross()),
          .whole_family = range.whole_family()};
}

template <typename WireShape>
absl::Status DecodeShape(std::string_view prefix, const WireShape& wire, core::Region& out) {
  using core::Match;
  auto shape = ColumnsOf(wire);
  absl::Status status = DecodeEnum("test", wire.test(),
                                   {Match::kTouches, Match::kCenter, Match::kInside}, shape.match);
  status.Update(DecodePlacement("placement", wire.placement(), shape.placement));
  out.part = std::move(shape);
  return core::Prefixed(prefix, status);
}

class RegionDecoder {
 public:
  explicit RegionDecoder(const core::Space& space) : space_(space) {}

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
        return DecodeOperand(".negation", region.negation(), depth,
                             out.part.emplace<core::Not>().operands);
      case v1::Region::kSeenBy:
        return DecodeOperand(".seen_by", region.seen_by(), depth,
                             out.part.emplace<core::SeenBy>().operands);
      case v1::Region::kMargin: {
        core::Margin& margin = out.part.emplace<core::Margin>();
        margin.margin = ToVector(region.margin().margin());
        return DecodeOperand(".margin.region", region.margin().region(), depth, margin.operands);
      }
      case v1::Region::kExpression:
        return DecodeExpression(region.expression(), out);
      case v1::Region::kSphere:
        return DecodeShape(".sphere.", region.sphere(), out);
      case v1::Region::kBox:
        return DecodeShape(".box.", region.box(), out);
      case v1::Region::kCone:
        return DecodeShape(".cone.", region.cone(), out);
      case v1::Region::kCapsule:
        return DecodeShape(".capsule.", region.capsule(), out);
      case v1::Region::kOrientedBox:
        AMBIT_RETURN_IF_ERROR(DecodeShape(".oriented_box.", region.oriented_box(), out));
        ResolveHeadings(std::get<core::OrientedBox>(out.part).orientation, space_);
        return absl::OkStatus();
      case v1::Region::kCircle:
        return DecodeShape(".circle.", region.circle(), out);
      case v1::Region::kSector:
        return DecodeShape(".sector.", region.sector(), out);
      case v1::Region::kPolygon:
        return DecodeShape(".polygon.", region.polygon(), out);
      case v1::Region::kTrackRange:
        return DecodeShape(".track_range.", region.track_range(), out);
      case v1::Region::kAnyTag:
        out.part = core::AnyTag{ToVector(region.any_tag().mask())};
        return absl::OkStatus();
      case v1::Region::kAllTags:
        out.part = core::AllTags{ToVector(region.all_tags().mask())};
        return absl::OkStatus();
      case v1::Region::kGroup:
        out.part = core::Group{ToVector(region.group().group())};
        return absl::OkStatus();
      case v1::Region::kPhase:
        out.part =
            core::Phase{.phase = ToVector(region.phase().phase()), .exact = region.phase().exact()};
        return absl::OkStatus();
      case v1::Region::kIds:
        out.part = DecodeIdLists(region.ids());
        return absl::OkStatus();
      case v1::Region::kVisible:
        out.part = core::Visible();
        return absl::OkStatus();
      case v1::Region::kAnyPhase:
        out.part = core::AnyPhase();
        return absl::OkStatus();
      case v1::Region::KIND_NOT_SET:
        break;
    }
    return core::FieldError("", "is not set, or is of a kind that this server does not know");
  }

 private:
  absl::Status DecodeOperand(const char* field, const v1::Region& operand, int depth,
                             std::vector<core::Region>& out) {
    return core::Prefixed(field, Decode(operand, depth + 1, out.emplace_back()));
  }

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
    absl::StatusOr<core::Region> parsed = core::ParseExpression(text, space_);
    if (!parsed.ok()) return core::Prefixed(".expression: ", parsed.status());
    out = *std::move(parsed);
    return absl::OkStatus();
  }

  const core::Space space_;
  size_t parts_ = 0;
};

}  // namespace

absl::Status DecodePlacement(std::string_view field, v1::Placement placement,
                             core::Placement& out) {
  using core::Placement;
  return DecodeEnum(field, placement, {Placement::kFixed, Placement::kAnchored, Placement::kTurned},
                    out);
}

core::IdLists DecodeIdLists(const v1::IdLists& lists) {
  return {.ids = ToVector(lists.ids()), .counts = ToVector(lists.counts())};
}

absl::Status DecodeRegion(const v1::Region& region, const core::Space& space, core::Region& out) {
  return RegionDecoder(space).Decode(region, 1, out);
}

bool HasExpression(const v1::Region& region) {
  if (region.has_negation()) return HasExpression(region.negation());
  if (region.has_seen_by()) return HasExpression(region.seen_by());
  if (region.has_margin()) return HasExpression(region.margin().region());
  const v1::Regions& list = region.has_all_of() ? region.all_of() : region.any_of();
  return region.has_expression() || std::ranges::any_of(list.operands(), HasExpression);
}

}  // namespace ambit::server
