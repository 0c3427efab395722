#include <math.h>

#include "check.h"

static const uint64_t kIds[] = {1, 2};
static const double kPoints[] = {0, 0, 5, 0};

void NullsAreRefused(Scene scene) {
  ambit_field value = ambit_u64(AMBIT_ID, 1);
  ambit_world* world = scene.world;
  ambit_reply* reply;
  ambit_update* update;
  ambit_rows* rows;
  ambit_tick* tick;
  REFUSED(ambit_client_open_world(NULL, "test", NULL, 0, &world), "client: is null");
  EXPECT(world == NULL);
  REFUSED(ambit_client_open_world(scene.client, NULL, NULL, 0, &world), "name: is null");
  REFUSED(ambit_client_open_world(scene.client, "test", NULL, 1, &world), "fields: is null");
  REFUSED(ambit_client_open_world(scene.client, "test", NULL, 0, NULL), "world: is null");
  REFUSED(ambit_world_run(scene.world, NULL, NULL, 0, &reply), "tick: is null");
  REFUSED(ambit_world_wait(NULL, &reply), "world: is null");
  REFUSED(ambit_reply_column(NULL, 0, AMBIT_ID, &value), "reply: is null");
  EXPECT(value.size == 0);
  REFUSED(ambit_tick_ask(NULL, AMBIT_ASK_SELECT, NULL, 0, NULL), "tick: is null");
  REFUSED(ambit_tick_watch(scene.tick, AMBIT_WATCH_ADD, NULL, 0, NULL), "added: is null");
  REFUSED(ambit_tracker_apply(NULL, NULL, 0), "is null");
  REFUSED(ambit_subscription_poll(NULL, &update), "subscription: is null");
  REFUSED(ambit_subscription_fields(NULL, kIds, 2, &rows), "subscription: is null");
  REFUSED(ambit_subscription_watches_holding(NULL, 1, &value), "subscription: is null");
  REFUSED(ambit_world_watches_holding(scene.world, 1, NULL), "is null");
  REFUSED(ambit_rows_column(NULL, AMBIT_ID, &value), "rows: is null");
  REFUSED(ambit_update_column(NULL, AMBIT_ID, &value), "update: is null");
  REFUSED(ambit_watch_listen(NULL, 1), "watch: is null");
  REFUSED(ambit_world_take_callbacks(scene.world, NULL, 1), "columns: is null");
  REFUSED(ambit_subscription_take_callbacks(NULL, NULL, 0), "subscription: is null");
  REFUSED(ambit_world_put_back(scene.world, NULL), "reply: is null");
  REFUSED(ambit_watch_status(NULL), "watch: is null");
  REFUSED(ambit_signal_wait(NULL, 0), "signal: is null");
  REFUSED(ambit_info_get(NULL, 0, AMBIT_NAME, &value), "info: is null");

  // The C++ SDK aborts on these.
  REFUSED(ambit_tick_new(0, &tick), "dimensions");
  REFUSED(ambit_tick_new(17, &tick), "dimensions");
  OK(ambit_tick_ask(scene.tick, AMBIT_ASK_SELECT, NULL, 0, NULL));
  const ambit_reply* answered = Run(scene);
  REFUSED(ambit_reply_column(answered, 1, AMBIT_ID, &value), "query: 1");
  REFUSED(ambit_reply_status(answered, 0, 1), "question: 1");
  REFUSED(ambit_reply_column(answered, 0, AMBIT_CAP, &value), "key: cap");
}

void MalformedFieldsAreRefused(Scene scene) {
  const struct {
    ambit_field field;
    const char* message;
  } cases[] = {
      {ambit_u64(-1, 1), "-1 is not a key"},
      {ambit_array(AMBIT_ID, 99, kIds, 2), "id: 99 is not a type"},
      {ambit_u64s(AMBIT_ID, NULL, 2), "id: is null"},
      {ambit_u64s(AMBIT_ID, kIds, (size_t)-1), "id: has more than"},
      {ambit_array(AMBIT_ID, AMBIT_TYPE_U64, (const char*)kIds + 1, 1), "id: is not aligned"},
      {{AMBIT_ID, AMBIT_TYPE_U64, 0x80, 2, {kIds}}, "id: has unknown flags"},
      {{AMBIT_ID, AMBIT_TYPE_U64, AMBIT_INLINE, 2, {kIds}}, "id: is inline"},
      {ambit_f64(AMBIT_ID, 1), "id: needs whole numbers"},
      {ambit_i64(AMBIT_ID, -1), "id: -1 is out of range"},
      {ambit_string(AMBIT_ID, "7"), "id: needs numbers"},
      {ambit_u64(AMBIT_TAGS, 1), "id: is missing"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
    REFUSED(ambit_tick_write(scene.tick, AMBIT_WRITE_REMOVE, &cases[i].field, 1), cases[i].message);
  }
  const ambit_field id = ambit_u64(AMBIT_ID, 1);
  REFUSED(ambit_tick_write(scene.tick, AMBIT_WRITE_REMOVE, AMBIT_FIELDS(id, id)),
          "id: is given twice");
  REFUSED(
      ambit_tick_write(scene.tick, AMBIT_WRITE_REMOVE, AMBIT_FIELDS(id, ambit_u64(AMBIT_CAP, 1))),
      "cap: is not a field");
  REFUSED(ambit_tick_write(scene.tick, 0, &id, 1), "kind: 0");
  REFUSED(ambit_tick_ask(scene.tick, AMBIT_ASK_SELECT, AMBIT_FIELDS(ambit_u64(AMBIT_WITH, 1 << 30)),
                         NULL),
          "with: ");

  ambit_region *all, *made;
  OK(ambit_region_new(AMBIT_REGION_EVERYTHING, NULL, 0, &all));
  REFUSED(ambit_region_new(AMBIT_REGION_INSIDE, AMBIT_FIELDS(ambit_one_region(AMBIT_OPERAND, all)),
                           &made),
          "needs a shape");
  REFUSED(ambit_region_new(AMBIT_REGION_NOT, AMBIT_FIELDS(ambit_one_region(AMBIT_OPERAND, NULL)),
                           &made),
          "is null");
  REFUSED(ambit_region_new(AMBIT_REGION_ONE_OF, AMBIT_FIELDS(id, ambit_u64(AMBIT_COUNT, 2)), &made),
          "id: has 1 values");
  ambit_region_free(all);

  const ambit_reply* reply = Run(scene);
  EXPECT(FieldOf(reply, AMBIT_UNKNOWN_REMOVES).size == 0);
  EXPECT(FieldOf(reply, AMBIT_QUERIES).as.u64 == 0);
}

void RefusedWritesAddNothing(Scene scene) {
  const ambit_field ids = ambit_u64s(AMBIT_ID, kIds, 2);
  const ambit_field points = ambit_f64s(AMBIT_POSITION, kPoints, 4);
  const double lengths[] = {1, -1}, vectors[] = {0, 0, 0, NAN}, turns[] = {1, 0, 0, 0, 0, 0, 0, 0};
  const ambit_text names[] = {{"", 0}, {"\xff", 1}};
  // In each, only the second entity is at fault, or none.
  const ambit_field faults[] = {ambit_f64s(AMBIT_RADIUS, lengths, 2),
                                ambit_f64s(AMBIT_SIGHT, lengths, 2),
                                ambit_f64s(AMBIT_VISIBLE_RANGE, lengths, 2),
                                ambit_f64s(AMBIT_PRIORITY, lengths, 2),
                                ambit_f64s(AMBIT_VELOCITY, vectors, 4),
                                ambit_f64s(AMBIT_ORIENTATION, turns, 8),
                                ambit_array(AMBIT_BODY, AMBIT_TYPE_TEXT, names, 2),
                                ambit_f64s(AMBIT_RADIUS, kPoints, 3),
                                ambit_f64s(AMBIT_VELOCITY, kPoints, 2),
                                ambit_f64s(AMBIT_ORIENTATION, turns, 4),
                                ambit_u64(AMBIT_PHASE, (uint64_t)1 << 32)};
  const int32_t kinds[] = {AMBIT_WRITE_UPSERT, AMBIT_WRITE_SET, AMBIT_WRITE_TELEPORT};
  for (size_t kind = 0; kind < 3; ++kind) {
    for (size_t i = 0; i < sizeof faults / sizeof *faults; ++i) {
      REFUSED(ambit_tick_write(scene.tick, kinds[kind], AMBIT_FIELDS(ids, points, faults[i])),
              ambit_key_name(faults[i].key));
    }
    REFUSED(ambit_tick_write(scene.tick, kinds[kind],
                             AMBIT_FIELDS(ids, ambit_f64s(AMBIT_POSITION, vectors, 4))),
            "(id 2)");
  }
  OK(ambit_tick_ask(scene.tick, AMBIT_ASK_SELECT, NULL, 0, NULL));
  const ambit_reply* reply = Run(scene);
  EXPECT(ColumnOf(reply, 0, AMBIT_ID).size == 0);
  EXPECT(FieldOf(reply, AMBIT_UNKNOWN_MOVES).size == 0);
  EXPECT(FieldOf(reply, AMBIT_UNKNOWN_PATCHES).size == 0);
}

void ServerErrorsKeepTheirMessages(Scene scene) {
  ambit_world* world;
  ambit_field column;
  FAILS(ambit_client_open_world(scene.client, "atlantis", NULL, 0, &world), AMBIT_ERROR_NOT_FOUND,
        "atlantis");

  OK(ambit_tick_write(
      scene.tick, AMBIT_WRITE_UPSERT,
      AMBIT_FIELDS(ambit_u64(AMBIT_ID, 1), ambit_f64s(AMBIT_POSITION, kPoints, 2))));
  OK(ambit_tick_ask(scene.tick, AMBIT_ASK_STANDINGS,
                    AMBIT_FIELDS(ambit_string(AMBIT_TRACK, "monza")), NULL));
  OK(ambit_tick_ask(scene.tick, AMBIT_ASK_SELECT,
                    AMBIT_FIELDS(ambit_each(ambit_u64s(AMBIT_ANCHOR, kIds, 2))), NULL));
  const ambit_reply* reply = Run(scene);
  FAILS(ambit_reply_column(reply, 0, AMBIT_ID, &column), AMBIT_ERROR_NOT_FOUND, "monza");
  OK(ambit_reply_status(reply, 1, 0));
  EXPECT(HOLDS(ColumnOf(reply, 1, AMBIT_FAILED), uint32_t, 1));
  EXPECT(HOLDS(ColumnOf(reply, 1, AMBIT_FAILED_CODE), int32_t, AMBIT_ERROR_NOT_FOUND));
  const ambit_text message = ColumnOf(reply, 1, AMBIT_FAILED_MESSAGE).as.texts[0];
  EXPECT(message.size > 0);
  FAILS(ambit_reply_status(reply, 1, 1), AMBIT_ERROR_NOT_FOUND, message.data);
}
