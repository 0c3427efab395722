// A test on an entity. Its numbers are checked by the call that asks or watches with it.
//
// Threads: immutable, so safe to share.
#ifndef AMBIT_C_REGION_H_
#define AMBIT_C_REGION_H_

#include "ambit/c/fields.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  // Shapes. Each selects the entities that touch it, boundary included.
  AMBIT_REGION_SPHERE = 1,        // CENTER*, RADIUS*
  AMBIT_REGION_BOX = 2,           // LOW*, HIGH*
  AMBIT_REGION_ORIENTED_BOX = 3,  // CENTER*, HALF_EXTENTS*, [ORIENTATION*]
  AMBIT_REGION_CAPSULE = 4,       // FROM*, TO*, RADIUS*
  AMBIT_REGION_CONE = 5,          // FROM* (the apex), DIRECTION*, HALF_ANGLE*, RANGE*
  AMBIT_REGION_AROUND = 6,        // RADIUS*: the sphere about the anchor.
  // Shapes on the ground axes, whose points have two coordinates. HEIGHT is low, then high.
  AMBIT_REGION_CIRCLE = 7,   // CENTER*, RADIUS*, [HEIGHT*]
  AMBIT_REGION_SECTOR = 8,   // CENTER*, DIRECTION*, HALF_ANGLE*, RADIUS*, [HEIGHT*]
  AMBIT_REGION_POLYGON = 9,  // POINTS, [HEIGHT*]
  // A stretch of a track, or of the anchor's: [TRACK], [TRACK_DISTANCE* or ALONG*: from, then to],
  // [CROSS*: low, then high], [WHOLE_FAMILY: flag].
  AMBIT_REGION_TRACK_RANGE = 10,

  // Shapes made from a shape, the OPERAND.
  AMBIT_REGION_ANCHORED = 20,  // Its points are measured from the anchor.
  AMBIT_REGION_TURNED = 21,    // That, and it turns with the anchor.
  AMBIT_REGION_CENTER = 22,    // Selects the entities whose centre is in it.
  AMBIT_REGION_INSIDE = 23,    // Selects those that lie wholly in it.

  AMBIT_REGION_ANY_TAG = 40,           // TAGS*
  AMBIT_REGION_ALL_TAGS = 41,          // TAGS*
  AMBIT_REGION_IN_GROUP = 42,          // GROUP*
  AMBIT_REGION_SAME_GROUP = 43,        // As the anchor.
  AMBIT_REGION_IN_PHASE = 44,          // PHASE*: equal, or either is 0.
  AMBIT_REGION_SAME_PHASE = 45,        // As the anchor.
  AMBIT_REGION_IN_EXACT_PHASE = 46,    // PHASE*: equal.
  AMBIT_REGION_SAME_EXACT_PHASE = 47,  // As the anchor.
  AMBIT_REGION_ONE_OF = 48,            // ID, [COUNT: splits the ids into a list for each question]
  AMBIT_REGION_VISIBLE = 49,           // From the anchor. [UNBLOCKED], [ON_GROUND]
  AMBIT_REGION_EVERYTHING = 50,
  AMBIT_REGION_NOTHING = 51,
  AMBIT_REGION_EXPRESSION = 52,  // EXPRESSION: text. A mistake fails only its query or watch.
  AMBIT_REGION_ANY_PHASE = 53,   // Everything. Lets its branch see beyond the anchor's phase.
  // Those that no obstacle hides from the anchor: [EYE_HEIGHT*], [TARGET_HEIGHT*],
  // [OBSTACLE_MASK*].
  // With the flag UNBLOCKED, a VISIBLE or a SEEN_BY takes these too, for each viewer's own lines.
  // With the flag ON_GROUND, they measure their ranges on the ground axes alone.
  AMBIT_REGION_UNBLOCKED = 54,
  AMBIT_REGION_SHARES_TAG = 55,  // TAGS*: those that have one of the anchor's tags within it.

  AMBIT_REGION_AND = 60,  // OPERAND: one region or more.
  AMBIT_REGION_OR = 61,   // OPERAND: one region or more.
  AMBIT_REGION_NOT = 62,  // OPERAND
  // OPERAND: the viewers. [UNBLOCKED], [ON_GROUND], [SHARES_TAG*: a viewer sees only itself, and
  // those that have one of its tags within this mask].
  AMBIT_REGION_SEEN_BY = 63,
  AMBIT_REGION_MARGIN = 64  // OPERAND, MARGIN*: its own leave margin, in a watch.
};

ambit_code ambit_region_new(int32_t kind, const ambit_field* fields, size_t count,
                            ambit_region** region);
// Whatever was made from it is unaffected.
void ambit_region_free(ambit_region* region);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_REGION_H_
