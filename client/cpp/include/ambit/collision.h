// What touches now, and what will touch soon. Each of these takes the options of QueryOptions,
// where Where() filters the entities that count.
//
// Entities with bodies are decided on their spheres. Motion is linear, with orientation held.
//
// A Cast, a LineOfSight, a Course and a Fit also meet the obstacles of level.h, which Where() does
// not filter. Each has one row, marked in `obstacles`.
#pragma once

#include <cstdint>
#include <string>

#include "ambit/parameter.h"
#include "ambit/query.h"
#include "ambit/region.h"

namespace ambit {

// What every question that meets obstacles takes.
template <typename Self>
class ObstacleOptions : public QueryOptions<Self> {
 public:
  // Only obstacles with a bit of the mask count. With none, all that share the anchor's phase do.
  Self& Obstacles(Parameter<uint64_t> mask) {
    return this->Set(this->spec_.obstacle_mask, std::move(mask));
  }

 private:
  friend Self;

  ObstacleOptions() = default;
};

// What does a ray hit, or a sphere or body moved along it? First hit first, ties by id, with the
// `fractions` of the way at which each is first touched: 0 if it is touched at the start.
//
//   Cast(muzzle, target).Radius(0.1).Where(AnyTag(kSolid)).For(shooter).FirstHit()
class Cast : public ObstacleOptions<Cast> {
 public:
  Cast(PointParameter from, PointParameter to);

  // What is moved: a sphere or a body, not both.
  Cast& Radius(Parameter<double> radius);
  Cast& Body(std::string name, OrientationParameter orientation = {});

  // Measures `from` and `to` from the anchor's centre; or that, and turns with the anchor too.
  Cast& Anchored();
  Cast& Turned();

  Cast& FirstHit() { return Limit(1); }
};

// What blocks the line between two entities' centres? As a Cast that leaves out both, so an empty
// answer is a clear line. Either side is one id, or an id for each question.
class LineOfSight : public ObstacleOptions<LineOfSight> {
 public:
  LineOfSight(IdParameter viewers, IdParameter targets);

  // Raise an end of the line above its entity's centre. They need 3 dimensions.
  LineOfSight& Eye(Parameter<double> height);
  LineOfSight& Target(Parameter<double> height);

  LineOfSight& FirstHit() { return Limit(1); }
};

// What would an entity hit at this velocity, while the others keep theirs? First hit first, ties by
// id, with `times` in seconds.
//
//   Course(unit, Each(candidate_velocities), 2.0).FirstHit()
class Course : public ObstacleOptions<Course> {
 public:
  Course(IdParameter movers, PointParameter velocities, Parameter<double> seconds);

  Course& FirstHit() { return Limit(1); }
};

// What is in the way of a shape, or of a body at a pose? By id. Merely touching does not count, and
// an empty answer means that it fits.
class Fit : public ObstacleOptions<Fit> {
 public:
  explicit Fit(Shape shape);
  Fit(std::string body, PointParameter position, OrientationParameter orientation = {});

  // Measures the pose or shape from the anchor's centre; or that, and turns with the anchor too.
  Fit& Anchored();
  Fit& Turned();
};

// Where does an entity touch obstacles? A row for each contact, deepest first, with its columns:
// one for a floor of many triangles, and two in a corner. Moving the entity by a row's normal times
// its depth ends that contact.
class ObstacleContacts : public ObstacleOptions<ObstacleContacts> {
 public:
  explicit ObstacleContacts(IdParameter entities);
};

// What is the ground at a point? The highest surface that faces up, at or below it: one row with
// the obstacle's id, `ground_heights` and `normals`, or none. Needs 3 dimensions.
//
//   Ground(Each(feet)).Step(0.5)
class Ground : public ObstacleOptions<Ground> {
 public:
  explicit Ground(PointParameter point);

  // Raises the point first, so that a surface this far above it counts.
  Ground& Step(Parameter<double> step);
  // Measures the point from the anchor's centre; or that, and turns with the anchor too.
  Ground& Anchored();
  Ground& Turned();
};

// Do two entities touch? The answer is the second if so, and empty if not. Either side is one id,
// or an id for each question.
class Touch : public QueryOptions<Touch> {
 public:
  Touch(IdParameter firsts, IdParameter seconds);
};

// Which entities touch each other? One question, with a row for each pair: `ids` below `other_ids`,
// ascending. More than 10,000,000 pairs fail it with kResourceExhausted. It takes no anchor, and no
// column but contacts. For only the contacts begun and ended, see ContactTracker.
//
//   Pairs().Layer(kUnit, kUnit | kScenery).Within(0.5)
class Pairs : public QueryOptions<Pairs> {
 public:
  Pairs();

  // Matches the pairs in which one has a bit of `tags` and the other a bit of `other_tags`; 0
  // matches any entity. A pair counts if it matches any of up to 64 layers, or if there are none.
  Pairs& Layer(uint64_t tags, uint64_t other_tags);
  // Looks ahead: the pairs that touch within this many seconds, with the `times` they first do.
  Pairs& Within(double seconds);
  // Leaves out the pairs whose entities are in one group. Group 0 is none.
  Pairs& SkipSameGroup();

 private:
  friend class ContactTracker;

  Pairs& Standing(uint64_t key, bool restart);
};

}  // namespace ambit
