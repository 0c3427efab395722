#include <map>
#include <stdexcept>
#include <string>

#include "tests/scenarios/cpp/builders.h"

namespace ambit::scenarios {
namespace {

template <typename Kind>
void AddColumns(const Command& c, Kind& query) {
  const std::map<std::string, Kind& (Kind::*)()> columns = {
      {"positions", &Kind::WithPositions},
      {"radii", &Kind::WithRadii},
      {"tags", &Kind::WithTags},
      {"distances", &Kind::WithDistances},
      {"velocities", &Kind::WithVelocities},
      {"orientations", &Kind::WithOrientations},
      {"bodies", &Kind::WithBodies},
      {"contacts", &Kind::WithContacts},
      {"groups", &Kind::WithGroups},
      {"phases", &Kind::WithPhases},
      {"sights", &Kind::WithSights},
      {"visible_ranges", &Kind::WithVisibleRanges},
      {"priorities", &Kind::WithPriorities},
      {"concealments", &Kind::WithConcealments},
      {"detections", &Kind::WithDetections},
      {"tracks", &Kind::WithTracks},
      {"places", &Kind::WithPlaces},
      {"line_offsets", &Kind::WithLineOffsets}};
  for (const std::string& name : c.Names("with")) (query.*columns.at(name))();
}

void AddAnchors(const Command& c, auto& builder) {
  if (c.IsEach("anchor")) {
    builder.ForEach(c.List<EntityId>("anchor"));
  } else if (c.Has("anchor")) {
    builder.For(c.One<EntityId>("anchor"));
  }
}

// All but the anchors, which some kinds take when they are made.
template <typename Kind>
Kind WithOptions(const Command& c, const Regions& regions, Kind query) {
  if (c.Has("where")) query.Where(regions.Get(c.Text("where")));
  if (c.Has("limit")) query.Limit(c.One<uint32_t>("limit"));
  if (c.Has("count_only")) query.CountOnly();
  if (c.Has("at_version")) query.AtVersion(c.One<uint64_t>("at_version"));
  if (c.Has("at_frame")) query.AtFrame(c.One<uint64_t>("at_frame"));
  if (c.Has("at_time")) query.AtTime(c.One("at_time"));
  if (c.Has("ahead")) query.Ahead(c.One("ahead"));
  AddColumns(c, query);
  return query;
}

Query Masked(const Command& c, auto query) {
  if (c.Has("obstacle_mask")) query.Obstacles(c.Number<uint64_t>("obstacle_mask"));
  return query;
}

Query Placed(const Command& c, auto query) {
  if (c.Text("placement") == "anchored") query.Anchored();
  if (c.Text("placement") == "turned") query.Turned();
  AddAnchors(c, query);
  return Masked(c, query);
}

Query MakeSelect(const Command& c) {
  Query query;
  if (c.Text("order") == "id") query.OrderById();
  if (c.Text("order") == "distance") query.OrderByDistance();
  if (c.Has("include_anchor")) query.IncludeAnchor();
  if (c.Has("conservative")) query.Conservative();
  if (c.Has("from")) query.From(c.Points("from"));
  if (c.Has("within")) query.Within(c.Number("within"));
  AddAnchors(c, query);
  return query;
}

Query MakeCast(const Command& c) {
  Cast cast(c.Points("from"), c.Points("to"));
  if (c.Has("radius")) cast.Radius(c.Number("radius"));
  if (c.Has("body")) cast.Body(c.Text("body"), c.Orientation());
  return Placed(c, cast);
}

Query MakeFit(const Command& c, const Regions& regions) {
  if (c.Has("shape")) return Placed(c, Fit(regions.GetShape(c.Text("shape"))));
  return Placed(c, Fit(c.Text("body"), c.Points("position"), c.Orientation()));
}

Query MakeLineOfSight(const Command& c) {
  LineOfSight line(c.Ids("anchor"), c.Ids("other_id"));
  if (c.Has("eye_height")) line.Eye(c.Number("eye_height"));
  if (c.Has("target_height")) line.Target(c.Number("target_height"));
  return Masked(c, line);
}

Query MakeGround(const Command& c) {
  Ground ground(c.Points("position"));
  if (c.Has("step")) ground.Step(c.Number("step"));
  return Placed(c, ground);
}

Query MakeProject(const Command& c) {
  Project project(c.Text("track"), c.List("points"));
  if (c.Has("follow")) project.Follow();
  if (c.Has("along")) project.FollowFrom(c.List("along"));
  return project;
}

Query MakeLocate(const Command& c) {
  return c.WithPlaces([&](const TrackPlaces& places) {
    const bool one = places.alongs.size() + places.distances.size() == 1;
    return one ? Locate(c.Text("track"), c.Place()) : Locate(c.Text("track"), places);
  });
}

Query MakeNeighbors(const Command& c) {
  Neighbors neighbors(c.Ids("anchor"));
  if (c.Has("behind")) neighbors.Behind();
  if (c.Has("within")) neighbors.Within(c.Number("within"));
  if (c.Has("whole_family")) neighbors.WholeFamily();
  return neighbors;
}

Query MakeOvertake(const Command& c) {
  Overtake overtake(c.Ids("anchor"));
  if (c.Has("within")) overtake.Within(c.Number("within"));
  if (c.Has("clearance")) overtake.Clearance(c.Number("clearance"));
  if (c.Has("lead")) overtake.Lead(c.Number("lead"));
  return overtake;
}

Query MakeSteer(const Command& c) {
  Steer steer = c.Has("lead")
                    ? Steer(c.Ids("anchor"), c.Number("lead"))
                    : Steer::ByDistance(c.Ids("anchor"), c.Number<TrackDistance>("lead_distance"));
  if (c.Has("cross")) steer.Cross(c.Number("cross"));
  if (c.Has("track")) steer.Toward(c.Text("track"));
  return steer;
}

Query MakeKind(const std::string& kind, const Command& c, const Regions& regions) {
  if (kind == "select") return MakeSelect(c);
  if (kind == "cast") return MakeCast(c);
  if (kind == "line_of_sight") return MakeLineOfSight(c);
  if (kind == "course") {
    return Masked(c, Course(c.Ids("anchor"), c.Points("velocity"), c.Number("seconds")));
  }
  if (kind == "obstacle_contacts") return Masked(c, ObstacleContacts(c.Ids("anchor")));
  if (kind == "ground") return MakeGround(c);
  if (kind == "fit") return MakeFit(c, regions);
  if (kind == "touch") return Touch(c.Ids("anchor"), c.Ids("other_id"));
  if (kind == "project") return MakeProject(c);
  if (kind == "locate") return MakeLocate(c);
  if (kind == "standings") return Standings(c.Text("track"));
  if (kind == "gap") return Gap(c.Ids("anchor"), c.Ids("other_id"));
  if (kind == "neighbors") return MakeNeighbors(c);
  if (kind == "overtake") return MakeOvertake(c);
  if (kind == "steer") return MakeSteer(c);
  throw std::invalid_argument(kind);
}

}  // namespace

Query MakeQuery(const Command& command, const Regions& regions) {
  const std::string& kind = command.words().at(1);
  if (kind == "pairs") return MakePairs(command, regions);
  return WithOptions(command, regions, MakeKind(kind, command, regions));
}

Pairs MakePairs(const Command& command, const Regions& regions) {
  Pairs pairs;
  const auto masks = command.List<uint64_t>("layers");
  for (size_t i = 0; i < masks.size(); i += 2) pairs.Layer(masks[i], masks.at(i + 1));
  if (command.Has("seconds")) pairs.Within(command.One("seconds"));
  if (command.Has("skip_same_group")) pairs.SkipSameGroup();
  return WithOptions(command, regions, pairs);
}

Fields MakeFields(const Command& command) {
  Fields fields;
  AddColumns(command, fields);
  return fields;
}

WatchSpec MakeWatchSpec(const Command& command, const Regions& regions) {
  WatchSpec spec(regions.Get(command.Text("where")));
  AddAnchors(command, spec);
  if (command.Has("include_anchor")) spec.IncludeAnchor();
  if (command.Has("margin")) spec.LeaveMargin(command.Number("margin"));
  if (command.Has("stay_while")) spec.StayWhile(regions.Get(command.Text("stay_while")));
  if (command.Has("cap")) spec.Cap(command.Number<uint32_t>("cap"));
  if (command.Has("budget")) spec.Budget(command.Number<uint32_t>("budget"));
  if (command.Has("band_limits")) spec.Bands(command.List("band_limits"));
  if (command.Has("from")) spec.From(command.Points("from"));
  if (command.Has("always")) spec.Always(command.IdLists("always", "always_count"));
  return spec;
}

}  // namespace ambit::scenarios
