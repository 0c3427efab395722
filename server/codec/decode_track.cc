#include "server/codec/decode_track.h"

#include "server/codec/columns.h"

namespace ambit::server {
namespace {

core::Places DecodePlaces(const v1::Places& places) {
  return {.distances = ToVector(places.distances()),
          .crosses = ToVector(places.crosses()),
          .alongs = ToVector(places.alongs()),
          .offsets = ToVector(places.offsets())};
}

}  // namespace

core::TrackDefinition DecodeTrack(const v1::Track& track) {
  return {.name = track.name(),
          .points = ToVector(track.points()),
          .bezier = ToVector(track.bezier()),
          .left = ToVector(track.left()),
          .right = ToVector(track.right()),
          .open = track.open(),
          .spacing = track.spacing(),
          .racing_line = ToVector(track.racing_line()),
          .parent = track.parent(),
          .parent_alongs = ToVector(track.parent_alongs())};
}

core::Placings DecodePlacings(const v1::Placings& placings) {
  return {.track = placings.track(),
          .ids = ToVector(placings.ids()),
          .places = DecodePlaces(placings.places()),
          .laps = ToVector(placings.laps())};
}

core::Race DecodeRace(const v1::Query& query) {
  switch (query.race_case()) {
    case v1::Query::kProject:
      return core::Project{.track = query.project().track(),
                           .points = ToVector(query.project().points()),
                           .follow = query.project().follow(),
                           .from_alongs = ToVector(query.project().from_alongs())};
    case v1::Query::kLocate:
      return core::Locate{.track = query.locate().track(),
                          .places = DecodePlaces(query.locate().places())};
    case v1::Query::kStandings:
      return core::Standings{query.standings().track()};
    case v1::Query::kGap:
      return core::Gap{ToVector(query.gap().others())};
    case v1::Query::kNeighbors:
      return core::Neighbors{.behind = query.neighbors().behind(),
                             .max_gap = ToVector(query.neighbors().max_gap()),
                             .whole_family = query.neighbors().whole_family()};
    case v1::Query::kOvertake:
      return core::Overtake{.max_gap = ToVector(query.overtake().max_gap()),
                            .clearance = ToVector(query.overtake().clearance()),
                            .lead = ToVector(query.overtake().lead())};
    case v1::Query::kSteer:
      return core::Steer{.ahead = ToVector(query.steer().ahead()),
                         .ahead_distances = ToVector(query.steer().ahead_distances()),
                         .cross = ToVector(query.steer().cross()),
                         .track = query.steer().track()};
    case v1::Query::RACE_NOT_SET:
      break;
  }
  return std::monostate();
}

}  // namespace ambit::server
