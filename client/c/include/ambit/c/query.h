// Queries. One asks a single question, or one for each row of its AMBIT_EACH fields.
#ifndef AMBIT_C_QUERY_H_
#define AMBIT_C_QUERY_H_

#include "ambit/c/fields.h"

#ifdef __cplusplus
extern "C" {
#endif

// ORDER is an AMBIT_ORDER_*, and PLACEMENT an AMBIT_PLACEMENT_*.
//
// Every kind takes these, where they make sense for it:
//   [WHERE]       Regions, all of which an entity must be in to count.
//   [ANCHOR*]     The entity that a question is about, which is left out of its answer.
//   [LIMIT]       Keeps the first so many of each answer.
//   [COUNT_ONLY]  Flag: how many, and not which.
//   [AT_VERSION], [AT_FRAME] or [AT_TIME]  Rewinds a world that keeps history.
//   [AHEAD]       Then moves every entity on by this many seconds of its velocity.
//   [WITH]        A mask of AMBIT_WITH_*: the columns to return beside ids.
//   [OBSTACLE_MASK*]  Only obstacles with a bit of it count. With none, all do.
enum {
  // Who is there? [INCLUDE_ANCHOR: flag], [CONSERVATIVE: flag], [ORDER], [FROM*: what distances are
  // measured from], [WITHIN*: the greatest distance]. For the nearest, give ORDER and LIMIT.
  AMBIT_ASK_SELECT = 1,

  // What does a ray, sphere or body hit? FROM*, TO*, [RADIUS*], [BODY], [ORIENTATION*: the body's],
  // [PLACEMENT].
  AMBIT_ASK_CAST = 10,
  // What blocks the line between two entities? ANCHOR*, OTHER_ID*, [EYE_HEIGHT*], [TARGET_HEIGHT*].
  AMBIT_ASK_LINE_OF_SIGHT = 11,
  // What would an entity hit at this velocity? ANCHOR*, VELOCITY*, SECONDS*.
  AMBIT_ASK_COURSE = 12,
  // What is in the way? SHAPE (a region), or BODY, POSITION* and [ORIENTATION*]; [PLACEMENT].
  AMBIT_ASK_FIT = 13,
  // Do two entities touch? ANCHOR*, OTHER_ID*.
  AMBIT_ASK_TOUCH = 14,
  // Which entities touch each other? [LAYERS: two tag masks for each], [SECONDS: looks ahead],
  // [SKIP_SAME_GROUP: flag, which leaves out the pairs within a group].
  AMBIT_ASK_PAIRS = 15,
  // Where does an entity touch obstacles? ANCHOR*.
  AMBIT_ASK_OBSTACLE_CONTACTS = 16,
  // What is the ground at a point? POSITION*, [STEP*], [PLACEMENT].
  AMBIT_ASK_GROUND = 17,

  // Where on the track are these points? TRACK, POINTS, [FOLLOW: flag, for one vehicle's path] or
  // [ALONG: where to follow each from].
  AMBIT_ASK_PROJECT = 20,
  // Where in the world are these places? TRACK, and TRACK_DISTANCE and [CROSS], or ALONG and
  // [OFFSET].
  AMBIT_ASK_LOCATE = 21,
  // The race order. TRACK.
  AMBIT_ASK_STANDINGS = 22,
  // How far ahead is the other vehicle? ANCHOR*, OTHER_ID*.
  AMBIT_ASK_GAP = 23,
  // Who is ahead? ANCHOR*, [BEHIND: flag], [WITHIN*], [WHOLE_FAMILY: flag].
  AMBIT_ASK_NEIGHBORS = 24,
  // How can the vehicle ahead be passed? ANCHOR*, [WITHIN*], [CLEARANCE*], [LEAD*].
  AMBIT_ASK_OVERTAKE = 25,
  // Which point to steer at? ANCHOR*, LEAD* (in world units) or LEAD_DISTANCE*, [CROSS*],
  // [TRACK: the track or branch to steer for].
  AMBIT_ASK_STEER = 26
};

// A tick's queries are numbered from 0. `query`, if not null, is given this one's number.
ambit_code ambit_tick_ask(ambit_tick* tick, int32_t kind, const ambit_field* fields, size_t count,
                          uint32_t* query);

// A tracker follows which pairs touch, while only the changes travel. It takes the fields of
// AMBIT_ASK_PAIRS. Use it with one world. Threads: one at a time.
ambit_code ambit_tracker_new(const ambit_field* fields, size_t count, ambit_tracker** tracker);
void ambit_tracker_free(ambit_tracker* tracker);
// Adds its query to a tick that should report.
ambit_code ambit_tracker_ask(const ambit_tracker* tracker, ambit_tick* tick, uint32_t* query);
// Takes the answer to each such query, in order. AMBIT_ERROR_ABORTED if it follows a lost reply, in
// which case the next catches up.
ambit_code ambit_tracker_apply(ambit_tracker* tracker, const ambit_reply* reply, uint32_t query);
// These last until the next ambit_tracker_apply():
//   TOUCHING, BEGUN, ENDED  U64: two ids for each pair, the lower first. Ascending.
//   BEGUN_ROW               U32: each begun pair's row in the answer, which has its contact.
ambit_code ambit_tracker_get(const ambit_tracker* tracker, ambit_key key, ambit_field* value);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_QUERY_H_
