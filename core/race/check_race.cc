#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/query/option_checks.h"
#include "core/race/race_runner.h"

namespace ambit::core {
namespace {

class RaceChecker {
 public:
  explicit RaceChecker(const Query& query) : query_(query) {}

  absl::Status operator()(std::monostate /*none*/) const { return absl::OkStatus(); }

  absl::Status operator()(const Project& project) const {
    Fields others = query_.fields;
    others.places = others.line_offsets = false;
    AMBIT_RETURN_IF_ERROR(
        RefuseIf(others.any(), "fields", "project takes only places and line_offsets"));
    AMBIT_RETURN_IF_ERROR(OneQuestion("project", project.track));
    AMBIT_RETURN_IF_ERROR(NoRegion("project"));
    const size_t values = project.points.size();
    if (values % 2 != 0) {
      return FieldError("project.points",
                        absl::StrCat("has ", values, " values, but needs 2 for each point"));
    }
    AMBIT_RETURN_IF_ERROR(CheckReals("project.points", project.points, Sign::kAny));
    if (project.from_alongs.empty()) return absl::OkStatus();
    AMBIT_RETURN_IF_ERROR(
        RefuseIf(project.follow, "project.from_alongs", "give this or follow, not both"));
    if (project.from_alongs.size() != values / 2) {
      return FieldError("project.from_alongs",
                        absl::StrCat("has ", project.from_alongs.size(), " values, but there are ",
                                     values / 2, " points"));
    }
    return CheckReals("project.from_alongs", project.from_alongs, Sign::kAny);
  }

  absl::Status operator()(const Locate& locate) const {
    AMBIT_RETURN_IF_ERROR(RefuseIf(query_.fields.any(), "fields", "locate takes none"));
    AMBIT_RETURN_IF_ERROR(OneQuestion("locate", locate.track));
    AMBIT_RETURN_IF_ERROR(NoRegion("locate"));
    const absl::Status status = CheckPlaces(locate.places);
    return status.ok() ? status : Prefixed("locate.places.", status);
  }

  absl::Status operator()(const Standings& standings) const {
    return OneQuestion("standings", standings.track);
  }

  absl::Status operator()(const Gap& gap) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors("gap"));
    return CheckTemplateSize("gap.others", gap.others.size(), query_.questions);
  }

  absl::Status operator()(const Neighbors& neighbors) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors("neighbors"));
    return Optional("neighbors.max_gap", neighbors.max_gap, Sign::kNonNegative);
  }

  absl::Status operator()(const Overtake& overtake) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors("overtake"));
    AMBIT_RETURN_IF_ERROR(Optional("overtake.max_gap", overtake.max_gap, Sign::kNonNegative));
    AMBIT_RETURN_IF_ERROR(Optional("overtake.clearance", overtake.clearance, Sign::kNonNegative));
    return Optional("overtake.lead", overtake.lead, Sign::kAny);
  }

  absl::Status operator()(const Steer& steer) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors("steer"));
    AMBIT_RETURN_IF_ERROR(NoRegion("steer"));
    AMBIT_RETURN_IF_ERROR(Optional("steer.cross", steer.cross, Sign::kAny));
    if (query_.questions > 0 && steer.ahead.empty() == steer.ahead_distances.empty()) {
      return FieldError("steer.ahead", "give either this or ahead_distances");
    }
    if (steer.ahead_distances.empty()) return Optional("steer.ahead", steer.ahead, Sign::kAny);
    return CheckTemplateSize("steer.ahead_distances", steer.ahead_distances.size(),
                             query_.questions);
  }

 private:
  absl::Status OneQuestion(const char* kind, std::string_view track) const {
    if (track.empty()) return FieldError(absl::StrCat(kind, ".track"), "needs a track's name");
    if (!query_.anchors.empty()) return FieldError("anchors", absl::StrCat(kind, " takes none"));
    if (query_.questions == 1) return absl::OkStatus();
    return FieldError("questions", absl::StrCat(kind, " is one question"));
  }

  absl::Status NoRegion(const char* kind) const {
    if (std::holds_alternative<AllOf>(query_.region.part) && OperandsOf(query_.region).empty()) {
      return absl::OkStatus();
    }
    return FieldError("region", absl::StrCat(kind, " takes none"));
  }

  absl::Status NeedsAnchors(std::string_view field) const {
    return RefuseIf(query_.anchors.size() != query_.questions, field, "needs anchors");
  }

  absl::Status Optional(std::string_view field, const std::vector<double>& column,
                        Sign sign) const {
    if (column.empty()) return absl::OkStatus();
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize(field, column.size(), query_.questions));
    return CheckReals(field, column, sign);
  }

  const Query& query_;
};

}  // namespace

absl::Status CheckRace(const Query& query) {
  if (std::holds_alternative<std::monostate>(query.race)) return absl::OkStatus();
  AMBIT_RETURN_IF_ERROR(CheckNoRegionOptions(query, "race"));
  return std::visit(RaceChecker(query), query.race);
}

}  // namespace ambit::core
