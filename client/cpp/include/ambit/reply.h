#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "ambit/events.h"
#include "ambit/point.h"
#include "ambit/quaternion.h"
#include "ambit/status.h"
#include "ambit/track.h"

namespace ambit {

namespace internal {
struct Access;
struct AnswersData;
struct ReplyData;
}  // namespace internal

// Names a query within its tick, and finds its answers in the reply.
struct QueryTicket {
  uint32_t index = 0;
};

// The answer to an Overtake.
struct Passing {
  struct Side {
    // From the vehicle's side to the track's edge, or to the next vehicle abreast. Never below 0.
    double free_width = 0;
    GroundPoint steering_point;  // In the middle of that.
  };

  // The left, if they are equal.
  const Side& roomier() const { return right.free_width > left.free_width ? right : left; }

  EntityId ahead = 0;
  double gap = 0;
  TrackDistance gap_distance = 0;
  Side left;
  Side right;
};

// The id in the one row of a LineOfSight or a Fit that failed.
inline constexpr EntityId kUnknownBlocker = UINT64_MAX;

// One question's answer. A column that was not asked for is empty, as `ids` is for a count. The
// spans point into the Reply, and last as long as it or a copy of it does.
struct Answer {
  // Not OK if this question, or its whole query, failed. There are then no rows, except that a
  // LineOfSight or a Fit has a blank one, of kUnknownBlocker, so that it never reads as clear.
  Status status;
  size_t count = 0;
  std::span<const EntityId> ids;
  std::span<const double> positions;  // A point per id.
  std::span<const double> radii;
  std::span<const uint64_t> tags;
  std::span<const double> distances;
  std::span<const double> velocities;  // A point per id.
  std::span<const Quaternion> orientations;
  std::span<const std::string> bodies;  // An empty name is no body.

  std::span<const double> fractions;    // Of a Cast or a LineOfSight.
  std::span<const double> times;        // Of a Course, or of Pairs that look ahead.
  std::span<const EntityId> other_ids;  // Of Pairs.
  std::span<const uint8_t> begun;       // Of a ContactTracker's query: 1 if begun, 0 if ended.

  // Contacts, as they are at the row's fraction or time, between a first party (what is cast, the
  // anchor, or a pair's lower id) and a second. With bodies, it is the deepest.
  std::span<const uint32_t> first_spheres;  // An index into the party's body; 0 if it has none.
  std::span<const uint32_t> second_spheres;
  std::span<const double> contact_points;  // A point per row: the middle of the overlap.
  std::span<const double> normals;         // A unit vector per row, from first to second.
  std::span<const double> depths;

  std::span<const uint64_t> groups;
  std::span<const uint32_t> phases;
  std::span<const double> sights;
  std::span<const double> visible_ranges;

  std::span<const std::string> tracks;  // An empty name is no track.
  // The five columns of WithPlaces() or a Project.
  std::span<const TrackDistance> track_distances;
  std::span<const double> crosses;
  std::span<const double> alongs;
  std::span<const double> offsets;
  std::span<const Surface> surfaces;
  std::span<const double> line_offsets;  // To the right of the racing line, in world units.

  std::span<const double> gaps;  // Of a Gap, Neighbors or Overtake.
  std::span<const TrackDistance> gap_distances;
  std::span<const double> free_widths;      // Of an Overtake: left, then right.
  std::span<const double> steering_points;  // Of an Overtake: x, y to the left, then to the right.
  std::span<const double> ground_points;    // Of a Locate or a Steer: x, y for each row.

  // Whether the question was answered, and nothing is in the way.
  bool clear() const { return status.ok() && count == 0; }

  // A row of the columns above. Each aborts unless the answer has that row of those columns.
  TrackPosition place(size_t row = 0) const;
  GroundPoint ground_point(size_t row = 0) const;
  // Of an Overtake. Empty if no one is ahead, or the question failed.
  std::optional<Passing> passing() const;
};

// The answers to one query, by question: a view into a Reply.
class Answers {
 public:
  // Not OK if the whole query failed.
  const Status& status() const;
  // The number of questions.
  size_t size() const;
  // Aborts unless question < size().
  Answer operator[](size_t question) const;
  // Numbers the reports to a ContactTracker's query; otherwise 0.
  uint64_t report() const;

 private:
  friend struct internal::Access;

  explicit Answers(const internal::AnswersData* data) : data_(data) {}

  const internal::AnswersData* data_;
};

// What a tick that was applied returned. Immutable, and cheap to copy.
class Reply {
 public:
  // Requires a ticket from the tick that this replies to.
  Answers operator[](QueryTicket ticket) const;

  // Counts up from 1 with each tick sent through one World.
  uint64_t sequence() const;
  // The epoch and version of the world that the questions saw.
  uint64_t epoch() const;
  uint64_t version() const;
  // As set on the tick.
  std::optional<uint64_t> frame() const;
  std::optional<double> time() const;

  // Ids that named no entity. These are ordinary races, not errors.
  std::span<const EntityId> unknown_removes() const;
  std::span<const EntityId> unknown_patches() const;
  std::span<const EntityId> unknown_moves() const;
  std::span<const EntityId> unknown_placings() const;  // Of the calls that name a track.

  // What has changed in this World's watches since the Reply taken before. That includes the events
  // of replies that came too late, and of those still queued that Run() overtook.
  Events events() const;

  // The World has a grace period, and owned nothing until now. If this is not its first reply, the
  // grace ran out and its entities were removed. Without WorldOptions::recover, send them again.
  bool ownership_begun() const;

  // The World has sent its state again since the Reply taken before. History was lost.
  bool recovered() const;
  // Other writers have yet to return after a restart. Answers may lack their entities, and watches
  // report nothing until they are back.
  bool restoring() const;

 private:
  friend struct internal::Access;

  explicit Reply(std::shared_ptr<internal::ReplyData> data) : data_(std::move(data)) {}

  std::shared_ptr<internal::ReplyData> data_;
};

}  // namespace ambit
