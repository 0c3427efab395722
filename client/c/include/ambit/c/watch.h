// Watches: standing regions that report who entered and who left.
//
// A reply or an update gives every change of members since the one taken before, as columns:
//   KEY, COUNT        U64, U32: the watches that have rows, and how many. A key may be repeated.
//   ID, CHANGE, BAND  U64, U8, U8: the rows. Applied in order, they keep a copy of members exact.
//   ENDED             U64: the keys of the watches that have ended. Their members have left.
//
// It also gives the members whose turn it is to be sent, in the watches that have a BUDGET:
//   DUE_KEY, DUE_COUNT  U64, U32: the watches that have any, and how many.
//   DUE_ID              U64: ascending within each watch.
#ifndef AMBIT_C_WATCH_H_
#define AMBIT_C_WATCH_H_

#include "ambit/c/fields.h"

#ifdef __cplusplus
extern "C" {
#endif

// A watch's settings are:
//   WHERE             Its region.
//   [ANCHOR*]         It ends when this entity does not exist at the end of a tick.
//   [INCLUDE_ANCHOR]  Flag.
//   [MARGIN*]         How far a member may stray before it leaves.
//   [STAY_WHILE]      A region that, for members, takes the place of the shapes of WHERE.
//   [CAP*]            Keeps only those with the least distance / priority.
//   [BUDGET*]         The most members that are due in one tick.
//   [BAND_LIMITS]     Rising distances. A member's band is the number of them that it is beyond.
//   [FROM*]           What the cap, the budget and the bands measure from.
//   [ALWAYS]          Members wherever they are. [ALWAYS_COUNT] splits them into a list for each.
enum {
  // Settings, and [KEY]: one for each, or else they are random. Adds a watch for each key or row.
  AMBIT_WATCH_ADD = 1,
  // WATCH (any number), and settings, which replace theirs. Only the difference is reported.
  AMBIT_WATCH_CHANGE = 2,
  // WATCH (any number). Their members leave, and they end.
  AMBIT_WATCH_DROP = 3,
  // KEY (any number). A subscription follows the watches that a writer has, or will have.
  AMBIT_WATCH_FOLLOW = 4
};

// To add or follow gives new handles in `added`, as AMBIT_TYPE_WATCH; otherwise it may be null. The
// caller frees each handle. The array itself lasts until the next such call on `tick`.
ambit_code ambit_tick_watch(ambit_tick* tick, int32_t kind, const ambit_field* fields, size_t count,
                            ambit_field* added);

// Drops the watch, with its world's next tick or its subscription's next call.
//
// Threads: a watch is used, and freed, as part of its world or subscription: never during a call of
// that on another thread.
void ambit_watch_free(ambit_watch* watch);
//   KEY            One number.
//   ACTIVE, ENDED  Flags. It is neither until the reply that starts it has been taken.
//   ID, BAND       U64, U8: its members, ascending, until the next call of its world or
//   subscription.
ambit_code ambit_watch_get(const ambit_watch* watch, ambit_key key, ambit_field* value);
// Gives -1 unless the entity is a member.
ambit_code ambit_watch_band(const ambit_watch* watch, uint64_t id, int32_t* band);
// The error that ended it, or AMBIT_OK.
ambit_code ambit_watch_status(const ambit_watch* watch);

// Who sees an entity? Gives the keys of the watches that have it as a member, as U64, ascending.
// They last until the next call of the world or subscription.
ambit_code ambit_world_watches_holding(ambit_world* world, uint64_t id, ambit_field* keys);
ambit_code ambit_subscription_watches_holding(ambit_subscription* subscription, uint64_t id,
                                              ambit_field* keys);

// Callbacks as data: what C++ would call for each handle, in the same order. Unlike the events,
// they follow handles rather than keys. When a key passes to a new watch, the old one loses its
// members and ends, and the new one gains all of its own.
//
// A callback is an AMBIT_CHANGE_*, or one of these.
enum {
  // The watch has ended, and every member has left.
  AMBIT_CALLBACK_END = 254,
  // The watch holds no key, and every edit of it that was sent has been answered. It gets no more
  // callbacks until another is sent, so a binding may stop keeping it alive.
  AMBIT_CALLBACK_RELEASE = 255
};

// From now on the watch gets those two callbacks and, unless `to_members` is 0, one for each change
// of its members. They pile up until they are taken, and are discarded if the watch is freed.
ambit_code ambit_watch_listen(ambit_watch* watch, int32_t to_members);
// Takes the callbacks that earlier calls have made due, even calls that failed. Fills in each of
// `columns` by the key that it has, with a row for each callback. They last until the next take.
//   WATCH             WATCH: whose it is.
//   CHANGE, ID, BAND  U8, U64, U8: which callback, and for a change, the member and its band.
ambit_code ambit_world_take_callbacks(ambit_world* world, ambit_field* columns, size_t count);
ambit_code ambit_subscription_take_callbacks(ambit_subscription* subscription, ambit_field* columns,
                                             size_t count);
// Call these around the handling of callbacks, on its thread. What is added to a tick between them
// outlasts ambit_tick_clear() until the tick has been sent, and a query keeps its number. Clearing
// between them leaves nothing. They may nest.
void ambit_callbacks_begin(void);
void ambit_callbacks_end(void);

// A subscription is a stream of updates from a world that others write. Threads: one at a time.
void ambit_subscription_free(ambit_subscription* subscription);
// DIMENSIONS, and IN_FLIGHT: how many changes of watches have yet to show in an update taken.
// SHARED_MEMORY: whether its updates come through that now, as they may from the first on.
ambit_code ambit_subscription_get(const ambit_subscription* subscription, ambit_key key,
                                  ambit_field* value);
// An error once it is over. After any other error from a poll or a wait, it carries on.
ambit_code ambit_subscription_status(const ambit_subscription* subscription);
// As ambit_tick_watch(). The change is sent at once, and is answered by an update.
ambit_code ambit_subscription_watch(ambit_subscription* subscription, int32_t kind,
                                    const ambit_field* fields, size_t count, ambit_field* added);
// Gives the next update, or AMBIT_OK and null if none has come.
ambit_code ambit_subscription_poll(ambit_subscription* subscription, ambit_update** update);
// Waits for it, or gives AMBIT_ERROR_DEADLINE_EXCEEDED, which loses nothing. A negative timeout is
// none.
ambit_code ambit_subscription_wait(ambit_subscription* subscription, int64_t timeout_ms,
                                   ambit_update** update);
// As ambit_world_set_signal().
ambit_code ambit_subscription_set_signal(ambit_subscription* subscription,
                                         const ambit_signal* signal);
// With KEEP_POSITIONS: writes a point for each id, as of the last update taken. It is NaN unless
// the entity is a member of some watch.
ambit_code ambit_subscription_positions(const ambit_subscription* subscription, const uint64_t* ids,
                                        size_t count, double* positions);
// With WITH: copies the chosen fields, as of the last update taken. There is a row for each id that
// is a member of some watch, in the order given.
ambit_code ambit_subscription_fields(const ambit_subscription* subscription, const uint64_t* ids,
                                     size_t count, ambit_rows** rows);

// The columns of rows last until they are freed. Threads: immutable, so safe to share.
void ambit_rows_free(ambit_rows* rows);
// ID, or another column with a value for each row, as in ambit_reply_column().
ambit_code ambit_rows_column(const ambit_rows* rows, ambit_key key, ambit_field* column);

// An update's fields last until it is freed. Threads: immutable, so safe to share.
void ambit_update_free(ambit_update* update);
// The events, and:
//   EPOCH, VERSION, FRAME, TIME  As of a reply.
//   RESET            Flag: it is the first after the server restarted.
//   MOVED, POSITION  U64, F64, with KEEP_POSITIONS: the members that have entered, been replaced or
//                    moved, and a point for each.
//   TELEPORTED       U64: those of MOVED that were teleported.
ambit_code ambit_update_get(const ambit_update* update, ambit_key key, ambit_field* value);
// With WITH: as ambit_rows_column(), for the members that have entered, been replaced or had one of
// the chosen fields change.
ambit_code ambit_update_column(const ambit_update* update, ambit_key key, ambit_field* column);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_WATCH_H_
