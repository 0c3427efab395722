// Usage: ambit_c_calls ADDRESS SERVER_PID. What answers should be is left to tests/scenarios.
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

void Expect(int holds, const char* file, int line, const char* text) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s\nlast error: %s\n", file, line, text, ambit_last_error());
  _Exit(1);
}

int Holds(ambit_field field, const void* elements, size_t bytes, size_t element_bytes) {
  return field.size * element_bytes == bytes && memcmp(field.as.data, elements, bytes) == 0;
}

ambit_field ColumnOf(const ambit_reply* reply, uint32_t query, ambit_key key) {
  ambit_field column;
  OK(ambit_reply_column(reply, query, key, &column));
  return column;
}

ambit_field FieldOf(const ambit_reply* reply, ambit_key key) {
  ambit_field value;
  OK(ambit_reply_get(reply, key, &value));
  return value;
}

const ambit_reply* Run(Scene scene) {
  static ambit_reply* reply;
  ambit_reply_free(reply);
  OK(ambit_world_run(scene.world, scene.tick, NULL, 0, &reply));
  OK(ambit_tick_clear(scene.tick));
  return reply;
}

int main(int argc, char** argv) {
  void (*const tests[])(Scene) = {NullsAreRefused,
                                  MalformedFieldsAreRefused,
                                  RefusedWritesAddNothing,
                                  ServerErrorsKeepTheirMessages,
                                  ColumnsGoInAndComeOut,
                                  WatchesReachASubscription,
                                  CallbacksFollowHandles,
                                  AReplyCanBePutBack,
                                  TrackersReportChanges,
                                  SignalsTellWhenToPoll,
                                  CallbacksWritesOutlastClearing,
                                  AnOutageLeavesOutWhatIsBad};
  EXPECT(argc == 3);
  Scene scene = {.server_process = atoi(argv[2])};
  EXPECT(scene.server_process > 1);
  OK(ambit_client_new(argv[1], AMBIT_FIELDS(ambit_u64(AMBIT_TIMEOUT_MS, 60000)), &scene.client));
  for (size_t i = 0; i < sizeof tests / sizeof *tests; ++i) {
    OK(ambit_client_create_world(scene.client, "test", AMBIT_FIELDS(ambit_u64(AMBIT_DIMENSIONS, 2)),
                                 &scene.world));
    OK(ambit_tick_new(2, &scene.tick));
    tests[i](scene);
    ambit_world_free(scene.world);
    ambit_tick_free(scene.tick);
    OK(ambit_client_delete_world(scene.client, "test"));
  }
  ambit_client_free(scene.client);
}
