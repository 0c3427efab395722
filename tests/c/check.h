// Checks for tests in C. The first that fails ends the program.
#pragma once

#include <string.h>

#include "ambit/ambit.h"

void Expect(int holds, const char* file, int line, const char* text);

#define EXPECT(condition) Expect((condition) != 0, __FILE__, __LINE__, #condition)
#define OK(call) EXPECT((call) == AMBIT_OK)
#define FAILS(call, code, message) EXPECT((call) == (code) && strstr(ambit_last_error(), message))
#define REFUSED(call, message) FAILS(call, AMBIT_ERROR_INVALID_ARGUMENT, message)

// Whether a field holds exactly these elements.
#define HOLDS(field, element, ...)                                                     \
  Holds(field, (const element[]){__VA_ARGS__}, sizeof((const element[]){__VA_ARGS__}), \
        sizeof(element))
int Holds(ambit_field field, const void* elements, size_t bytes, size_t element_bytes);

ambit_field ColumnOf(const ambit_reply* reply, uint32_t query, ambit_key key);
ambit_field FieldOf(const ambit_reply* reply, ambit_key key);

// Each has a new world of two dimensions, named "test", and an empty tick.
typedef struct Scene {
  ambit_client* client;
  ambit_world* world;
  ambit_tick* tick;
  int server_process;
} Scene;

// Runs the tick and empties it. The reply lasts until the next call.
const ambit_reply* Run(Scene scene);

void NullsAreRefused(Scene scene);
void MalformedFieldsAreRefused(Scene scene);
void RefusedWritesAddNothing(Scene scene);
void ServerErrorsKeepTheirMessages(Scene scene);
void ColumnsGoInAndComeOut(Scene scene);
void WatchesReachASubscription(Scene scene);
void CallbacksFollowHandles(Scene scene);
void CallbacksWritesOutlastClearing(Scene scene);
void AnOutageLeavesOutWhatIsBad(Scene scene);
void AReplyCanBePutBack(Scene scene);
void TrackersReportChanges(Scene scene);
void SignalsTellWhenToPoll(Scene scene);
