// Builds the questions of collision.h and race.h.
#include "client/cpp/src/query/question.h"

#include <utility>

#include "ambit/collision.h"
#include "ambit/race.h"

namespace ambit {
namespace {

using internal::QuerySpec;
namespace schema = core::schema;

// The query's question, to be changed. The first call makes it.
template <typename Kind>
Kind& Edit(QuerySpec& spec) {
  auto& question = spec.question;
  if (question.use_count() != 1) {
    question = internal::ShareInSpare(question ? *question : internal::Question());
  }
  if constexpr (std::is_constructible_v<core::Collision, Kind>) {
    return core::CaseOf<Kind>(question->collision).Make();
  } else {
    return core::CaseOf<Kind>(question->race).Make();
  }
}

// Gives the query's question a column or a name.
template <typename Kind, typename Member, typename Value>
void Give(QuerySpec& spec, const core::Field& field, Member Kind::* member, Value value) {
  Member& place = Edit<Kind>(spec).*member;
  spec.question->given.Set(field, place, std::move(value));
}

}  // namespace

Cast::Cast(PointParameter from, PointParameter to) {
  Give(spec_, schema::Cast::kFrom, &core::Cast::from, std::move(from));
  Give(spec_, schema::Cast::kTo, &core::Cast::to, std::move(to));
}

Cast& Cast::Radius(Parameter<double> radius) {
  Give(spec_, schema::Cast::kRadius, &core::Cast::radius, std::move(radius));
  return *this;
}

Cast& Cast::Body(std::string name, OrientationParameter orientation) {
  Give(spec_, schema::Cast::kBody, &core::Cast::body, std::move(name));
  Give(spec_, schema::Cast::kOrientation, &core::Cast::orientation, std::move(orientation));
  return *this;
}

Cast& Cast::Anchored() {
  return Set(Edit<core::Cast>(spec_).placement, core::Placement::kAnchored);
}
Cast& Cast::Turned() { return Set(Edit<core::Cast>(spec_).placement, core::Placement::kTurned); }

LineOfSight::LineOfSight(IdParameter viewers, IdParameter targets) {
  spec_.anchors = std::move(viewers);
  Give(spec_, schema::LineOfSight::kTargets, &core::LineOfSight::targets, std::move(targets));
}

LineOfSight& LineOfSight::Eye(Parameter<double> height) {
  Give(spec_, schema::LineOfSight::kEyeHeight, &core::LineOfSight::eye_height, std::move(height));
  return *this;
}

LineOfSight& LineOfSight::Target(Parameter<double> height) {
  Give(spec_, schema::LineOfSight::kTargetHeight, &core::LineOfSight::target_height,
       std::move(height));
  return *this;
}

Course::Course(IdParameter movers, PointParameter velocities, Parameter<double> seconds) {
  spec_.anchors = std::move(movers);
  Give(spec_, schema::Course::kVelocity, &core::Course::velocity, std::move(velocities));
  Give(spec_, schema::Course::kSeconds, &core::Course::seconds, std::move(seconds));
}

Fit::Fit(Shape shape) {
  Edit<core::Fit>(spec_);
  spec_.question->shape = std::move(shape);
}

Fit::Fit(std::string body, PointParameter position, OrientationParameter orientation) {
  Give(spec_, schema::Fit::kBody, &core::Fit::body, std::move(body));
  Give(spec_, schema::Fit::kPosition, &core::Fit::position, std::move(position));
  Give(spec_, schema::Fit::kOrientation, &core::Fit::orientation, std::move(orientation));
}

Fit& Fit::Anchored() { return Set(Edit<core::Fit>(spec_).placement, core::Placement::kAnchored); }
Fit& Fit::Turned() { return Set(Edit<core::Fit>(spec_).placement, core::Placement::kTurned); }

ObstacleContacts::ObstacleContacts(IdParameter entities) {
  spec_.anchors = std::move(entities);
  Edit<core::ObstacleContacts>(spec_);
}

Ground::Ground(PointParameter point) {
  Give(spec_, schema::Ground::kPoint, &core::Ground::point, std::move(point));
}

Ground& Ground::Step(Parameter<double> step) {
  Give(spec_, schema::Ground::kStep, &core::Ground::step, std::move(step));
  return *this;
}

Ground& Ground::Anchored() {
  return Set(Edit<core::Ground>(spec_).placement, core::Placement::kAnchored);
}
Ground& Ground::Turned() {
  return Set(Edit<core::Ground>(spec_).placement, core::Placement::kTurned);
}

Touch::Touch(IdParameter firsts, IdParameter seconds) {
  spec_.anchors = std::move(firsts);
  Give(spec_, schema::Touch::kOthers, &core::Touch::others, std::move(seconds));
}

Pairs::Pairs() { Edit<core::Pairs>(spec_); }

Pairs& Pairs::Layer(uint64_t tags, uint64_t other_tags) {
  Edit<core::Pairs>(spec_).layers.push_back({tags, other_tags});
  return *this;
}

Pairs& Pairs::Within(double seconds) { return Set(Edit<core::Pairs>(spec_).seconds, seconds); }

Pairs& Pairs::SkipSameGroup() { return Set(Edit<core::Pairs>(spec_).skip_same_group, true); }

Pairs& Pairs::Standing(uint64_t key, bool restart) {
  Edit<core::Pairs>(spec_).standing = key;
  return Set(Edit<core::Pairs>(spec_).restart, restart);
}

Project::Project(std::string track, std::span<const double> points) {
  Give(spec_, schema::Project::kTrack, &core::Project::track, std::move(track));
  Edit<core::Project>(spec_).points.assign(points.begin(), points.end());
}

Project& Project::Follow() { return Set(Edit<core::Project>(spec_).follow, true); }

Project& Project::FollowFrom(std::span<const double> alongs) {
  Edit<core::Project>(spec_).from_alongs.assign(alongs.begin(), alongs.end());
  spec_.question->lacks_alongs = alongs.empty() && !Edit<core::Project>(spec_).points.empty();
  return *this;
}

Locate::Locate(std::string track, const TrackPlace& place)
    : Locate(std::move(track), place.in_world_units
                                   ? AtAlongs({&place.along, 1}, {&place.across, 1})
                                   : AtDistances({&place.distance, 1}, {&place.across, 1})) {}

Locate::Locate(std::string track, const TrackPlaces& places) {
  Give(spec_, schema::Locate::kTrack, &core::Locate::track, std::move(track));
  core::Places& out = Edit<core::Locate>(spec_).places;
  const auto copy = [&places](auto forward, auto& forward_out, std::vector<double>& across_out) {
    forward_out.assign(forward.begin(), forward.end());
    // One value for all is for none, if there are no places.
    if (forward.empty() && places.across.size() == 1) return;
    across_out.assign(places.across.begin(), places.across.end());
  };
  places.in_world_units ? copy(places.alongs, out.alongs, out.offsets)
                        : copy(places.distances, out.distances, out.crosses);
}

Standings::Standings(std::string track) {
  Give(spec_, schema::Standings::kTrack, &core::Standings::track, std::move(track));
}

Gap::Gap(IdParameter vehicles, IdParameter others) {
  spec_.anchors = std::move(vehicles);
  Give(spec_, schema::Gap::kOthers, &core::Gap::others, std::move(others));
}

Neighbors::Neighbors(IdParameter vehicles) {
  spec_.anchors = std::move(vehicles);
  Edit<core::Neighbors>(spec_);
}

Neighbors& Neighbors::Behind() { return Set(Edit<core::Neighbors>(spec_).behind, true); }
Neighbors& Neighbors::WholeFamily() { return Set(Edit<core::Neighbors>(spec_).whole_family, true); }

Neighbors& Neighbors::Within(Parameter<double> gap) {
  Give(spec_, schema::Neighbors::kMaxGap, &core::Neighbors::max_gap, std::move(gap));
  return *this;
}

Overtake::Overtake(IdParameter vehicles) {
  spec_.anchors = std::move(vehicles);
  Edit<core::Overtake>(spec_);
}

Overtake& Overtake::Within(Parameter<double> gap) {
  Give(spec_, schema::Overtake::kMaxGap, &core::Overtake::max_gap, std::move(gap));
  return *this;
}

Overtake& Overtake::Clearance(Parameter<double> clearance) {
  Give(spec_, schema::Overtake::kClearance, &core::Overtake::clearance, std::move(clearance));
  return *this;
}

Overtake& Overtake::Lead(Parameter<double> lead) {
  Give(spec_, schema::Overtake::kLead, &core::Overtake::lead, std::move(lead));
  return *this;
}

Steer::Steer(IdParameter vehicles, Parameter<double> ahead) {
  spec_.anchors = std::move(vehicles);
  Give(spec_, schema::Steer::kAhead, &core::Steer::ahead, std::move(ahead));
}

Steer Steer::ByDistance(IdParameter vehicles, Parameter<TrackDistance> ahead) {
  Steer steer;
  steer.spec_.anchors = std::move(vehicles);
  Give(steer.spec_, schema::Steer::kAheadDistances, &core::Steer::ahead_distances,
       std::move(ahead));
  return steer;
}

Steer& Steer::Cross(Parameter<double> cross) {
  Give(spec_, schema::Steer::kCross, &core::Steer::cross, std::move(cross));
  return *this;
}

Steer& Steer::Toward(std::string track) {
  Give(spec_, schema::Steer::kTrack, &core::Steer::track, std::move(track));
  return *this;
}

}  // namespace ambit
