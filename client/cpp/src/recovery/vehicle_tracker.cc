#include "client/cpp/src/recovery/vehicle_tracker.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cpp/src/columns.h"

namespace ambit::internal {
namespace {

// The most that the server takes in one Trail, and so the least that a vehicle may keep.
constexpr size_t kPointsPerTrail = 64;
// Shared by the vehicles. A lap needs about five.
constexpr size_t kAllTrailPoints = size_t{1} << 18;

void AddPlacing(EntityId id, const Writes::PlacingForm& form, double forward, double across,
                Writes& out) {
  out.placings.ids.push_back(id);
  out.placings.forms.push_back(out.FormOf(form.track, form.kind));
  out.placings.forward.push_back(forward);
  out.placings.across.push_back(across);
}

}  // namespace

void VehicleTracker::Course::RestartTrail() {
  trail.clear();
  stride = 1;
  skipped = 0;
}

VehicleTracker::VehicleTracker(const core::Space& space, const RecoveryCopy& state, Lookup lookup,
                               LeftOut& left_out)
    : space_(space), lookup_(std::move(lookup)), left_out_(left_out), tracks_(space.mirrored()) {
  const Writes start = state.TracksAndVehicles();
  for (const core::TrackDefinition& track : start.tracks) {
    if (!tracks_.Define({&track, 1}).ok()) foreign_parents_[track.name] = track.parent;
  }
  Apply(0, start);
  Forget([](uint64_t /*sequence*/) { return true; });
}

void VehicleTracker::DefineTracks(uint64_t sequence,
                                  std::vector<core::TrackDefinition>& definitions) {
  if (definitions.empty()) return;
  const core::TrackSet old = tracks_;
  // Together first, since a parent and its branch may fit only each other's new definitions.
  if (!tracks_.Define(definitions).ok()) {
    tracks_ = old;
    std::erase_if(definitions, [this](const core::TrackDefinition& track) {
      if (!track.parent.empty() && tracks_.Find(track.parent) == core::kNoTrackId &&
          tracks_.Find(track.name) == core::kNoTrackId && !removed_.contains(track.parent)) {
        foreign_parents_[track.name] = track.parent;
        return false;
      }
      core::TrackSet with = tracks_;
      const absl::Status status = with.Define({&track, 1});
      if (status.ok()) {
        tracks_ = std::move(with);
        return false;
      }
      left_out_.Add(absl::StrCat("tracks: ", core::QuotedName(track.name), " was not defined: ",
                                 absl::StripPrefix(status.message(), "tracks[0].")));
      return true;
    });
  }
  for (const core::TrackDefinition& track : definitions) {
    removed_.erase(track.name);
    Rescale(sequence, old, track.name);
  }
}

// Each vehicle keeps its centre and its count of laps, whatever a lap now measures.
void VehicleTracker::Rescale(uint64_t sequence, const core::TrackSet& old,
                             const std::string& name) {
  const core::TrackId track = old.Find(name);
  if (track == core::kNoTrackId) return;
  const double scale = tracks_[track].lap_length() / old[track].lap_length();
  for (auto& [id, courses] : vehicles_) {
    for (Course& course : courses) {
      if (!course.at || course.lost) continue;
      if (course.at->track != track && old.family(course.at->track) != track) continue;
      course.center = course.at->place.point;
      course.at->place.along *= scale;
      course.lost.emplace();
      course.jumped = sequence;
      written_.push_back(id);
    }
  }
}

void VehicleTracker::Apply(uint64_t sequence, const Writes& writes) {
  if (vehicles_.empty() && writes.placings.ids.empty() && writes.trails.empty()) return;
  for (const EntityId id : writes.removes) vehicles_.erase(id);
  for (const EntityId id : writes.upserts.ids) vehicles_.erase(id);
  const Writes::Placings& placings = writes.placings;
  for (size_t i = 0; i < placings.ids.size(); ++i) {
    const auto& [track, kind] = writes.placing_forms[placings.forms[i]];
    Place(placings.ids[i], {track, kind, placings.forward[i], placings.across[i], sequence});
  }
  const auto for_courses_of = [this](EntityId id, const auto& visit) {
    const auto vehicle = vehicles_.find(id);
    if (vehicle == vehicles_.end()) return false;
    for (Course& course : vehicle->second) visit(course);
    return true;
  };
  for (const core::Trail& trail : writes.trails) {
    vehicles_.try_emplace(trail.id, 1);
    for_courses_of(trail.id, [&](Course& course) {
      for (size_t i = 0; i < trail.points.size(); i += 2) {
        course.center = core::GroundPoint{trail.points[i], trail.points[i + 1]};
        Advance(sequence, course);
      }
    });
  }
  const Writes::Moves& moves = writes.moves;
  for (size_t i = 0; i < moves.ids.size(); ++i) {
    const auto on_axis = [&, first = i * space_.dimensions](int axis) -> double {
      return moves.positions.empty() ? moves.positions_f32[first + axis]
                                     : moves.positions[first + axis];
    };
    const auto move = [&](Course& course) {
      course.center = core::GroundPoint{on_axis(space_.ground[0]), on_axis(space_.ground[1])};
    };
    if (for_courses_of(moves.ids[i], move)) written_.push_back(moves.ids[i]);
  }
  absl::flat_hash_set<EntityId> placed;
  if (!writes.teleports.empty()) placed.insert(placings.ids.begin(), placings.ids.end());
  for (const EntityId id : writes.teleports) {
    const auto lose = [&](Course& course) {
      if (!course.at || course.lost) return;
      const core::GroundPoint point = course.at->place.point;
      const bool just_placed = course.place && placed.contains(id);
      if (just_placed && course.center.value_or(point) == point) return;
      course.center = course.center.value_or(point);
      course.lost = core::LostVehicle{.may_switch = true};
      course.jumped = sequence;
    };
    if (for_courses_of(id, lose)) written_.push_back(id);
  }
  for (const EntityId id : written_) {
    for_courses_of(id, [&](Course& course) { Advance(sequence, course); });
  }
  written_.clear();
}

void VehicleTracker::Place(EntityId id, const Placing& placing) {
  if (lookup_(id).removed) return;
  if (removed_.contains(placing.track)) return left_out_.AddUnknown("track", placing.track, id);
  Courses& courses = vehicles_.try_emplace(id, 1).first->second;
  written_.push_back(id);
  const core::TrackId track = tracks_.Find(placing.track);
  if (track == core::kNoTrackId && !placing.track.empty()) {
    return PlaceOnForeignTrack(id, placing, courses);
  }
  if (!placing.has_place()) {
    for (Course& course : courses) Search(id, placing, course);
    return;
  }
  const core::TrackPlace place =
      placing.kind == Kind::kAlong
          ? tracks_[track].AtAlong(placing.forward, placing.across)
          : tracks_[track].AtDistance(static_cast<int32_t>(placing.forward), placing.across);
  if (!(std::max(std::abs(place.point.x), std::abs(place.point.y)) <= core::kMaxMagnitude)) {
    return left_out_.Add(
        absl::StrCat("places: would put a centre above 1e15 in magnitude (id ", id, ")"));
  }
  courses.resize(1);
  courses[0] = {.track = placing.track,
                .at = core::FamilyPlace{track, core::WithFamilySurface(tracks_, {track, place})},
                .place = placing,
                .jumped = placing.sequence};
}

void VehicleTracker::PlaceOnForeignTrack(EntityId id, const Placing& placing, Courses& courses) {
  const auto same = std::ranges::find(courses, placing.track, &Course::track);
  // The server has confirmed the state's tracks.
  if (same == courses.begin() || placing.sequence == 0) {
    courses.resize(1);
  } else if (same != courses.end()) {
    std::rotate(same, same + 1, courses.end());
  } else {
    if (courses.size() > ForeignNames::kMostPerEntity) courses.erase(courses.begin() + 1);
    courses.push_back(courses.front());
    courses.back().needs = placing.track;
  }
  Course& course = courses.back();
  if (!course.needs.empty()) foreign_names_.Add(placing.track, id);
  if (!placing.has_place()) return Search(id, placing, course);
  course = {.needs = course.needs, .track = placing.track, .place = placing};
}

// A placing with no place, or the taking of a vehicle off its track.
void VehicleTracker::Search(EntityId id, const Placing& placing, Course& course) const {
  const core::TrackId track = tracks_.Find(placing.track);
  const RecoveryCopy::Fields entity = lookup_(id);
  if (!course.center && course.at) course.center = course.at->place.point;
  if (!course.center && !course.place && !entity.center.empty()) {
    course.center =
        core::GroundPoint{entity.center[space_.ground[0]], entity.center[space_.ground[1]]};
  }
  const bool has_lap = placing.kind == Kind::kInLap;
  const std::string old_track = std::exchange(course.track, placing.track);
  course.jumped = placing.sequence;

  const bool knows_laps = has_lap || course.at || (entity.whole && old_track != placing.track);
  if (track != core::kNoTrackId && course.center && knows_laps) {
    const bool related = course.at && tracks_.family(course.at->track) == tracks_.family(track);
    course.at = core::FamilyPlace{track, {.along = related ? course.at->place.along : 0}};
    course.lost.emplace();
    if (has_lap) course.lost->lap = static_cast<int32_t>(placing.forward);
    course.searches.clear();
    return;
  }
  if (course.at) {
    course.place = PlacingAt(*course.at, placing.sequence);
    // Its track may be about to go.
    course.displaced = placing.track.empty() && !entity.heights.empty();
    if (course.displaced) course.place.reset();
    course.at.reset();
    course.lost.reset();
  } else if (!has_lap && !old_track.empty() && old_track == placing.track) {
    // It stays within half a lap of where its trail has brought it.
    if (course.searches.empty() && course.trail.empty()) course.searches = {placing};
    return;
  }
  // Being taken off a track ends a count of laps, so that placing is kept.
  std::erase_if(course.searches, [&](const Placing& earlier) {
    return placing.track.empty() || !earlier.track.empty();
  });
  course.searches.push_back(placing);
  course.RestartTrail();
}

// Brings a vehicle's place up to its centre.
void VehicleTracker::Advance(uint64_t sequence, Course& course) const {
  course.written = sequence;
  if (!course.center) return;
  const core::GroundPoint point = *course.center;
  AddToTrail({point, sequence}, course);
  if (!course.at) return;
  if (course.lost) {
    course.at = core::FindLost(tracks_, *course.at, *course.lost, point);
    course.lost.reset();
  } else if (point != course.at->place.point) {
    course.at = core::DriveTo(tracks_, *course.at, point);
  }
  course.place.reset();
}

// A full trail loses every other point, and from then on takes half as many.
void VehicleTracker::AddToTrail(TrailPoint point, Course& course) const {
  std::vector<TrailPoint>& trail = course.trail;
  if (!trail.empty() && trail.back().point == point.point) return;
  if (course.at && course.stride > 1) return;
  if (++course.skipped < course.stride) return;
  course.skipped = 0;
  const size_t share = course.at ? 0 : kAllTrailPoints / vehicles_.size();
  if (trail.size() >= std::max(kPointsPerTrail, share)) {
    for (size_t i = 2; i < trail.size(); i += 2) trail[i / 2] = trail[i];
    trail.resize((trail.size() + 1) / 2);
    course.stride *= 2;
  }
  trail.push_back(point);
}

VehicleTracker::Placing VehicleTracker::PlacingAt(const core::FamilyPlace& at,
                                                  uint64_t sequence) const {
  return {tracks_[at.track].name(), Kind::kAlong, at.place.along, at.place.offset, sequence};
}

void VehicleTracker::RemoveTracks(std::vector<std::string>& names) {
  // A branch that has to stay keeps its parent, so this goes on until nothing more is found.
  for (size_t i = 0; i < names.size();) {
    const std::string user = UserOf(names[i++], names);
    if (user.empty()) continue;
    left_out_.Add(absl::StrCat("remove_tracks: the track ", core::QuotedName(names[i - 1]),
                               " still has ", user));
    names.erase(names.begin() + (std::exchange(i, 0) - 1));
  }
  tracks_.Remove(names);
  for (const std::string& name : names) {
    removed_.insert(name);
    foreign_parents_.erase(name);
  }
}

// A vehicle or a branch that the track would still have, in words. Empty if there is none.
std::string VehicleTracker::UserOf(const std::string& name,
                                   const std::vector<std::string>& going) const {
  for (const auto& [id, courses] : vehicles_) {
    for (const Course& course : courses) {
      if (name != (course.at ? tracks_[course.at->track].name() : course.track)) continue;
      return absl::StrCat("a vehicle (id ", id, ")");
    }
  }
  for (const core::TrackId branch : tracks_.branches(tracks_.Find(name))) {
    const std::string& branch_name = tracks_[branch].name();
    if (std::ranges::count(going, branch_name) > 0) continue;
    return "the branch " + core::QuotedName(branch_name);
  }
  return "";
}

void VehicleTracker::Forget(absl::FunctionRef<bool(uint64_t)> seen) {
  const auto is_seen = [&](const auto& step) { return seen(step.sequence); };
  for (auto& [id, courses] : vehicles_) {
    for (Course& course : courses) {
      if (course.place && is_seen(*course.place)) course.place.reset();
      std::erase_if(course.searches, is_seen);
      std::erase_if(course.trail, is_seen);
      if (seen(course.written)) course.written = 0;
      if (seen(course.jumped)) course.jumped = 0;
    }
  }
}

VehicleTracker::Net VehicleTracker::NetEffect(Names defined, LeftOut& left_out) const {
  for (const auto& [branch, parent] : foreign_parents_) {
    if (defined.contains(parent)) defined.insert(branch);
  }
  Net net{.needs_others = foreign_names_.ReportUnknown("track", defined, left_out)};
  for (const auto& [id, courses] : vehicles_) {
    const auto course = std::find_if(courses.rbegin(), courses.rend(), [&](const Course& each) {
      return each.needs.empty() || defined.contains(each.needs);
    });
    if (course->written != 0) Write(id, *course, net);
  }
  return net;
}

void VehicleTracker::Write(EntityId id, const Course& course, Net& net) const {
  const RecoveryCopy::Fields entity = lookup_(id);
  net.needs_others |= !entity.whole;
  std::optional<Placing> place = course.place;
  std::vector<TrailPoint> trail = course.trail;
  if (!trail.empty() && trail.back().point == course.center) trail.pop_back();
  // A whole trail is sent if there is one, since it adds to what others have done meanwhile.
  if (course.at && course.center && (course.jumped != 0 || course.stride > 1)) {
    place = PlacingAt(*course.at, 0);
    // Driving to its centre keeps a teleport from losing its stretch.
    trail = {{*course.center}};
  }
  if (place) AddPlacing(id, {place->track, place->kind}, place->forward, place->across, net.places);
  for (const Placing& search : course.searches) {
    AddPlacing(id, {search.track, search.kind}, search.forward, 0, net.rest);
  }
  for (size_t i = 0; i < trail.size(); ++i) {
    if (i % kPointsPerTrail == 0) net.rest.trails.push_back({.id = id});
    std::vector<double>& points = net.rest.trails.back().points;
    points.insert(points.end(), {trail[i].point.x, trail[i].point.y});
  }
  if ((!place && !course.displaced) || !course.center || entity.heights.empty()) return;
  Writes::Moves& moves = net.moves.moves;
  const size_t first = moves.positions.size();
  moves.ids.push_back(id);
  Append(entity.heights, moves.positions);
  moves.positions[first + space_.ground[0]] = course.center->x;
  moves.positions[first + space_.ground[1]] = course.center->y;
}

}  // namespace ambit::internal
