#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"
#include "core/schema/outline.h"

namespace ambit::core {
namespace {

// Each part that finds its viewers holds a set of entities, so this bounds a question's memory.
constexpr size_t kMaxSeenBy = 64;

// What a part's options cannot say. Each error starts with a field of the part.
struct PartRules {
  absl::Status operator()(const auto& /*part*/) const { return absl::OkStatus(); }

  absl::Status operator()(const Box& box) const {
    if (box.lo.empty() || box.hi.empty()) return absl::OkStatus();
    const size_t width = use.dimensions;
    const size_t values = std::max(box.lo.size(), box.hi.size());
    for (size_t row = 0; row < values; row += width) {
      const double* lo = &box.lo[box.lo.size() == values ? row : 0];
      const double* hi = &box.hi[box.hi.size() == values ? row : 0];
      for (size_t axis = 0; axis < width; ++axis) {
        if (lo[axis] <= hi[axis]) continue;
        return FieldError(
            "lo",
            absl::StrCat("the box is inverted: lo is above hi on axis ", axis,
                         values > width ? absl::StrCat(" (question ", row / width, ")") : ""));
      }
    }
    return absl::OkStatus();
  }

  absl::Status operator()(const Polygon& polygon) const {
    std::vector<OutlinePoint> outline;
    ReadOutline(polygon.corners, outline);
    const std::string problem = OutlineProblem(outline);
    return RefuseIf(!problem.empty(), "corners", problem);
  }

  absl::Status operator()(const TrackRange& range) const {
    AMBIT_RETURN_IF_ERROR(RefuseIf(range.track.empty() && range.placement == Placement::kFixed,
                                   "track", "is empty, but the range is not anchored"));
    return RefuseIf(!range.distances.empty() && !range.alongs.empty(), "alongs",
                    "give distances or alongs, not both");
  }

  absl::Status operator()(const Unblocked& test) const {
    AMBIT_RETURN_IF_ERROR(CheckHeights(test, use.dimensions));
    const bool of_sight = std::ranges::all_of(test.operands, Is<Visible, SeenBy>);
    return RefuseIf(!of_sight || test.operands.size() > 1, "region",
                    "must be a visible or a seen_by");
  }

  absl::Status operator()(const IdLists& lists) const { return CheckIdLists(lists, use.questions); }
  absl::Status operator()(const Group& test) const { return OwnOrAnchors("group", test.group); }
  absl::Status operator()(const Phase& test) const { return OwnOrAnchors("phase", test.phase); }

  absl::Status OwnOrAnchors(const char* field, const auto& column) const {
    return RefuseIf(column.empty() && !use.has_anchors, field,
                    "is empty, for the anchor's, but there are no anchors");
  }

  const ColumnUse& use;
};

bool MeasuresOnGround(const Region& region) {
  if (const auto* visible = std::get_if<Visible>(&region.part)) return visible->on_ground;
  if (const auto* viewers = std::get_if<Viewers>(&region.part)) return viewers->on_ground;
  bool on_ground = false;
  ForEachColumn(region, [&](const Field& field, const auto&) { on_ground |= field.on_ground(); });
  return on_ground;
}

// An error continues the path of the field that holds `region`: ".sphere.radius: ..." or ": ...".
absl::Status CheckPart(const Region& region, const ColumnUse& use, Expressions expressions,
                       bool operand_of_seen_by = false) {
  constexpr std::string_view kNotSet = "is not set, or is of a kind that this server does not know";
  if (Is<NoKind>(region)) return FieldError("", kNotSet);
  const auto inside = [&region](std::string_view path, const absl::Status& status) {
    return Prefixed(absl::StrCat(".", KindOf(region), std::string(path)), status);
  };
  if (const auto* expression = std::get_if<Expression>(&region.part)) {
    AMBIT_RETURN_IF_ERROR(CheckUtf8(".expression", expression->text));
    return RefuseIf(expressions == Expressions::kRefused, ".expression", "has not been parsed");
  }
  if (Is<Viewers>(region) && !operand_of_seen_by) {
    return inside("", FieldError("", "must be the operand of a seen_by"));
  }
  if (use.dimensions < 2 && MeasuresOnGround(region)) {
    return inside("", FieldError("", "lies on the ground, which needs 2 dimensions or more"));
  }
  const absl::Status status = std::visit(
      [&]<typename Part>(const Part& part) {
        if constexpr (Message<Part>) {
          AMBIT_RETURN_IF_ERROR(CheckFields(part, use));
        }
        return PartRules{use}(part);
      },
      region.part);
  if (!status.ok()) return inside(".", status);

  const std::span<const Region> operands = OperandsOf(region);
  if (Is<Visible, SharesTag, Unblocked>(region) && operands.empty() && !use.has_anchors) {
    return inside("", FieldError("", "needs anchors"));
  }
  if (Is<Not, SeenBy, Margin, Viewers>(region) && operands.size() != 1) {
    const bool unset = Is<Margin, Viewers>(region) && operands.empty();
    return inside(PathTo(region, 0), FieldError("", unset ? kNotSet : "needs exactly one operand"));
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    const absl::Status inner = CheckPart(operands[i], use, expressions, Is<SeenBy>(region));
    if (!inner.ok()) return inside(PathTo(region, i), inner);
  }
  return RefuseIf(Is<SeenBy>(region) && CountOf<SeenBy>(operands[0]) > 0, ".seen_by",
                  "cannot hold another seen_by");
}

absl::Status CheckExtent(const Region& region, size_t depth, size_t& parts) {
  AMBIT_RETURN_IF_ERROR(CheckRegionExtent("", depth, ++parts));
  for (const Region& operand : OperandsOf(region)) {
    AMBIT_RETURN_IF_ERROR(CheckExtent(operand, depth + 1, parts));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckRegion(const Region& region, const ColumnUse& use, std::string_view field,
                         Expressions expressions) {
  size_t parts = 0;
  AMBIT_RETURN_IF_ERROR(Prefixed(field, CheckExtent(region, 1, parts)));
  if (parts > kMaxSeenBy && CountOf<SeenBy>(region) > kMaxSeenBy) {
    return FieldError(field, absl::StrCat("has more than ", kMaxSeenBy, " seen_by parts"));
  }
  return Prefixed(field, CheckPart(region, use, expressions));
}

absl::Status CheckRegionExtent(std::string_view field, size_t depth, size_t parts) {
  if (parts > kMaxRegionParts) {
    return FieldError(field, absl::StrCat("has more than ", kMaxRegionParts, " parts"));
  }
  if (depth <= kMaxRegionDepth) return absl::OkStatus();
  return FieldError(field, absl::StrCat("is nested more than ", kMaxRegionDepth, " levels deep"));
}

std::string PathTo(const Region& region, size_t operand) {
  if (Is<AllOf, AnyOf>(region)) return absl::StrCat("[", operand, "]");
  return Is<Margin, Unblocked, Viewers>(region) ? ".region" : "";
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

absl::Status CheckListSize(std::string_view field, size_t ids, const Limits& limits) {
  if (ids <= limits.listed_ids) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(std::string(field), ": lists ", ids,
                                                   " ids, past the limit of ", limits.listed_ids));
}

absl::Status CheckListedIds(std::string_view field, const Region& region, const Limits& limits) {
  if (const auto* lists = std::get_if<IdLists>(&region.part)) {
    return CheckListSize(field, lists->ids.size(), limits);
  }
  for (const Region& operand : OperandsOf(region)) {
    AMBIT_RETURN_IF_ERROR(CheckListedIds(field, operand, limits));
  }
  return absl::OkStatus();
}

}  // namespace ambit::core
