// Runs a scenario through the C interface, as ../README.md describes.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "ambit/ambit.h"
#include "tests/scenarios/c/command.h"
#include "tests/scenarios/c/kinds.h"
#include "tests/scenarios/c/print.h"

enum { kPatienceMs = 60000, kFirstOperand = 3 };

// A world with its tick, or a subscription.
typedef struct Handle {
  ambit_world* world;
  ambit_tick* tick;
  ambit_subscription* subscription;
  Table watches;
} Handle;

typedef struct Runner {
  ambit_client* client;
  ambit_signal* signal;
  Table handles;
  Table regions;
  Table trackers;
  Handle* current;
  ambit_reply* reply;  // The last one taken.
} Runner;

static int Is(const Command* c, const char* verbs) { return IndexOf(c->words[0], verbs) >= 0; }

static void** WatchSlot(Handle* handle, uint64_t key) {
  char name[32];
  snprintf(name, sizeof name, "%" PRIu64, key);
  return Slot(&handle->watches, name);
}

static void Close(void** slot) {
  Handle* handle = *slot;
  if (!handle) return;
  for (size_t i = 0; i < kMaxNames; ++i) ambit_watch_free(handle->watches.handles[i]);
  ambit_tick_free(handle->tick);
  ambit_world_free(handle->world);
  ambit_subscription_free(handle->subscription);
  free(handle);
  *slot = NULL;
}

static ambit_code StartWorld(const Runner* runner, Handle* handle) {
  ambit_field dimensions;
  ambit_code code = ambit_world_get(handle->world, AMBIT_DIMENSIONS, &dimensions);
  if (code == AMBIT_OK) code = ambit_tick_new((int32_t)dimensions.as.u64, &handle->tick);
  return code == AMBIT_OK ? ambit_world_set_signal(handle->world, runner->signal) : code;
}

static ambit_code Open(Runner* runner, Command* c) {
  const char* name = Take(c, AMBIT_NAME).as.chars;
  Handle* handle = calloc(1, sizeof *handle);
  Require(handle != NULL, "no memory");
  ambit_code code;
  if (Is(c, "subscribe")) {
    code = ambit_client_subscribe(runner->client, name, c->fields, c->count, &handle->subscription);
    if (code == AMBIT_OK)
      code = ambit_subscription_set_signal(handle->subscription, runner->signal);
  } else {
    code = (Is(c, "open") ? ambit_client_open_world : ambit_client_create_world)(
        runner->client, name, c->fields, c->count, &handle->world);
    if (code == AMBIT_OK) code = StartWorld(runner, handle);
  }
  void** slot = Slot(&runner->handles, c->words[1]);
  Require(*slot == NULL, "the handle is open");
  *slot = handle;
  if (code == AMBIT_OK) {
    runner->current = handle;
  } else {
    Close(slot);
  }
  return code;
}

static ambit_code Describe(const Runner* runner, Command* c) {
  const int32_t kind = InfoKind(c->words[1]);
  ambit_info* info = NULL;
  size_t rows = 0;
  const ambit_code code =
      ambit_client_describe(runner->client, kind, Take(c, AMBIT_NAME).as.chars, &info, &rows);
  for (size_t row = 0; row < rows; ++row) PrintInfo(info, kind, row);
  ambit_info_free(info);
  return code;
}

static ambit_code DefineRegion(Runner* runner, Command* c) {
  const size_t count = c->word_count - kFirstOperand;
  Values* operands = count > 0 ? AddField(c, AMBIT_OPERAND, AMBIT_TYPE_REGION, count) : NULL;
  for (size_t i = 0; i < count; ++i) {
    operands->handles[i] = *Slot(&runner->regions, c->words[kFirstOperand + i]);
  }
  ambit_region* region = NULL;
  const ambit_code code = ambit_region_new(RegionKind(c->words[2]), c->fields, c->count, &region);
  void** slot = Slot(&runner->regions, c->words[1]);
  ambit_region_free(*slot);
  *slot = region;
  return code;
}

static ambit_code UseTracker(Runner* runner, const Command* c) {
  void** slot = Slot(&runner->trackers, c->words[1]);
  if (Is(c, "ask_tracker")) return ambit_tracker_ask(*slot, runner->current->tick, NULL);
  ambit_code code;
  if (Is(c, "apply")) {
    code = ambit_tracker_apply(*slot, runner->reply, c->query);
    if (code == AMBIT_OK) PrintTracker(*slot);
  } else {
    ambit_tracker* tracker = NULL;
    code = ambit_tracker_new(c->fields, c->count, &tracker);
    ambit_tracker_free(*slot);
    *slot = tracker;
  }
  return code;
}

static void KeepWatch(Handle* handle, uint64_t key, ambit_watch* watch) {
  void** slot = WatchSlot(handle, key);
  ambit_watch_free(*slot);
  *slot = watch;
}

static ambit_code EditWatches(Handle* handle, Command* c) {
  const ambit_field keys = Take(c, AMBIT_KEY);
  if (Is(c, "members free")) {
    if (Is(c, "members")) PrintWatch(*WatchSlot(handle, keys.as.u64s[0]));
    for (size_t i = 0; Is(c, "free") && i < keys.size; ++i)
      KeepWatch(handle, keys.as.u64s[i], NULL);
    return AMBIT_OK;
  }
  if (Is(c, "change drop")) {
    Values* watches = AddField(c, AMBIT_WATCH, AMBIT_TYPE_WATCH, keys.size);
    for (size_t i = 0; i < keys.size; ++i)
      watches->handles[i] = *WatchSlot(handle, keys.as.u64s[i]);
  } else {
    c->fields[c->count++] = keys;
  }
  const int32_t kind = WatchKind(c->words[0]);
  ambit_field added = {0};
  const ambit_code code =
      handle->world
          ? ambit_tick_watch(handle->tick, kind, c->fields, c->count, &added)
          : ambit_subscription_watch(handle->subscription, kind, c->fields, c->count, &added);
  for (size_t i = 0; i < added.size; ++i) KeepWatch(handle, keys.as.u64s[i], added.as.watches[i]);
  return code;
}

static ambit_code TakeUpdate(const Runner* runner, const Command* c) {
  ambit_subscription* subscription = runner->current->subscription;
  ambit_update* update = NULL;
  ambit_code code = AMBIT_OK;
  if (Is(c, "wait")) code = ambit_subscription_wait(subscription, kPatienceMs, &update);
  while (code == AMBIT_OK && !update) {
    code = ambit_subscription_poll(subscription, &update);
    if (code == AMBIT_OK && !update) code = ambit_signal_wait(runner->signal, kPatienceMs);
  }
  if (update) PrintUpdate(update);
  ambit_update_free(update);
  return code;
}

static ambit_code Exchange(Runner* runner, const Command* c) {
  const Handle* handle = runner->current;
  ambit_reply* reply = NULL;
  ambit_code code = AMBIT_OK;
  if (Is(c, "run")) code = ambit_world_run(handle->world, handle->tick, NULL, 0, &reply);
  if (Is(c, "send")) code = ambit_world_send(handle->world, handle->tick, NULL, 0);
  if (Is(c, "run send")) Require(ambit_tick_clear(handle->tick) == AMBIT_OK, "clear");
  if (Is(c, "wait")) code = ambit_world_wait(handle->world, &reply);
  while (Is(c, "poll") && code == AMBIT_OK && !reply) {
    code = ambit_world_poll(handle->world, &reply);
    if (code == AMBIT_OK && !reply) code = ambit_signal_wait(runner->signal, kPatienceMs);
  }
  if (reply) {
    PrintReply(reply);
    ambit_reply_free(runner->reply);
    runner->reply = reply;
  }
  return code;
}

static double Seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static ambit_code Time(const Handle* handle) {
  ambit_reply* reply = NULL;
  const double start = Seconds();
  ambit_code code = ambit_world_run(handle->world, handle->tick, NULL, 0, &reply);
  if (code == AMBIT_OK) code = PrintTime(reply, Seconds() - start);
  ambit_reply_free(reply);
  Require(ambit_tick_clear(handle->tick) == AMBIT_OK, "clear");
  return code;
}

static ambit_code MemberFields(const Handle* handle, ambit_field ids) {
  ambit_rows* rows = NULL;
  const ambit_code code =
      ambit_subscription_fields(handle->subscription, ids.as.u64s, ids.size, &rows);
  if (rows) PrintMemberFields(rows);
  ambit_rows_free(rows);
  return code;
}

static ambit_code Holding(const Handle* handle, uint64_t id) {
  ambit_field keys;
  const ambit_code code = handle->world
                              ? ambit_world_watches_holding(handle->world, id, &keys)
                              : ambit_subscription_watches_holding(handle->subscription, id, &keys);
  if (code == AMBIT_OK) PrintHolding(keys);
  return code;
}

static ambit_code Do(Runner* runner, Command* c) {
  Handle* handle = runner->current;
  if (Is(c, "create open subscribe")) return Open(runner, c);
  if (Is(c, "delete")) return ambit_client_delete_world(runner->client, c->fields[0].as.chars);
  if (Is(c, "describe")) return Describe(runner, c);
  if (Is(c, "region")) return DefineRegion(runner, c);
  if (Is(c, "tracker ask_tracker apply")) return UseTracker(runner, c);
  if (Is(c, "watch change drop follow free members")) return EditWatches(handle, c);
  if (Is(c, "run send wait poll"))
    return (handle->world ? Exchange(runner, c) : TakeUpdate(runner, c));
  if (Is(c, "time")) return Time(handle);
  if (Is(c, "ask")) {
    return ambit_tick_ask(handle->tick, AskKind(c->words[1]), c->fields, c->count, NULL);
  }
  if (Is(c, "fields")) return MemberFields(handle, Take(c, AMBIT_ID));
  if (Is(c, "holding")) return Holding(handle, Take(c, AMBIT_ID).as.u64s[0]);
  if (Is(c, "use")) {
    runner->current = *Slot(&runner->handles, c->words[1]);
  } else if (Is(c, "close")) {
    Close(Slot(&runner->handles, c->words[1]));
  } else if (Is(c, "position")) {
    PrintPosition(handle->subscription, Take(c, AMBIT_ID).as.u64s[0]);
  } else {
    return ambit_tick_write(handle->tick, WriteKind(c->words[0]), c->fields, c->count);
  }
  return AMBIT_OK;
}

static void Finish(Runner* runner) {
  for (size_t i = 0; i < kMaxNames; ++i) {
    Close(&runner->handles.handles[i]);
    ambit_region_free(runner->regions.handles[i]);
    ambit_tracker_free(runner->trackers.handles[i]);
  }
  ambit_reply_free(runner->reply);
  ambit_signal_free(runner->signal);
  ambit_client_free(runner->client);
}

int main(void) {
  static Runner runner;
  const char* address = getenv("AMBIT_SERVER");
  Require(address != NULL, "AMBIT_SERVER is not set. Run this through tests/scenarios/check.py");
  Require(ambit_client_new(address, AMBIT_FIELDS(ambit_i64(AMBIT_TIMEOUT_MS, kPatienceMs)),
                           &runner.client) == AMBIT_OK &&
              ambit_signal_new(&runner.signal) == AMBIT_OK,
          address);
  static Command command;
  static char* line;
  for (size_t room = 0; getline(&line, &room, stdin) > 0; puts("."), fflush(stdout)) {
    Parse(line, &runner.regions, &command);
    const ambit_code code = Do(&runner, &command);
    if (code == AMBIT_OK) continue;
    if (Is(&command, "create open subscribe delete describe run time wait poll apply")) {
      fputs("error", stdout);
      PrintFailure(code);
    } else {
      puts("refused");
    }
  }
  Finish(&runner);
  return EXIT_SUCCESS;
}
