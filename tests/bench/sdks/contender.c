// Does the benchmark's work through the C interface. ../README.md has the protocol.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "ambit/ambit.h"

enum { kRemoved, kUpserted, kMoved, kAnchors, kKeys, kCounts };

// The arrays all point into `bytes`.
typedef struct {
  uint64_t count[kCounts];
  double reach_and_margin[2];
  char* bytes;
  const uint64_t *removed, *upserted, *tags, *moved, *anchors, *keys;
  const float *positions, *radii, *moved_positions;
} Orders;

// The benchmark's keys count up from 0.
static ambit_watch** watches;
static size_t watch_room;
static volatile uint64_t checksum;

static void Check(ambit_code code) {
  if (code == AMBIT_OK) return;
  fprintf(stderr, "%s\n", ambit_last_error());
  exit(EXIT_FAILURE);
}

static void* Resize(void* block, size_t bytes) {
  void* resized = realloc(block, bytes + 1);
  if (resized == NULL) abort();
  return resized;
}

static int ReadOrders(Orders* orders) {
  const uint64_t* count = orders->count;
  if (fread(orders->count, sizeof(orders->count), 1, stdin) != 1 ||
      fread(orders->reach_and_margin, sizeof(orders->reach_and_margin), 1, stdin) != 1) {
    return 0;
  }
  const size_t bytes = 8 * (count[kRemoved] + count[kAnchors] + count[kKeys]) +
                       32 * count[kUpserted] + 20 * count[kMoved];
  orders->bytes = Resize(orders->bytes, bytes);
  orders->removed = (const uint64_t*)orders->bytes;
  orders->upserted = orders->removed + count[kRemoved];
  orders->tags = orders->upserted + count[kUpserted];
  orders->moved = orders->tags + count[kUpserted];
  orders->anchors = orders->moved + count[kMoved];
  orders->keys = orders->anchors + count[kAnchors];
  orders->positions = (const float*)(orders->keys + count[kKeys]);
  orders->radii = orders->positions + 3 * count[kUpserted];
  orders->moved_positions = orders->radii + count[kUpserted];
  return fread(orders->bytes, 1, bytes, stdin) == bytes;
}

static void AddWatches(const Orders* orders, const ambit_region* around, ambit_tick* tick) {
  const size_t count = orders->count[kKeys];
  ambit_field added;
  Check(ambit_tick_watch(
      tick, AMBIT_WATCH_ADD,
      AMBIT_FIELDS(ambit_one_region(AMBIT_WHERE, around), ambit_u64(AMBIT_INCLUDE_ANCHOR, 1),
                   ambit_each(ambit_u64s(AMBIT_ANCHOR, orders->anchors, count)),
                   ambit_u64s(AMBIT_KEY, orders->keys, count),
                   ambit_f64(AMBIT_MARGIN, orders->reach_and_margin[1])),
      &added));
  for (size_t i = 0; i < count; ++i) {
    if (orders->keys[i] >= watch_room) {
      watch_room = 2 * orders->keys[i] + 1;
      watches = (ambit_watch**)Resize((void*)watches, watch_room * sizeof(ambit_watch*));
    }
    watches[orders->keys[i]] = added.as.watches[i];
  }
}

static void Fill(const Orders* orders, ambit_tick* tick) {
  const uint64_t* count = orders->count;
  Check(ambit_tick_clear(tick));
  Check(ambit_tick_write(tick, AMBIT_WRITE_REMOVE,
                         AMBIT_FIELDS(ambit_u64s(AMBIT_ID, orders->removed, count[kRemoved]))));
  Check(ambit_tick_write(
      tick, AMBIT_WRITE_UPSERT,
      AMBIT_FIELDS(ambit_u64s(AMBIT_ID, orders->upserted, count[kUpserted]),
                   ambit_f32s(AMBIT_POSITION, orders->positions, 3 * count[kUpserted]),
                   ambit_f32s(AMBIT_RADIUS, orders->radii, count[kUpserted]),
                   ambit_u64s(AMBIT_TAGS, orders->tags, count[kUpserted]))));
  Check(ambit_tick_write(
      tick, AMBIT_WRITE_SET,
      AMBIT_FIELDS(ambit_u64s(AMBIT_ID, orders->moved, count[kMoved]),
                   ambit_f32s(AMBIT_POSITION, orders->moved_positions, 3 * count[kMoved]))));
  if (count[kAnchors] == 0) return;
  ambit_region* around = NULL;
  Check(ambit_region_new(AMBIT_REGION_AROUND,
                         AMBIT_FIELDS(ambit_f64(AMBIT_RADIUS, orders->reach_and_margin[0])),
                         &around));
  if (count[kKeys] > 0) {
    AddWatches(orders, around, tick);
  } else {
    Check(ambit_tick_ask(
        tick, AMBIT_ASK_SELECT,
        AMBIT_FIELDS(ambit_one_region(AMBIT_WHERE, around), ambit_u64(AMBIT_INCLUDE_ANCHOR, 1),
                     ambit_each(ambit_u64s(AMBIT_ANCHOR, orders->anchors, count[kAnchors]))),
        NULL));
  }
  ambit_region_free(around);
}

// Of the query if there is one, and otherwise of the events.
static ambit_field Column(const ambit_reply* reply, int asked, ambit_key key) {
  ambit_field column;
  Check(asked ? ambit_reply_column(reply, 0, key, &column) : ambit_reply_get(reply, key, &column));
  return column;
}

static double Milliseconds(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static void Put(const void* values, size_t size, size_t count) {
  if (count > 0) fwrite(values, size, count, stdout);
}

int main(void) {
  ambit_client* client = NULL;
  ambit_world* world = NULL;
  ambit_tick* tick = NULL;
  ambit_reply* reply = NULL;
  Check(ambit_client_new(
      getenv("AMBIT_SERVER"),
      AMBIT_FIELDS(ambit_u64(AMBIT_WAIT_FOR_SERVER, 1), ambit_u64(AMBIT_TIMEOUT_MS, 60000)),
      &client));
  Check(ambit_client_create_world(client, "bench", NULL, 0, &world));
  Check(ambit_tick_new(3, &tick));
  Orders orders = {.bytes = NULL};
  while (ReadOrders(&orders)) {
    double times[] = {Milliseconds(CLOCK_MONOTONIC), Milliseconds(CLOCK_PROCESS_CPUTIME_ID)};
    ambit_reply_free(reply);
    Fill(&orders, tick);
    Check(ambit_world_run(world, tick, NULL, 0, &reply));
    const ambit_field ended = Column(reply, 0, AMBIT_ENDED);
    for (size_t i = 0; watches != NULL && i < ended.size; ++i)
      ambit_watch_free(watches[ended.as.u64s[i]]);
    const int asked = orders.count[kAnchors] > orders.count[kKeys];
    const ambit_field counts = Column(reply, asked, AMBIT_COUNT);
    const ambit_field ids = Column(reply, asked, AMBIT_ID);
    uint64_t sum = 0;
    for (size_t i = 0; i < ids.size; ++i) sum += ids.as.u64s[i];
    checksum = sum;
    times[0] = Milliseconds(CLOCK_MONOTONIC) - times[0];
    times[1] = Milliseconds(CLOCK_PROCESS_CPUTIME_ID) - times[1];

    const uint64_t sizes[] = {counts.size, ids.size};
    const ambit_field keys = Column(reply, 0, AMBIT_KEY);
    const ambit_field changes = Column(reply, 0, AMBIT_CHANGE);
    Put(times, sizeof(times), 1);
    Put(sizes, sizeof(sizes), 1);
    Put(counts.as.data, sizeof(uint32_t), counts.size);
    Put(ids.as.data, sizeof(uint64_t), ids.size);
    Put(keys.as.data, sizeof(uint64_t), keys.size);
    Put(changes.as.data, 1, changes.size);
    fflush(stdout);
  }
  free(orders.bytes);
  return EXIT_SUCCESS;
}
