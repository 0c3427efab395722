#include "client/cpp/src/query/encode_race.h"

#include <string>
#include <variant>
#include <vector>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/query/option_checks.h"
#include "client/cpp/src/tick/track_checks.h"

namespace ambit::internal {
namespace {

template <typename T>
Status Copy(const char* field, const std::vector<T>& column, TemplateColumns::Out<T>* out) {
  if (column.size() * sizeof(T) > kMaxQueryBytes) return Invalid(field, "is larger than 250 MiB");
  out->Add(column.begin(), column.end());
  return {};
}

struct RaceEncoder {
  Status operator()(std::monostate) const { return {}; }

  Status operator()(const ProjectSpec& project) const {
    AMBIT_TRY(CheckHasNoEntities("Project"));
    v1::Project& wire = *out.mutable_project();
    AMBIT_TRY(AddTrack("project.track", project.track, wire));
    AMBIT_TRY(CheckGroundPoints("project.points", project.points));
    AMBIT_TRY(Copy("project.points", project.points, wire.mutable_points()));
    wire.set_follow(project.follow);
    if (!project.from_alongs) return {};
    const char* field = "project.from_alongs";
    AMBIT_TRY(Forbid({{field, project.follow}}, "Follow()"));
    if (project.from_alongs->size() != project.points.size() / 2) {
      return Invalid(field, "has " + std::to_string(project.from_alongs->size()) + " values for " +
                                std::to_string(project.points.size() / 2) + " points");
    }
    AMBIT_TRY(CheckCoordinates(field, *project.from_alongs));
    return Copy(field, *project.from_alongs, wire.mutable_from_alongs());
  }

  Status operator()(const LocateSpec& locate) const {
    AMBIT_TRY(CheckHasNoEntities("Locate"));
    AMBIT_TRY(Forbid({{"fields.places", query.places}, {"fields.line_offsets", query.line_offsets}},
                     "Locate"));
    AMBIT_TRY(AddTrack("locate.track", locate.track, *out.mutable_locate()));
    const TrackPlaces places{locate.in_world_units, locate.distances, locate.alongs, locate.across};
    AMBIT_TRY(Prefixed("locate.", CheckPlaces(places)));
    v1::Places& wire = *out.mutable_locate()->mutable_places();
    if (CountOf(places) == 0) return {};
    if (locate.in_world_units) {
      AMBIT_TRY(Copy("locate.along", locate.alongs, wire.mutable_alongs()));
      return Copy("locate.offset", locate.across, wire.mutable_offsets());
    }
    AMBIT_TRY(Copy("locate.distance", locate.distances, wire.mutable_distances()));
    return Copy("locate.cross", locate.across, wire.mutable_crosses());
  }

  Status operator()(const StandingsSpec& standings) const {
    AMBIT_TRY(Forbid({{"anchors", query.anchors.has_value()}}, "Standings"));
    if (columns.questions() != 1) {
      return Invalid("standings", "is one question, but the query has a row for each of " +
                                      std::to_string(columns.questions()));
    }
    return AddTrack("standings.track", standings.track, *out.mutable_standings());
  }

  Status operator()(const GapSpec& gap) const {
    return columns.Add("gap.others", gap.others, *out.mutable_gap()->mutable_others());
  }

  Status operator()(const NeighborsSpec& neighbors) const {
    v1::Neighbors& wire = *out.mutable_neighbors();
    wire.set_behind(neighbors.behind);
    wire.set_whole_family(neighbors.whole_family);
    return columns.Add("neighbors.max_gap", Role::kLength, neighbors.max_gap,
                       *wire.mutable_max_gap());
  }

  Status operator()(const OvertakeSpec& overtake) const {
    v1::Overtake& wire = *out.mutable_overtake();
    AMBIT_TRY(
        columns.Add("overtake.max_gap", Role::kLength, overtake.max_gap, *wire.mutable_max_gap()));
    AMBIT_TRY(columns.Add("overtake.clearance", Role::kLength, overtake.clearance,
                          *wire.mutable_clearance()));
    return columns.Add("overtake.lead", Role::kReal, overtake.lead, *wire.mutable_lead());
  }

  Status operator()(const SteerSpec& steer) const {
    AMBIT_TRY(Forbid({{"region", query.region.has_value()}}, "Steer"));
    v1::Steer& wire = *out.mutable_steer();
    if (steer.track) AMBIT_TRY(AddTrack("steer.track", *steer.track, wire));
    AMBIT_TRY(columns.Add("steer.ahead", Role::kReal, steer.ahead, *wire.mutable_ahead()));
    if (steer.ahead_distances) {
      AMBIT_TRY(columns.Add("steer.ahead_distances", *steer.ahead_distances,
                            *wire.mutable_ahead_distances()));
    }
    return columns.Add("steer.cross", Role::kReal, steer.cross, *wire.mutable_cross());
  }

  Status CheckHasNoEntities(const char* taker) const {
    AMBIT_TRY(Forbid({{"anchors", query.anchors.has_value()}, {"region", query.region.has_value()}},
                     taker));
    return ForbidEntityFields(query, taker);
  }

  template <typename Wire>
  Status AddTrack(const char* field, const std::string& name, Wire& wire) const {
    wire.set_track(name);
    return CheckTrackName(field, name, columns.dimensions());
  }

  const QuerySpec& query;
  TemplateColumns& columns;
  v1::Query& out;
};

}  // namespace

Status EncodeRace(const QuerySpec& query, TemplateColumns& columns, v1::Query& out) {
  if (!std::holds_alternative<std::monostate>(query.race)) {
    AMBIT_TRY(ForbidRegionOptions(query, "a race query"));
    AMBIT_TRY(Forbid({{"fields.contacts", query.contacts}, {"moment.ahead", query.ahead != 0}},
                     "a race query"));
  }
  return std::visit(RaceEncoder{query, columns, out}, query.race);
}

}  // namespace ambit::internal
