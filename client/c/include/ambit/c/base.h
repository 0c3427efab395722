// Handles and errors.
#ifndef AMBIT_C_BASE_H_
#define AMBIT_C_BASE_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ambit_client ambit_client;
typedef struct ambit_info ambit_info;
typedef struct ambit_region ambit_region;
typedef struct ambit_reply ambit_reply;
typedef struct ambit_rows ambit_rows;
typedef struct ambit_signal ambit_signal;
typedef struct ambit_subscription ambit_subscription;
typedef struct ambit_tick ambit_tick;
typedef struct ambit_tracker ambit_tracker;
typedef struct ambit_update ambit_update;
typedef struct ambit_watch ambit_watch;
typedef struct ambit_world ambit_world;

// Why a call failed. The values are gRPC's.
typedef int32_t ambit_code;
enum {
  AMBIT_OK = 0,                         // It did not fail.
  AMBIT_ERROR_CANCELLED = 1,            // The call was cancelled.
  AMBIT_ERROR_UNKNOWN = 2,              // No other code fits.
  AMBIT_ERROR_INVALID_ARGUMENT = 3,     // A value is bad. The message names it.
  AMBIT_ERROR_DEADLINE_EXCEEDED = 4,    // No reply came in time. A tick may still apply.
  AMBIT_ERROR_NOT_FOUND = 5,            // There is no such world, entity, body or track.
  AMBIT_ERROR_ALREADY_EXISTS = 6,       // A world has other settings, or a watch's key is taken.
  AMBIT_ERROR_PERMISSION_DENIED = 7,    // The token is read-only.
  AMBIT_ERROR_RESOURCE_EXHAUSTED = 8,   // A limit was passed.
  AMBIT_ERROR_FAILED_PRECONDITION = 9,  // The world is not in the state that the call needs.
  AMBIT_ERROR_ABORTED = 10,             // Something that the call builds on was lost.
  AMBIT_ERROR_OUT_OF_RANGE = 11,        // The world's history does not hold that moment.
  AMBIT_ERROR_UNIMPLEMENTED = 12,       // The server does not have the call.
  AMBIT_ERROR_INTERNAL = 13,            // A fault in ambit.
  AMBIT_ERROR_UNAVAILABLE = 14,         // The server cannot be reached. A retry may succeed.
  AMBIT_ERROR_DATA_LOSS = 15,           // Data was corrupted.
  AMBIT_ERROR_UNAUTHENTICATED = 16      // The token is missing or wrong, or TLS failed.
};

// The message of the last call that failed on this thread, which is the server's if the server
// refused it. Never null. It lasts until another call fails on this thread.
const char* ambit_last_error(void);

// The library's version, such as "0.1.0".
const char* ambit_version(void);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_BASE_H_
