#include "ambit/race.h"

#include <utility>
#include <variant>

#include "client/cpp/src/tick/track_checks.h"

namespace ambit {

using internal::NeighborsSpec;
using internal::OvertakeSpec;
using internal::ProjectSpec;
using internal::SteerSpec;

Project::Project(std::string track, std::span<const double> points) {
  spec_.race = ProjectSpec{std::move(track), {points.begin(), points.end()}};
}

Project& Project::Follow() { return Set(std::get<ProjectSpec>(spec_.race).follow, true); }

Project& Project::FollowFrom(std::span<const double> alongs) {
  return Set(std::get<ProjectSpec>(spec_.race).from_alongs,
             std::vector<double>(alongs.begin(), alongs.end()));
}

Locate::Locate(std::string track, const TrackPlace& place)
    : Locate(std::move(track), internal::ViewOf(place)) {}

Locate::Locate(std::string track, const TrackPlaces& places) {
  spec_.race = internal::LocateSpec{.track = std::move(track),
                                    .in_world_units = places.in_world_units,
                                    .distances = {places.distances.begin(), places.distances.end()},
                                    .alongs = {places.alongs.begin(), places.alongs.end()},
                                    .across = {places.across.begin(), places.across.end()}};
}

Standings::Standings(std::string track) { spec_.race = internal::StandingsSpec{std::move(track)}; }

Gap::Gap(IdParameter vehicles, IdParameter others) {
  spec_.anchors = std::move(vehicles);
  spec_.race = internal::GapSpec{std::move(others)};
}

Neighbors::Neighbors(IdParameter vehicles) {
  spec_.anchors = std::move(vehicles);
  spec_.race = NeighborsSpec();
}

Neighbors& Neighbors::Behind() { return Set(std::get<NeighborsSpec>(spec_.race).behind, true); }

Neighbors& Neighbors::Within(Parameter<double> gap) {
  return Set(std::get<NeighborsSpec>(spec_.race).max_gap, std::move(gap));
}

Neighbors& Neighbors::WholeFamily() {
  return Set(std::get<NeighborsSpec>(spec_.race).whole_family, true);
}

Overtake::Overtake(IdParameter vehicles) {
  spec_.anchors = std::move(vehicles);
  spec_.race = OvertakeSpec();
}

Overtake& Overtake::Within(Parameter<double> gap) {
  return Set(std::get<OvertakeSpec>(spec_.race).max_gap, std::move(gap));
}

Overtake& Overtake::Clearance(Parameter<double> clearance) {
  return Set(std::get<OvertakeSpec>(spec_.race).clearance, std::move(clearance));
}

Overtake& Overtake::Lead(Parameter<double> lead) {
  return Set(std::get<OvertakeSpec>(spec_.race).lead, std::move(lead));
}

Steer::Steer(IdParameter vehicles, SteerSpec steer) {
  spec_.anchors = std::move(vehicles);
  spec_.race = std::move(steer);
}

Steer::Steer(IdParameter vehicles, Parameter<double> ahead)
    : Steer(std::move(vehicles), SteerSpec{.ahead = std::move(ahead)}) {}

Steer Steer::ByDistance(IdParameter vehicles, Parameter<TrackDistance> ahead) {
  return Steer(std::move(vehicles), SteerSpec{.ahead_distances = std::move(ahead)});
}

Steer& Steer::Cross(Parameter<double> cross) {
  return Set(std::get<SteerSpec>(spec_.race).cross, std::move(cross));
}

Steer& Steer::Toward(std::string track) {
  return Set(std::get<SteerSpec>(spec_.race).track, std::move(track));
}

}  // namespace ambit
