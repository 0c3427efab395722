#include "tests/scenarios/c/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "tests/scenarios/c/command.h"

// Anything that gives fields: one of the handles, with the query or row that is meant.
typedef struct Source {
  const ambit_reply* reply;
  const ambit_reply* answers;
  const ambit_update* update;
  const ambit_update* changed;
  const ambit_rows* rows;
  const ambit_tracker* tracker;
  const ambit_watch* watch;
  const ambit_info* info;
  size_t index;
} Source;

#define KEYS(...) (const ambit_key[]){__VA_ARGS__, 0}

static const ambit_key kAnswerColumns[] = {
    // clang-format off
    AMBIT_ID, AMBIT_OTHER_ID, AMBIT_POSITION, AMBIT_RADIUS, AMBIT_TAGS, AMBIT_DISTANCE,
    AMBIT_VELOCITY, AMBIT_ORIENTATION, AMBIT_GROUP, AMBIT_PHASE, AMBIT_SIGHT, AMBIT_VISIBLE_RANGE,
    AMBIT_FRACTION, AMBIT_TIME, AMBIT_BEGUN, AMBIT_FIRST_SPHERE, AMBIT_SECOND_SPHERE,
    AMBIT_CONTACT_POINT, AMBIT_NORMAL, AMBIT_DEPTH, AMBIT_TRACK_DISTANCE, AMBIT_CROSS, AMBIT_ALONG,
    AMBIT_OFFSET, AMBIT_SURFACE, AMBIT_LINE_OFFSET, AMBIT_GAP, AMBIT_GAP_DISTANCE,
    AMBIT_FREE_WIDTHS, AMBIT_STEERING_POINTS, AMBIT_GROUND_POINT, AMBIT_OBSTACLE,
    AMBIT_GROUND_HEIGHT, AMBIT_PRIORITY, AMBIT_CONCEALMENT, AMBIT_DETECTION, 0
    // clang-format on
};

static ambit_field Get(Source source, ambit_key key) {
  ambit_field field;
  ambit_code code = AMBIT_ERROR_UNKNOWN;
  if (source.reply) code = ambit_reply_get(source.reply, key, &field);
  if (source.answers) code = ambit_reply_column(source.answers, source.index, key, &field);
  if (source.update) code = ambit_update_get(source.update, key, &field);
  if (source.changed) code = ambit_update_column(source.changed, key, &field);
  if (source.rows) code = ambit_rows_column(source.rows, key, &field);
  if (source.tracker) code = ambit_tracker_get(source.tracker, key, &field);
  if (source.watch) code = ambit_watch_get(source.watch, key, &field);
  if (source.info) code = ambit_info_get(source.info, source.index, key, &field);
  Require(code == AMBIT_OK, ambit_key_name(key));
  return field;
}

static void PrintName(const char* name, size_t size) { fputs(size > 0 ? name : "-", stdout); }

static void PrintElement(ambit_field field, size_t i) {
  const int inlined = field.flags & AMBIT_INLINE;
  if (field.type == AMBIT_TYPE_U8) printf("%d", field.as.u8s[i]);
  if (field.type == AMBIT_TYPE_I32) printf("%" PRId32, field.as.i32s[i]);
  if (field.type == AMBIT_TYPE_U32) printf("%" PRIu32, field.as.u32s[i]);
  if (field.type == AMBIT_TYPE_U64) printf("%" PRIu64, inlined ? field.as.u64 : field.as.u64s[i]);
  if (field.type == AMBIT_TYPE_F64) printf("%.17g", inlined ? field.as.f64 : field.as.f64s[i]);
}

// Prints rows `begin` up to `end` of a field that has `rows`.
static void PrintRows(ambit_field field, size_t rows, size_t begin, size_t end) {
  printf(" %s=", ambit_key_name(field.key));
  const size_t width = rows == 0 ? 0 : field.size / rows;
  for (size_t i = begin * width; i < end * width; ++i) {
    if (i > begin * width) putchar(',');
    PrintElement(field, i);
  }
}

static void PrintFields(Source source, const ambit_key* keys) {
  for (; *keys; ++keys) {
    const ambit_field field = Get(source, *keys);
    if (field.type == AMBIT_TYPE_CHAR) {
      printf(" %s=", ambit_key_name(*keys));
      PrintName(field.as.chars, field.size);
    } else {
      PrintRows(field, 1, 0, 1);
    }
  }
}

static void PrintLine(const char* word, Source source, const ambit_key* keys) {
  fputs(word, stdout);
  PrintFields(source, keys);
  putchar('\n');
}

static void PrintUnlessZero(Source source, ambit_key key) {
  if (Get(source, key).as.u64 != 0) PrintFields(source, KEYS(key));
}

static void PrintNames(ambit_field names, ambit_field indexes, size_t begin, size_t end) {
  printf(" %s=", ambit_key_name(names.key));
  for (size_t i = begin; i < end && indexes.size > 0; ++i) {
    if (i > begin) putchar(',');
    const ambit_text name = names.as.texts[indexes.as.u32s[i]];
    PrintName(name.data, name.size);
  }
}

// Ends a line with rows `begin` up to `end` of each column.
static void PrintColumns(Source source, size_t rows, size_t begin, size_t end) {
  for (const ambit_key* key = kAnswerColumns; *key; ++key) {
    PrintRows(Get(source, *key), rows, begin, end);
  }
  PrintNames(Get(source, AMBIT_BODY), Get(source, AMBIT_BODY_INDEX), begin, end);
  PrintNames(Get(source, AMBIT_TRACK), Get(source, AMBIT_TRACK_INDEX), begin, end);
  putchar('\n');
}

static void PrintEntityRows(const char* word, Source source) {
  const size_t rows = Get(source, AMBIT_ID).size;
  fputs(word, stdout);
  PrintColumns(source, rows, 0, rows);
}

static void PrintAnswers(const ambit_reply* reply, uint32_t query) {
  ambit_field counts;
  ambit_code code = ambit_reply_column(reply, query, AMBIT_COUNT, &counts);
  if (code != AMBIT_OK) {
    printf("failed %" PRIu32 " all", query);
    PrintFailure(code);
    return;
  }
  const Source source = {.answers = reply, .index = query};
  const uint64_t* starts = Get(source, AMBIT_START).as.u64s;
  for (size_t question = 0; question < counts.size; ++question) {
    code = ambit_reply_status(reply, query, question);
    printf("%s %" PRIu32 " %zu", code == AMBIT_OK ? "answer" : "failed", query, question);
    if (code != AMBIT_OK) {
      PrintFailure(code);
      if (counts.as.u32s[question] == 0) continue;
      printf("blocked %" PRIu32 " %zu", query, question);
      PrintRows(counts, counts.size, question, question + 1);
      PrintRows(Get(source, AMBIT_ID), starts[counts.size], starts[question], starts[question + 1]);
      putchar('\n');
      continue;
    }
    const size_t begin = starts[question];
    const size_t end = starts[question + 1];
    PrintRows(counts, counts.size, question, question + 1);
    PrintUnlessZero(source, AMBIT_REPORT);
    PrintColumns(source, starts[counts.size], begin, end);
  }
}

static void PrintEvents(Source source) {
  const ambit_field keys = Get(source, AMBIT_KEY);
  const uint32_t* counts = Get(source, AMBIT_COUNT).as.u32s;
  const size_t rows = Get(source, AMBIT_ID).size;
  for (size_t i = 0, row = 0; i < keys.size; row += counts[i++]) {
    printf("event %" PRIu64, keys.as.u64s[i]);
    for (const ambit_key* key = KEYS(AMBIT_ID, AMBIT_CHANGE, AMBIT_BAND); *key; ++key) {
      PrintRows(Get(source, *key), rows, row, row + counts[i]);
    }
    putchar('\n');
  }
  const ambit_field ended = Get(source, AMBIT_ENDED);
  for (size_t i = 0; i < ended.size; ++i) printf("ended %" PRIu64 "\n", ended.as.u64s[i]);
}

static void PrintDue(Source source) {
  const ambit_field keys = Get(source, AMBIT_DUE_KEY);
  const uint32_t* counts = Get(source, AMBIT_DUE_COUNT).as.u32s;
  const uint64_t* ids = Get(source, AMBIT_DUE_ID).as.u64s;
  for (size_t i = 0; i < keys.size; ids += counts[i++]) {
    printf("due %" PRIu64, keys.as.u64s[i]);
    PrintRows(ambit_u64s(AMBIT_ID, ids, counts[i]), 1, 0, 1);
    putchar('\n');
  }
}

void PrintReply(const ambit_reply* reply) {
  const Source source = {.reply = reply};
  fputs("reply", stdout);
  PrintFields(source, KEYS(AMBIT_SEQUENCE, AMBIT_VERSION, AMBIT_FRAME, AMBIT_TIME,
                           AMBIT_UNKNOWN_REMOVES, AMBIT_UNKNOWN_PATCHES, AMBIT_UNKNOWN_MOVES,
                           AMBIT_UNKNOWN_PLACINGS, AMBIT_UNKNOWN_OBSTACLES));
  PrintUnlessZero(source, AMBIT_OWNERSHIP_BEGUN);
  putchar('\n');
  for (uint32_t i = 0; i < Get(source, AMBIT_QUERIES).as.u64; ++i) PrintAnswers(reply, i);
  PrintEvents(source);
  PrintDue(source);
}

ambit_code PrintTime(const ambit_reply* reply, double seconds) {
  const Source source = {.reply = reply};
  size_t rows = Get(source, AMBIT_ID).size + Get(source, AMBIT_DUE_ID).size;
  for (uint32_t query = 0; query < Get(source, AMBIT_QUERIES).as.u64; ++query) {
    ambit_field counts;
    const ambit_code code = ambit_reply_column(reply, query, AMBIT_COUNT, &counts);
    if (code != AMBIT_OK) return code;
    for (size_t i = 0; i < counts.size; ++i) rows += counts.as.u32s[i];
  }
  printf("timed seconds=%g rows=%zu\n", seconds, rows);
  return AMBIT_OK;
}

void PrintUpdate(const ambit_update* update) {
  const Source source = {.update = update};
  PrintLine("update", source, KEYS(AMBIT_VERSION, AMBIT_FRAME, AMBIT_TIME));
  PrintEvents(source);
  PrintDue(source);
  const ambit_field moved = Get(source, AMBIT_MOVED);
  for (size_t i = 0; i < moved.size; ++i) {
    printf("moved %" PRIu64, moved.as.u64s[i]);
    PrintRows(Get(source, AMBIT_POSITION), moved.size, i, i + 1);
    putchar('\n');
  }
  const ambit_field teleported = Get(source, AMBIT_TELEPORTED);
  for (size_t i = 0; i < teleported.size; ++i) {
    printf("teleported %" PRIu64 "\n", teleported.as.u64s[i]);
  }
  PrintEntityRows("changed", (Source){.changed = update});
}

void PrintMemberFields(const ambit_rows* rows) {
  PrintEntityRows("fields", (Source){.rows = rows});
}

void PrintHolding(ambit_field keys) {
  fputs("holding", stdout);
  PrintRows(keys, 1, 0, 1);
  putchar('\n');
}

void PrintTracker(const ambit_tracker* tracker) {
  PrintLine("tracker", (Source){.tracker = tracker},
            KEYS(AMBIT_TOUCHING, AMBIT_BEGUN, AMBIT_ENDED, AMBIT_BEGUN_ROW));
}

void PrintWatch(const ambit_watch* watch) {
  PrintLine("members", (Source){.watch = watch},
            KEYS(AMBIT_ACTIVE, AMBIT_ENDED, AMBIT_ID, AMBIT_BAND));
}

static void PrintLevelRow(Source source) {
  if (Get(source, AMBIT_OBSTACLE).as.u64) {
    PrintLine("obstacle", source,
              KEYS(AMBIT_ID, AMBIT_GEOMETRY, AMBIT_POSITION, AMBIT_ORIENTATION, AMBIT_SCALE,
                   AMBIT_TAGS, AMBIT_PHASE));
    return;
  }
  fputs("geometry", stdout);
  PrintFields(source, KEYS(AMBIT_NAME, AMBIT_VERTICES, AMBIT_TRIANGLES, AMBIT_HEIGHTS,
                           AMBIT_HALF_EXTENTS, AMBIT_POINTS, AMBIT_HEIGHT));
  PrintUnlessZero(source, AMBIT_COLUMNS);
  PrintUnlessZero(source, AMBIT_CELL);
  PrintUnlessZero(source, AMBIT_FLIPPED);
  putchar('\n');
}

void PrintInfo(const ambit_info* info, int32_t kind, size_t row) {
  const Source source = {.info = info, .index = row};
  if (kind == AMBIT_INFO_BODIES) {
    PrintLine("body", source, KEYS(AMBIT_NAME, AMBIT_CENTER, AMBIT_RADIUS));
  } else if (kind == AMBIT_INFO_LEVEL) {
    PrintLevelRow(source);
  } else if (kind == AMBIT_INFO_TRACKS) {
    PrintLine(
        "track", source,
        KEYS(AMBIT_NAME, AMBIT_POINTS, AMBIT_BEZIER, AMBIT_LEFT, AMBIT_RIGHT, AMBIT_OPEN,
             AMBIT_SPACING, AMBIT_RACING_LINE, AMBIT_PARENT, AMBIT_PARENT_ALONGS, AMBIT_LENGTH));
  } else {
    PrintLine("world", source,
              KEYS(AMBIT_NAME, AMBIT_DIMENSIONS, AMBIT_HISTORY, AMBIT_GROUND_AXES, AMBIT_VERSION,
                   AMBIT_ENTITIES, AMBIT_OBSTACLES, AMBIT_WATCHES));
  }
}

void PrintPosition(const ambit_subscription* subscription, uint64_t id) {
  ambit_field dimensions;
  double point[kMaxTokens];
  Require(ambit_subscription_get(subscription, AMBIT_DIMENSIONS, &dimensions) == AMBIT_OK &&
              ambit_subscription_positions(subscription, &id, 1, point) == AMBIT_OK,
          "position");
  fputs("position", stdout);
  PrintRows(ambit_f64s(AMBIT_POSITION, point, isnan(point[0]) ? 0 : dimensions.as.u64), 1, 0, 1);
  putchar('\n');
}

void PrintFailure(ambit_code code) { printf(" %" PRId32 " %s\n", code, ambit_last_error()); }
