#include "tests/scenarios/c/kinds.h"

#include <string.h>

#include "ambit/ambit.h"
#include "tests/scenarios/c/command.h"

typedef struct Kind {
  const char* word;
  int32_t value;
} Kind;

static int32_t Find(const char* word, const Kind* kinds) {
  while (strcmp(kinds->word, word) != 0) Require((++kinds)->word != NULL, word);
  return kinds->value;
}

int32_t WriteKind(const char* word) {
  static const Kind kinds[] = {{"upsert", AMBIT_WRITE_UPSERT},
                               {"remove", AMBIT_WRITE_REMOVE},
                               {"set", AMBIT_WRITE_SET},
                               {"teleport", AMBIT_WRITE_TELEPORT},
                               {"put_on_track", AMBIT_WRITE_PUT_ON_TRACK},
                               {"move_on_track", AMBIT_WRITE_MOVE_ON_TRACK},
                               {"take_off_track", AMBIT_WRITE_TAKE_OFF_TRACK},
                               {"define_body", AMBIT_WRITE_DEFINE_BODY},
                               {"remove_body", AMBIT_WRITE_REMOVE_BODY},
                               {"define_track", AMBIT_WRITE_DEFINE_TRACK},
                               {"remove_track", AMBIT_WRITE_REMOVE_TRACK},
                               {"define_geometry", AMBIT_WRITE_DEFINE_GEOMETRY},
                               {"remove_geometry", AMBIT_WRITE_REMOVE_GEOMETRY},
                               {"set_heights", AMBIT_WRITE_SET_HEIGHTS},
                               {"upsert_obstacle", AMBIT_WRITE_UPSERT_OBSTACLE},
                               {"set_obstacle", AMBIT_WRITE_SET_OBSTACLE},
                               {"remove_obstacle", AMBIT_WRITE_REMOVE_OBSTACLE},
                               {"clock", AMBIT_WRITE_CLOCK},
                               {NULL, 0}};
  return Find(word, kinds);
}

int32_t RegionKind(const char* word) {
  static const Kind kinds[] = {{"sphere", AMBIT_REGION_SPHERE},
                               {"box", AMBIT_REGION_BOX},
                               {"oriented_box", AMBIT_REGION_ORIENTED_BOX},
                               {"capsule", AMBIT_REGION_CAPSULE},
                               {"cone", AMBIT_REGION_CONE},
                               {"around", AMBIT_REGION_AROUND},
                               {"circle", AMBIT_REGION_CIRCLE},
                               {"sector", AMBIT_REGION_SECTOR},
                               {"polygon", AMBIT_REGION_POLYGON},
                               {"track_range", AMBIT_REGION_TRACK_RANGE},
                               {"anchored", AMBIT_REGION_ANCHORED},
                               {"turned", AMBIT_REGION_TURNED},
                               {"center", AMBIT_REGION_CENTER},
                               {"inside", AMBIT_REGION_INSIDE},
                               {"any_tag", AMBIT_REGION_ANY_TAG},
                               {"all_tags", AMBIT_REGION_ALL_TAGS},
                               {"shares_tag", AMBIT_REGION_SHARES_TAG},
                               {"in_group", AMBIT_REGION_IN_GROUP},
                               {"same_group", AMBIT_REGION_SAME_GROUP},
                               {"in_phase", AMBIT_REGION_IN_PHASE},
                               {"same_phase", AMBIT_REGION_SAME_PHASE},
                               {"in_exact_phase", AMBIT_REGION_IN_EXACT_PHASE},
                               {"same_exact_phase", AMBIT_REGION_SAME_EXACT_PHASE},
                               {"any_phase", AMBIT_REGION_ANY_PHASE},
                               {"one_of", AMBIT_REGION_ONE_OF},
                               {"visible", AMBIT_REGION_VISIBLE},
                               {"unblocked", AMBIT_REGION_UNBLOCKED},
                               {"everything", AMBIT_REGION_EVERYTHING},
                               {"nothing", AMBIT_REGION_NOTHING},
                               {"expression", AMBIT_REGION_EXPRESSION},
                               {"and", AMBIT_REGION_AND},
                               {"or", AMBIT_REGION_OR},
                               {"not", AMBIT_REGION_NOT},
                               {"seen_by", AMBIT_REGION_SEEN_BY},
                               {"margin", AMBIT_REGION_MARGIN},
                               {NULL, 0}};
  return Find(word, kinds);
}

int32_t AskKind(const char* word) {
  static const Kind kinds[] = {{"select", AMBIT_ASK_SELECT},
                               {"cast", AMBIT_ASK_CAST},
                               {"line_of_sight", AMBIT_ASK_LINE_OF_SIGHT},
                               {"course", AMBIT_ASK_COURSE},
                               {"fit", AMBIT_ASK_FIT},
                               {"touch", AMBIT_ASK_TOUCH},
                               {"pairs", AMBIT_ASK_PAIRS},
                               {"obstacle_contacts", AMBIT_ASK_OBSTACLE_CONTACTS},
                               {"ground", AMBIT_ASK_GROUND},
                               {"project", AMBIT_ASK_PROJECT},
                               {"locate", AMBIT_ASK_LOCATE},
                               {"standings", AMBIT_ASK_STANDINGS},
                               {"gap", AMBIT_ASK_GAP},
                               {"neighbors", AMBIT_ASK_NEIGHBORS},
                               {"overtake", AMBIT_ASK_OVERTAKE},
                               {"steer", AMBIT_ASK_STEER},
                               {NULL, 0}};
  return Find(word, kinds);
}

int32_t WatchKind(const char* word) {
  static const Kind kinds[] = {{"watch", AMBIT_WATCH_ADD},
                               {"change", AMBIT_WATCH_CHANGE},
                               {"drop", AMBIT_WATCH_DROP},
                               {"follow", AMBIT_WATCH_FOLLOW},
                               {NULL, 0}};
  return Find(word, kinds);
}

int32_t InfoKind(const char* word) {
  static const Kind kinds[] = {{"worlds", AMBIT_INFO_WORLDS}, {"world", AMBIT_INFO_WORLD},
                               {"bodies", AMBIT_INFO_BODIES}, {"tracks", AMBIT_INFO_TRACKS},
                               {"level", AMBIT_INFO_LEVEL},   {NULL, 0}};
  return Find(word, kinds);
}
