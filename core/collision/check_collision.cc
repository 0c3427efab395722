#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/checks.h"
#include "core/body/rotation.h"
#include "core/collision/collision_runner.h"
#include "core/query/option_checks.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

class CollisionChecker {
 public:
  CollisionChecker(const Query& query, int dimensions) : query_(query), dimensions_(dimensions) {}

  absl::Status operator()(std::monostate /*none*/) const {
    return RefuseIf(query_.fields.contacts, "fields.contacts", "needs a collision question");
  }

  absl::Status operator()(const Cast& cast) const {
    AMBIT_RETURN_IF_ERROR(Anchoring("cast.placement", cast.placement));
    AMBIT_RETURN_IF_ERROR(Origins("cast.from", cast.from, cast.placement));
    AMBIT_RETURN_IF_ERROR(Points("cast.to", cast.to));
    if (!cast.radius.empty()) {
      AMBIT_RETURN_IF_ERROR(
          RefuseIf(!cast.body.empty(), "cast.radius", "give a radius or a body, not both"));
      AMBIT_RETURN_IF_ERROR(Amounts("cast.radius", cast.radius));
    }
    AMBIT_RETURN_IF_ERROR(RefuseIf(cast.body.empty() && !cast.orientation.empty(),
                                   "cast.orientation", "needs a body to turn"));
    return Orientations("cast.orientation", cast.orientation);
  }

  absl::Status operator()(const LineOfSight& line) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors("line_of_sight"));
    return CheckTemplateSize("line_of_sight.targets", line.targets.size(), query_.questions);
  }

  absl::Status operator()(const Course& course) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors("course"));
    AMBIT_RETURN_IF_ERROR(Points("course.velocity", course.velocity));
    return Amounts("course.seconds", course.seconds);
  }

  absl::Status operator()(const Fit& fit) const {
    AMBIT_RETURN_IF_ERROR(
        RefuseIf(query_.fields.contacts, "fields.contacts", "a fit has no contacts"));
    AMBIT_RETURN_IF_ERROR(RefuseIf(fit.shape.has_value() != fit.body.empty(), "fit.shape",
                                   "give either a shape or a body"));
    if (fit.shape) return FittedShape(fit, *fit.shape);
    AMBIT_RETURN_IF_ERROR(Anchoring("fit.placement", fit.placement));
    AMBIT_RETURN_IF_ERROR(Origins("fit.position", fit.position, fit.placement));
    return Orientations("fit.orientation", fit.orientation);
  }

  absl::Status operator()(const Touch& touch) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors("touch"));
    return CheckTemplateSize("touch.others", touch.others.size(), query_.questions);
  }

  absl::Status operator()(const Pairs& pairs) const {
    AMBIT_RETURN_IF_ERROR(RefuseIf(!query_.anchors.empty(), "anchors", "pairs take no anchor"));
    AMBIT_RETURN_IF_ERROR(RefuseIf(query_.questions != 1, "questions", "pairs are one question"));
    AMBIT_RETURN_IF_ERROR(RefuseIf(query_.fields.any(), "fields", "pairs take only contacts"));
    if (pairs.layers.size() > kMaxLayers) {
      return FieldError("pairs.layers", absl::StrCat("has ", pairs.layers.size(),
                                                     " layers, but the limit is ", kMaxLayers));
    }
    if (pairs.seconds) {
      const std::string problem = RealProblem(*pairs.seconds, Sign::kNonNegative);
      AMBIT_RETURN_IF_ERROR(RefuseIf(!problem.empty(), "pairs.seconds", problem));
    }
    if (pairs.standing == 0) return absl::OkStatus();
    AMBIT_RETURN_IF_ERROR(
        RefuseIf(query_.limit.has_value(), "limit", "a standing question takes no limit"));
    return RefuseIf(query_.count_only, "count_only", "a standing question is not a count");
  }

 private:
  bool HasAnchors() const { return query_.anchors.size() == query_.questions; }

  absl::Status NeedsAnchors(std::string_view field) const {
    return RefuseIf(!HasAnchors(), field, "needs anchors");
  }

  absl::Status Anchoring(std::string_view field, Placement placement) const {
    return placement == Placement::kFixed ? absl::OkStatus() : NeedsAnchors(field);
  }

  absl::Status Points(std::string_view field, const std::vector<double>& column) const {
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize(field, column.size(), query_.questions, dimensions_));
    return CheckReals(field, column, Sign::kAny);
  }

  // Points that may be left out for the anchor's centre.
  absl::Status Origins(std::string_view field, const std::vector<double>& column,
                       Placement placement) const {
    if (column.empty() && placement != Placement::kFixed) return absl::OkStatus();
    return Points(field, column);
  }

  absl::Status Amounts(std::string_view field, const std::vector<double>& column) const {
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize(field, column.size(), query_.questions));
    return CheckReals(field, column, Sign::kNonNegative);
  }

  absl::Status Orientations(std::string_view field, const std::vector<double>& column) const {
    if (column.empty()) return absl::OkStatus();
    if (column.size() != 4 && column.size() != 4 * query_.questions) {
      return FieldError(field, absl::StrCat("has ", column.size(),
                                            " values, but needs 4, or 4 for each question"));
    }
    return CheckOrientations(field, column, dimensions_);
  }

  absl::Status FittedShape(const Fit& fit, const Region& shape) const {
    constexpr std::string_view kCause = "is for a body; a shape has its own";
    AMBIT_RETURN_IF_ERROR(RefuseIf(!IsShape(shape), "fit.shape", "must be one shape"));
    AMBIT_RETURN_IF_ERROR(RefuseIf(!fit.position.empty(), "fit.position", kCause));
    AMBIT_RETURN_IF_ERROR(RefuseIf(!fit.orientation.empty(), "fit.orientation", kCause));
    AMBIT_RETURN_IF_ERROR(RefuseIf(fit.placement != Placement::kFixed, "fit.placement", kCause));
    absl::Status status = CheckRegion(shape, {dimensions_, query_.questions, HasAnchors()});
    if (status.ok()) return status;
    // The path that CheckRegion() gives starts at the query's own region.
    return {status.code(),
            absl::StrCat("fit.shape", absl::StripPrefix(status.message(), "region"))};
  }

  const Query& query_;
  int dimensions_;
};

}  // namespace

absl::Status CheckCollision(const Query& query, int dimensions) {
  if (!std::holds_alternative<std::monostate>(query.collision)) {
    AMBIT_RETURN_IF_ERROR(CheckNoRegionOptions(query, "collision"));
  }
  return std::visit(CollisionChecker(query, dimensions), query.collision);
}

}  // namespace ambit::core
