// Queries. Building one never fails: Tick::Ask() checks it, and reports the first bad value.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "ambit/parameter.h"
#include "ambit/point.h"
#include "ambit/query_spec.h"
#include "ambit/region.h"

namespace ambit {

// What every kind of query takes, in any order. A query asks one question, or one for each anchor
// or each row of its columns.
template <typename Self>
class QueryOptions {
 public:
  // Only the entities in the region count. Several calls must all hold.
  Self& Where(const Region& region) {
    return Set(spec_.region, spec_.region ? *spec_.region && region : region);
  }

  // Gives every question one anchor, or asks once for each. An anchor is left out of its answer,
  // and a question whose anchor does not exist fails alone.
  Self& For(EntityId anchor) { return Set(spec_.anchors, IdParameter(anchor)); }
  Self& ForEach(std::span<const EntityId> anchors) {
    return Set(spec_.anchors, IdParameter(anchors));
  }

  // Keeps the first `count` of each answer: by id, unless the query has another order.
  Self& Limit(uint32_t count) { return Set(spec_.limit, count); }
  // Returns how many, and not which.
  Self& CountOnly() { return Set(spec_.count_only, true); }

  // Rewinds a world that keeps history, to a tick or to a game time that may lie between two. A
  // moment that is not held fails the query alone, with kOutOfRange.
  Self& AtVersion(uint64_t version) { return Set(spec_.past, Spec::Version{version}); }
  Self& AtFrame(uint64_t frame) { return Set(spec_.past, Spec::Frame{frame}); }
  Self& AtTime(double time) { return Set(spec_.past, Spec::Time{time}); }
  // Then moves every entity on by this many seconds of its velocity.
  Self& Ahead(double seconds) { return Set(spec_.ahead, seconds); }

  // Columns to return beside ids.
  Self& WithPositions() { return Set(spec_.positions, true); }
  Self& WithRadii() { return Set(spec_.radii, true); }
  Self& WithTags() { return Set(spec_.tags, true); }
  Self& WithVelocities() { return Set(spec_.velocities, true); }
  Self& WithOrientations() { return Set(spec_.orientations, true); }
  Self& WithBodies() { return Set(spec_.bodies, true); }
  Self& WithGroups() { return Set(spec_.groups, true); }
  Self& WithPhases() { return Set(spec_.phases, true); }
  Self& WithSights() { return Set(spec_.sights, true); }
  Self& WithVisibleRanges() { return Set(spec_.visible_ranges, true); }
  // Which track each is on, its Answer::place() there, and how far it is from the racing line.
  Self& WithTracks() { return Set(spec_.tracks, true); }
  Self& WithPlaces() { return Set(spec_.places, true); }
  Self& WithLineOffsets() { return Set(spec_.line_offsets, true); }
  // For the queries of collision.h, except Fit.
  Self& WithContacts() { return Set(spec_.contacts, true); }

 protected:
  friend class Query;
  friend class Tick;
  using Spec = internal::QuerySpec;

  template <typename Field, typename Value>
  Self& Set(Field& field, Value&& value) {
    field = std::forward<Value>(value);
    return static_cast<Self&>(*this);
  }

  Spec spec_;

 private:
  friend Self;

  QueryOptions() = default;
};

// Who is in a region?
//
//   Query(Around(30) && AnyTag(kEnemy)).ForEach(players).OrderByDistance().Limit(8)
//
// A Query can also hold any query of collision.h or race.h, which takes none of the options
// declared here.
class Query : public QueryOptions<Query> {
 public:
  // Of every entity, until Where() says otherwise.
  Query() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Query(const Region& region) { Where(region); }
  template <typename Kind>
  Query(const QueryOptions<Kind>& other) {
    spec_ = other.spec_;
  }
  // NOLINTEND(google-explicit-constructor)

  // Lets a question's anchor appear in its answer.
  Query& IncludeAnchor() { return Set(spec_.include_anchor, true); }
  // Accepts a superset of the exact answer, whose extras are within the distance kernel's error.
  Query& Conservative() { return Set(spec_.conservative, true); }

  Query& OrderById() { return Set(spec_.order, internal::Order::kId); }
  // Nearest first, ties by id. Distance is to an entity's surface, and 0 inside it.
  Query& OrderByDistance() { return Set(spec_.order, internal::Order::kDistance); }
  // What distances are measured from. The default is the anchor's centre.
  Query& From(PointParameter point) { return Set(spec_.distance_from, std::move(point)); }
  // Keeps only the entities at most this far away.
  Query& Within(Parameter<double> range) { return Set(spec_.max_distance, std::move(range)); }
  Query& WithDistances() { return Set(spec_.distances, true); }
};

// The `count` nearest, nearest first:
//
//   Nearest(1).Where(AnyTag(kEnemy)).Within(40).ForEach(units)
Query Nearest(uint32_t count);

}  // namespace ambit
