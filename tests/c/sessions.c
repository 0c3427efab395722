#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <poll.h>
#include <signal.h>

#include "check.h"

enum { kPatienceMs = 60000 };

// Entities 1, 2 and 3, of radius 1, at x = 0, 1 and 10.
static void Populate(Scene scene) {
  const int32_t ids[] = {1, 2, 3};
  const float points[] = {0, 0, 1, 0, 10, 0};
  OK(ambit_tick_write(
      scene.tick, AMBIT_WRITE_UPSERT,
      AMBIT_FIELDS(ambit_i32s(AMBIT_ID, ids, 3), ambit_f32s(AMBIT_POSITION, points, 6),
                   ambit_u64(AMBIT_RADIUS, 1))));
}

static void MoveTo(Scene scene, uint64_t id, double x) {
  const double point[] = {x, 0};
  OK(ambit_tick_write(scene.tick, AMBIT_WRITE_SET,
                      AMBIT_FIELDS(ambit_u64(AMBIT_ID, id), ambit_f64s(AMBIT_POSITION, point, 2))));
}

static int Readable(const ambit_signal* signal, int timeout_ms) {
  struct pollfd watched = {.events = POLLIN};
  OK(ambit_signal_descriptor(signal, &watched.fd));
  return poll(&watched, 1, timeout_ms) == 1;
}

void ColumnsGoInAndComeOut(Scene scene) {
  const uint64_t ids[] = {1, 2, 3};
  const double origin[] = {0, 0}, half_turns[] = {0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0};
  const ambit_text names[] = {{"", 0}, {"tank", 4}};
  const uint32_t indexes[] = {1, 0, 1}, counts[] = {2, 0, 1};
  ambit_field orientations = ambit_f64s(AMBIT_ORIENTATION, half_turns, 12);
  orientations.flags |= AMBIT_XYZW;
  Populate(scene);
  OK(ambit_tick_write(
      scene.tick, AMBIT_WRITE_DEFINE_BODY,
      AMBIT_FIELDS(ambit_string(AMBIT_NAME, "tank"), ambit_f64s(AMBIT_CENTER, origin, 2),
                   ambit_f64(AMBIT_RADIUS, 2))));
  OK(ambit_tick_write(scene.tick, AMBIT_WRITE_SET,
                      AMBIT_FIELDS(ambit_u64s(AMBIT_ID, ids, 3), ambit_u64s(AMBIT_TAGS, ids, 3),
                                   ambit_u64(AMBIT_ADD_TAGS, 8), ambit_u64(AMBIT_REMOVE_TAGS, 1),
                                   orientations, ambit_array(AMBIT_BODY, AMBIT_TYPE_TEXT, names, 2),
                                   ambit_u32s(AMBIT_BODY_INDEX, indexes, 3))));
  ambit_region* listed;
  OK(ambit_region_new(
      AMBIT_REGION_ONE_OF,
      AMBIT_FIELDS(ambit_u64s(AMBIT_ID, ids, 3), ambit_u32s(AMBIT_COUNT, counts, 3)), &listed));
  OK(ambit_tick_ask(
      scene.tick, AMBIT_ASK_SELECT,
      AMBIT_FIELDS(
          ambit_one_region(AMBIT_WHERE, listed), ambit_u64(AMBIT_ORDER, AMBIT_ORDER_ID),
          ambit_u64(AMBIT_WITH, AMBIT_WITH_TAGS | AMBIT_WITH_BODIES | AMBIT_WITH_ORIENTATIONS)),
      NULL));
  ambit_region_free(listed);

  const ambit_reply* reply = Run(scene);
  EXPECT(HOLDS(ColumnOf(reply, 0, AMBIT_COUNT), uint32_t, 2, 0, 1));
  EXPECT(HOLDS(ColumnOf(reply, 0, AMBIT_START), uint64_t, 0, 2, 2, 3));
  EXPECT(HOLDS(ColumnOf(reply, 0, AMBIT_TAGS), uint64_t, 8, 10, 10));
  EXPECT(HOLDS(ColumnOf(reply, 0, AMBIT_ORIENTATION), double, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1));
  EXPECT(HOLDS(ColumnOf(reply, 0, AMBIT_BODY_INDEX), uint32_t, 0, 1, 0));
  EXPECT(strcmp(ColumnOf(reply, 0, AMBIT_BODY).as.texts[0].data, "tank") == 0);
  EXPECT(ColumnOf(reply, 0, AMBIT_RADIUS).size == 0);
  EXPECT(FieldOf(reply, AMBIT_FRAME).size == 0);

  ambit_info* info;
  size_t rows;
  ambit_field radii;
  OK(ambit_client_describe(scene.client, AMBIT_INFO_BODIES, "test", &info, &rows));
  OK(ambit_info_get(info, 0, AMBIT_RADIUS, &radii));
  EXPECT(rows == 1 && HOLDS(radii, double, 2));
  REFUSED(ambit_info_get(info, 1, AMBIT_RADIUS, &radii), "row: 1");
  ambit_info_free(info);
}

void WatchesReachASubscription(Scene scene) {
  ambit_region* around;
  ambit_field added, value;
  OK(ambit_region_new(AMBIT_REGION_AROUND, AMBIT_FIELDS(ambit_f64(AMBIT_RADIUS, 3)), &around));
  const ambit_field where = ambit_one_region(AMBIT_WHERE, around), key = ambit_u64(AMBIT_KEY, 40);
  Populate(scene);
  OK(ambit_tick_watch(scene.tick, AMBIT_WATCH_ADD,
                      AMBIT_FIELDS(where, key, ambit_u64(AMBIT_ANCHOR, 1)), &added));
  ambit_watch* watch = added.as.watches[0];
  EXPECT(HOLDS(FieldOf(Run(scene), AMBIT_ID), uint64_t, 2));

  ambit_watch* const twice[] = {watch, watch};
  REFUSED(ambit_tick_watch(scene.tick, AMBIT_WATCH_CHANGE,
                           AMBIT_FIELDS(where, ambit_array(AMBIT_WATCH, AMBIT_TYPE_WATCH, twice, 2),
                                        ambit_u64(AMBIT_ANCHOR, 2)),
                           NULL),
          "twice");
  OK(ambit_tick_watch(
      scene.tick, AMBIT_WATCH_CHANGE,
      AMBIT_FIELDS(where, ambit_one_watch(AMBIT_WATCH, watch), ambit_u64(AMBIT_ANCHOR, 2)), NULL));
  EXPECT(HOLDS(FieldOf(Run(scene), AMBIT_CHANGE), uint8_t, AMBIT_CHANGE_ENTERED,
               AMBIT_CHANGE_LEFT_UNMATCHED));
  OK(ambit_watch_get(watch, AMBIT_ID, &value));
  EXPECT(HOLDS(value, uint64_t, 1));

  ambit_subscription* gateway;
  ambit_signal* signal;
  ambit_update* update;
  OK(ambit_client_subscribe(scene.client, "test", AMBIT_FIELDS(ambit_u64(AMBIT_KEEP_POSITIONS, 1)),
                            &gateway));
  OK(ambit_signal_new(&signal));
  OK(ambit_subscription_set_signal(gateway, signal));
  OK(ambit_subscription_watch(gateway, AMBIT_WATCH_FOLLOW, &key, 1, &added));
  ambit_watch* followed = added.as.watches[0];
  do {
    OK(ambit_signal_wait(signal, kPatienceMs));
    OK(ambit_subscription_poll(gateway, &update));
  } while (update == NULL);
  const uint64_t ids[] = {1, 3};
  double points[4];
  OK(ambit_subscription_positions(gateway, ids, 2, points));
  EXPECT(points[0] == 0 && points[1] == 0 && isnan(points[2]) && isnan(points[3]));
  ambit_rows* rows;
  REFUSED(ambit_subscription_fields(gateway, NULL, 2, &rows), "ids: is null");
  REFUSED(ambit_update_column(update, AMBIT_CAP, &value), "key: cap");

  // Handles outlive what gave them.
  ambit_signal_free(signal);
  ambit_subscription_free(gateway);
  OK(ambit_update_get(update, AMBIT_ID, &value));
  EXPECT(HOLDS(value, uint64_t, 1));
  ambit_update_free(update);
  ambit_watch_free(followed);
  ambit_watch_free(watch);
  ambit_region_free(around);
}

// Adds a watch of what is near an entity, under the key 40.
static ambit_watch* AddWatch(Scene scene, uint64_t anchor) {
  ambit_region* around;
  ambit_field added;
  OK(ambit_region_new(AMBIT_REGION_AROUND, AMBIT_FIELDS(ambit_f64(AMBIT_RADIUS, 3)), &around));
  OK(ambit_tick_watch(scene.tick, AMBIT_WATCH_ADD,
                      AMBIT_FIELDS(ambit_one_region(AMBIT_WHERE, around), ambit_u64(AMBIT_KEY, 40),
                                   ambit_u64(AMBIT_ANCHOR, anchor)),
                      &added));
  ambit_region_free(around);
  return added.as.watches[0];
}

void CallbacksFollowHandles(Scene scene) {
  ambit_field due[] = {{.key = AMBIT_WATCH}, {.key = AMBIT_CHANGE}, {.key = AMBIT_ID}};
  ambit_field unknown = {.key = AMBIT_RADIUS};
  Populate(scene);
  ambit_watch* first = AddWatch(scene, 1);
  Run(scene);

  // Listening starts from the members that the watch has now.
  OK(ambit_watch_listen(first, 1));
  ambit_watch* second = AddWatch(scene, 2);
  OK(ambit_watch_listen(second, 1));
  Run(scene);
  REFUSED(ambit_world_take_callbacks(scene.world, &unknown, 1), "radius");
  OK(ambit_world_take_callbacks(scene.world, due, 3));
  EXPECT(HOLDS(due[0], ambit_watch*, first, first, second, first));
  EXPECT(HOLDS(due[1], uint8_t, AMBIT_CHANGE_LEFT_ENDED, AMBIT_CALLBACK_END, AMBIT_CHANGE_ENTERED,
               AMBIT_CALLBACK_RELEASE));
  EXPECT(HOLDS(due[2], uint64_t, 2, 0, 1, 0));

  // A watch that has ended is not released while an edit of it is on its way.
  OK(ambit_watch_listen(second, 0));
  OK(ambit_tick_watch(scene.tick, AMBIT_WATCH_DROP,
                      AMBIT_FIELDS(ambit_one_watch(AMBIT_WATCH, second)), NULL));
  ambit_reply* reply;
  OK(ambit_world_run(scene.world, scene.tick, NULL, 0, &reply));
  ambit_reply_free(reply);
  OK(ambit_world_send(scene.world, scene.tick, NULL, 0));
  OK(ambit_world_take_callbacks(scene.world, due, 3));
  EXPECT(HOLDS(due[1], uint8_t, AMBIT_CALLBACK_END));
  OK(ambit_world_wait(scene.world, &reply));
  ambit_reply_free(reply);
  OK(ambit_world_take_callbacks(scene.world, due, 3));
  EXPECT(HOLDS(due[0], ambit_watch*, second) && HOLDS(due[1], uint8_t, AMBIT_CALLBACK_RELEASE));
  ambit_watch_free(first);
  ambit_watch_free(second);

  // The callbacks of a handle go with it.
  ambit_watch* freed = AddWatch(scene, 1);
  OK(ambit_watch_listen(freed, 1));
  EXPECT(HOLDS(FieldOf(Run(scene), AMBIT_ID), uint64_t, 2));
  ambit_watch_free(freed);
  OK(ambit_world_take_callbacks(scene.world, due, 3));
  EXPECT(due[0].size == 0);
}

void CallbacksWritesOutlastClearing(Scene scene) {
  Populate(scene);
  ambit_watch* watch = AddWatch(scene, 1);
  Run(scene);
  ambit_callbacks_begin();
  MoveTo(scene, 3, 2);
  ambit_callbacks_end();
  MoveTo(scene, 2, 50);
  OK(ambit_tick_clear(scene.tick));
  EXPECT(HOLDS(FieldOf(Run(scene), AMBIT_ID), uint64_t, 3));
  ambit_watch_free(watch);
}

// A server that is stopped for long enough is as good as gone.
void AnOutageLeavesOutWhatIsBad(Scene scene) {
  ambit_reply* reply = NULL;
  ambit_code code = AMBIT_OK;
  Populate(scene);
  Run(scene);
  EXPECT(kill(scene.server_process, SIGSTOP) == 0);
  for (int ticks = 0; ticks < 10000 && code != AMBIT_ERROR_UNAVAILABLE; ++ticks) {
    code = ambit_world_run(scene.world, scene.tick, AMBIT_FIELDS(ambit_u64(AMBIT_TIMEOUT_MS, 1)),
                           &reply);
    ambit_reply_free(reply);
  }
  OK(ambit_tick_write(scene.tick, AMBIT_WRITE_SET,
                      AMBIT_FIELDS(ambit_u64(AMBIT_ID, 1), ambit_string(AMBIT_BODY, "tnak"))));
  EXPECT(ambit_world_run(scene.world, scene.tick, NULL, 0, &reply) == AMBIT_ERROR_UNAVAILABLE);
  OK(ambit_tick_clear(scene.tick));
  EXPECT(kill(scene.server_process, SIGCONT) == 0);
  for (int ms = 0; ms < kPatienceMs && code == AMBIT_ERROR_UNAVAILABLE; ++ms) {
    poll(NULL, 0, 1);
    code = ambit_world_run(scene.world, scene.tick, NULL, 0, &reply);
  }
  OK(code);
  const ambit_field left_out = FieldOf(reply, AMBIT_LEFT_OUT);
  EXPECT(left_out.size == 1 && strstr(left_out.as.texts[0].data, "tnak"));
  ambit_reply_free(reply);
  EXPECT(FieldOf(Run(scene), AMBIT_LEFT_OUT).size == 0);
}

void AReplyCanBePutBack(Scene scene) {
  ambit_reply* unread;
  Populate(scene);
  ambit_watch* watch = AddWatch(scene, 1);
  OK(ambit_world_run(scene.world, scene.tick, NULL, 0, &unread));
  OK(ambit_world_put_back(scene.world, unread));
  EXPECT(FieldOf(unread, AMBIT_ID).size == 0);
  ambit_reply_free(unread);
  OK(ambit_tick_clear(scene.tick));
  MoveTo(scene, 3, 2);
  EXPECT(HOLDS(FieldOf(Run(scene), AMBIT_ID), uint64_t, 2, 3));
  ambit_watch_free(watch);
}

void TrackersReportChanges(Scene scene) {
  ambit_tracker* tracker;
  ambit_field begun, ended;
  uint32_t query;
  OK(ambit_tracker_new(NULL, 0, &tracker));
  Populate(scene);
  OK(ambit_tracker_ask(tracker, scene.tick, &query));
  OK(ambit_tracker_apply(tracker, Run(scene), query));
  MoveTo(scene, 2, 9);
  OK(ambit_tracker_ask(tracker, scene.tick, &query));
  OK(ambit_tracker_apply(tracker, Run(scene), query));
  OK(ambit_tracker_get(tracker, AMBIT_BEGUN, &begun));
  OK(ambit_tracker_get(tracker, AMBIT_ENDED, &ended));
  EXPECT(HOLDS(begun, uint64_t, 2, 3) && HOLDS(ended, uint64_t, 1, 2));
  ambit_tracker_free(tracker);
}

// Takes a result as an event loop would.
static ambit_code Await(ambit_world* world, const ambit_signal* signal, ambit_reply** reply) {
  ambit_code code;
  do {
    EXPECT(Readable(signal, kPatienceMs));
    OK(ambit_signal_wait(signal, 0));
    code = ambit_world_poll(world, reply);
  } while (code == AMBIT_OK && *reply == NULL);
  return code;
}

void SignalsTellWhenToPoll(Scene scene) {
  ambit_signal* signal;
  ambit_reply* reply;
  OK(ambit_signal_new(&signal));
  FAILS(ambit_signal_wait(signal, 1), AMBIT_ERROR_DEADLINE_EXCEEDED, "signal");
  OK(ambit_signal_raise(signal));
  EXPECT(Readable(signal, kPatienceMs));
  OK(ambit_signal_wait(signal, -1));
  EXPECT(!Readable(signal, 0));

  OK(ambit_world_set_signal(scene.world, signal));
  OK(ambit_world_send(scene.world, scene.tick,
                      AMBIT_FIELDS(ambit_u64(AMBIT_TIMEOUT_MS, 2 * kPatienceMs))));
  OK(Await(scene.world, signal, &reply));
  ambit_reply_free(reply);

  // With the server stopped, only the deadline can raise it.
  EXPECT(kill(scene.server_process, SIGSTOP) == 0);
  ambit_code code = AMBIT_OK;
  for (int ticks = 0; ticks < 1000 && code == AMBIT_OK; ++ticks) {  // It may not stop at once.
    OK(ambit_world_send(scene.world, scene.tick, AMBIT_FIELDS(ambit_u64(AMBIT_TIMEOUT_MS, 20))));
    code = Await(scene.world, signal, &reply);
    ambit_reply_free(reply);
  }
  EXPECT(code == AMBIT_ERROR_DEADLINE_EXCEEDED);
  EXPECT(kill(scene.server_process, SIGCONT) == 0);
  ambit_signal_free(signal);
}
