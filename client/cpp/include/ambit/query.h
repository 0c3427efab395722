// Queries. Building one never fails: Tick::Ask() checks it, and reports the first bad value.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "ambit/fields.h"
#include "ambit/parameter.h"
#include "ambit/point.h"
#include "ambit/query_spec.h"
#include "ambit/region.h"

namespace ambit {

template <typename Self>
class ObstacleOptions;

// What every kind of query takes, in any order. A query asks one question, or one for each anchor
// or each row of its columns. FieldOptions, in fields.h, has WithPositions() and its like.
template <typename Self>
class QueryOptions : public FieldOptions<Self> {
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
  Self& AtVersion(uint64_t version) { return Rewind({internal::Past::kVersion, version}); }
  Self& AtFrame(uint64_t frame) { return Rewind({internal::Past::kFrame, frame}); }
  Self& AtTime(double time) { return Rewind({internal::Past::kTime, 0, time}); }
  // Then moves every entity on by this many seconds of its velocity.
  Self& Ahead(double seconds) { return Set(spec_.ahead, seconds); }

  // Asks for a column by its number in the protocol's Fields message, from 1 to 63.
  Self& WithField(uint32_t number) {
    return Set(spec_.fields, spec_.fields | uint64_t{1} << (number < 64 ? number : 0));
  }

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
  friend class ObstacleOptions<Self>;

  QueryOptions() = default;
  Self& Rewind(Spec::Rewind moment) { return Set(spec_.rewind, moment); }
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
};

// The `count` nearest, nearest first:
//
//   Nearest(1).Where(AnyTag(kEnemy)).Within(40).ForEach(units)
inline Query Nearest(uint32_t count) { return Query().OrderByDistance().Limit(count); }

}  // namespace ambit
