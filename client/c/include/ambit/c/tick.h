// One tick's writes and questions. The writes take effect together, as if in the order of the
// calls, and every question sees them all.
//
// Threads: one at a time.
#ifndef AMBIT_C_TICK_H_
#define AMBIT_C_TICK_H_

#include "ambit/c/fields.h"

#ifdef __cplusplus
extern "C" {
#endif

// Writes the four values of an orientation that turns about the up of whichever world is given it,
// to the left of unturned.
void ambit_heading(double radians, double* wxyz);

ambit_code ambit_tick_new(int32_t dimensions, ambit_tick** tick);
void ambit_tick_free(ambit_tick* tick);
// Empties it, and keeps its memory for the next. See also ambit_callbacks_begin().
ambit_code ambit_tick_clear(ambit_tick* tick);

// ID is any number of entities. A point or an orientation is then given for each. So is a number or
// a BODY, or else one is given for all. With BODY_INDEX, BODY is a list of names (AMBIT_TYPE_TEXT)
// and each entity has an index into it. An empty name is no body. A TRACK is one name.
//
// A "place" is TRACK_DISTANCE and [CROSS], or ALONG and [OFFSET]. The first is given for each.
enum {
  // Adds entities, or replaces every field: ID, POSITION, [BODY_INDEX], and any other key that
  // upserts take, as ambit/c/keys.h states.
  AMBIT_WRITE_UPSERT = 1,
  // ID.
  AMBIT_WRITE_REMOVE = 2,
  // Moves and patches: ID, and any of an upsert's other fields, [ADD_TAGS] and then [REMOVE_TAGS].
  // Positions as F32 halve the bytes sent.
  AMBIT_WRITE_SET = 3,
  // A move that rewinding never shows on its way: ID, and POSITION, or POSITION, TRACK and LAP, or
  // TRACK and a place.
  AMBIT_WRITE_TELEPORT = 4,

  // Makes vehicles, at the stretch nearest to where this tick leaves them: ID, TRACK, [LAP].
  AMBIT_WRITE_PUT_ON_TRACK = 10,
  // ID, TRACK and a place.
  AMBIT_WRITE_MOVE_ON_TRACK = 11,
  // ID.
  AMBIT_WRITE_TAKE_OFF_TRACK = 12,

  // A set of spheres: NAME, and a CENTER and a RADIUS for each.
  AMBIT_WRITE_DEFINE_BODY = 20,
  // NAME.
  AMBIT_WRITE_REMOVE_BODY = 21,
  // NAME, POINTS or BEZIER, LEFT, RIGHT, [OPEN: flag], [SPACING], [RACING_LINE], [PARENT],
  // [PARENT_ALONGS].
  AMBIT_WRITE_DEFINE_TRACK = 22,
  // NAME.
  AMBIT_WRITE_REMOVE_TRACK = 23,

  // One of: VERTICES and TRIANGLES (three indexes each); HEIGHTS (row after row), COLUMNS and CELL;
  // HALF_EXTENTS; or POINTS on the ground and, in 3 dimensions, HEIGHT. With NAME and [FLIPPED:
  // flag].
  AMBIT_WRITE_DEFINE_GEOMETRY = 40,
  // NAME.
  AMBIT_WRITE_REMOVE_GEOMETRY = 41,
  // Rewrites a rectangle of a height field: GEOMETRY, its first COLUMN and ROW, COLUMNS, HEIGHTS.
  AMBIT_WRITE_SET_HEIGHTS = 42,
  // Adds obstacles, or replaces every field: ID, GEOMETRY (one name, or one for each), [POSITION],
  // [ORIENTATION], [SCALE], [TAGS], [PHASE].
  AMBIT_WRITE_UPSERT_OBSTACLE = 43,
  // ID, and any of those fields.
  AMBIT_WRITE_SET_OBSTACLE = 44,
  // ID.
  AMBIT_WRITE_REMOVE_OBSTACLE = 45,

  // The game's own [FRAME] and [TIME], which the reply echoes and a world's history records.
  AMBIT_WRITE_CLOCK = 30
};

// If any value is bad, it adds nothing, and the rest of the tick is still good.
ambit_code ambit_tick_write(ambit_tick* tick, int32_t kind, const ambit_field* fields,
                            size_t count);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_TICK_H_
