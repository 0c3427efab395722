// Questions about tracks and vehicles, in the units of track.h. Each takes the options of
// QueryOptions, where Where() filters the vehicles that count. Where one takes `vehicles`, that is
// one id, or an id for each question.
//
// A query that names an unknown track fails alone, with kNotFound, and a question about an entity
// that is on no track with kFailedPrecondition. They may rewind to a tick, but not to between two,
// and may not look ahead.
#pragma once

#include <span>
#include <string>

#include "ambit/parameter.h"
#include "ambit/query.h"
#include "ambit/track.h"

namespace ambit {

// Where on the track are these points, given as x, y, x, y...? One question, with an
// Answer::place() for each point. The nearest stretch wins, and the place is within the first lap.
// It takes no anchor and no region, and of the columns only WithLineOffsets().
class Project : public QueryOptions<Project> {
 public:
  Project(std::string track, std::span<const double> points);

  // Reads the points as one vehicle's path, which starts within half a lap of distance 0.
  Project& Follow();
  // Or follows each point from a place of its own: an `along` for each, laps included.
  Project& FollowFrom(std::span<const double> alongs);
};

// Where in the world are these places? One question, with an Answer::ground_point() for each. It
// takes no anchor, region or column.
class Locate : public QueryOptions<Locate> {
 public:
  Locate(std::string track, const TrackPlace& place);
  Locate(std::string track, const TrackPlaces& places);
};

// The race order. One question, whose rows are the vehicles on the track's family: the greatest
// `along` first, ties by id.
//
//   Standings("monza").Where(AnyTag(kRacing)).WithPlaces()
class Standings : public QueryOptions<Standings> {
 public:
  explicit Standings(std::string track);
};

// How far is the other ahead of the vehicle, by the shorter way and ignoring laps? The answer is
// the other, with `gaps` and `gap_distances` that are negative if it is behind. Exactly half a lap
// is behind. A question fails alone unless both are on one family.
class Gap : public QueryOptions<Gap> {
 public:
  Gap(IdParameter vehicles, IdParameter others);
};

// Who is ahead of the vehicle on its track, ignoring laps? Nearest first, for up to a lap, with
// `gaps` and `gap_distances`. Of vehicles that are level, the lower id is ahead. Those in another
// phase are left out.
//
//   Neighbors(riders).Behind().Within(50).Limit(1)
class Neighbors : public QueryOptions<Neighbors> {
 public:
  explicit Neighbors(IdParameter vehicles);

  // Looks back instead. The gaps are then negative.
  Neighbors& Behind();
  // The farthest to look, in world units.
  Neighbors& Within(Parameter<double> gap);
  Neighbors& WholeFamily();
};

// Everything that a vehicle needs to pass the one ahead. Read it with Answer::passing(). It counts
// whatever is on the surface of the vehicle's track, and takes a body as that is turned.
//
//   Overtake(riders).Within(40).Clearance(2).Lead(10)
class Overtake : public QueryOptions<Overtake> {
 public:
  explicit Overtake(IdParameter vehicles);

  // The farthest to look, in world units.
  Overtake& Within(Parameter<double> gap);
  // A third vehicle is in the way if it is this near either of the two, nose to tail.
  Overtake& Clearance(Parameter<double> clearance);
  // Puts the steering points this far past the vehicle ahead.
  Overtake& Lead(Parameter<double> lead);
};

// Which point should the vehicle steer at? The answer is the vehicle, with an
// Answer::ground_point() on the racing line. It takes no region.
//
//   Steer(riders, 25).Cross(Each(lanes))
class Steer : public QueryOptions<Steer> {
 public:
  // Looks this far ahead, in world units.
  Steer(IdParameter vehicles, Parameter<double> ahead);
  // The same, in steps of `distance`.
  static Steer ByDistance(IdParameter vehicles, Parameter<TrackDistance> ahead);

  // Aims there across the track, rather than at the racing line.
  Steer& Cross(Parameter<double> cross);
  // Steers for this track or branch of the vehicle's family, such as the pit lane.
  Steer& Toward(std::string track);

 private:
  Steer() = default;
};

}  // namespace ambit
