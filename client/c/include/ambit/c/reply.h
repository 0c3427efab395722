// What a tick that was applied returned. Its fields last until it is freed.
//
// Threads: immutable, so safe to share.
#ifndef AMBIT_C_REPLY_H_
#define AMBIT_C_REPLY_H_

#include "ambit/c/fields.h"

#ifdef __cplusplus
extern "C" {
#endif

void ambit_reply_free(ambit_reply* reply);

//   SEQUENCE         Counts up from 1 with each tick sent through one handle.
//   EPOCH, VERSION   Of the world that the questions saw.
//   FRAME, TIME      As set on the tick, or absent. TIME is F64.
//   QUERIES          How many it answers.
//   OWNERSHIP_BEGUN  Flag: the handle has a grace period, and owned nothing until now.
//   RECOVERED        Flag: the handle has sent its state again since its last reply.
//   RESTORING        Flag: other writers have yet to return after a restart.
//   WRITER_LOST      Flag: a writer has not returned in time, so what it held may be gone.
//   LEFT_OUT         TEXT: a message for each write of an outage that the server would refuse.
//   UNKNOWN_REMOVES, UNKNOWN_PATCHES, UNKNOWN_MOVES, UNKNOWN_PLACINGS  U64: ids of no entity.
//   UNKNOWN_OBSTACLES  U64: ids of no obstacle, which a tick removed or patched.
// It also gives the events and the members that are due, as ambit/c/watch.h states.
ambit_code ambit_reply_get(const ambit_reply* reply, ambit_key key, ambit_field* value);

// The error of a query that failed as a whole, or else that of the question, or AMBIT_OK.
ambit_code ambit_reply_status(const ambit_reply* reply, uint32_t query, size_t question);

// Gives a whole column of a query's answers, or the error of a query that failed as a whole. The
// rows of all its questions are end to end. A column that was not asked for is empty.
//
//   COUNT           U32: how many rows each question has, or would have but for COUNT_ONLY.
//   START           U64: question q has rows START[q] up to START[q + 1].
//   FAILED          U32: the questions that failed alone, ascending. They have no rows, but for a
//                   line of sight or a fit, which has a blank one whose ID is UINT64_MAX.
//   FAILED_CODE     I32, for each of those.
//   FAILED_MESSAGE  TEXT, for each of those.
//   REPORT          One number, which counts the reports to a tracker's query.
//
// ambit/c/keys.h has the columns with a value for each row, and their types. Those of TEXT, BODY
// and TRACK, are instead the names that BODY_INDEX and TRACK_INDEX (U32, for each row) count into.
ambit_code ambit_reply_column(const ambit_reply* reply, uint32_t query, ambit_key key,
                              ambit_field* column);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_REPLY_H_
