// A tick stream to one world. Ticks apply in the order given. After AMBIT_ERROR_DEADLINE_EXCEEDED
// or AMBIT_ERROR_UNAVAILABLE a tick never takes effect in part, twice or out of order.
//
// Threads: one at a time. Open the world once for each thread that uses it.
#ifndef AMBIT_C_WORLD_H_
#define AMBIT_C_WORLD_H_

#include "ambit/c/fields.h"

#ifdef __cplusplus
extern "C" {
#endif

// Ends its watches, and abandons the ticks in flight.
void ambit_world_free(ambit_world* world);

// NAME (CHAR), DIMENSIONS, EPOCH, and IN_FLIGHT: how many results are yet to be taken.
// SHARED_MEMORY: whether its ticks go through that now, as they may from the first reply on.
ambit_code ambit_world_get(const ambit_world* world, ambit_key key, ambit_field* value);

// Sends a tick and waits for its reply. Replies to ambit_world_send() stay queued. [TIMEOUT_MS].
ambit_code ambit_world_run(ambit_world* world, const ambit_tick* tick, const ambit_field* fields,
                           size_t count, ambit_reply** reply);

// Sends a tick without waiting; it may be changed at once. Each call that succeeds gives one result
// from one of the next two functions, in order. [TIMEOUT_MS].
ambit_code ambit_world_send(ambit_world* world, const ambit_tick* tick, const ambit_field* fields,
                            size_t count);
// Takes the oldest result, which may be an error. Gives AMBIT_OK and null if it has yet to come.
ambit_code ambit_world_poll(ambit_world* world, ambit_reply** reply);
// Waits for it. AMBIT_ERROR_FAILED_PRECONDITION if no tick is in flight.
ambit_code ambit_world_wait(ambit_world* world, ambit_reply** reply);

// For a reply that nobody will read, as after a cancelled wait: moves its events, RECOVERED,
// WRITER_LOST, LEFT_OUT and OWNERSHIP_BEGUN to the next reply taken. It must be the last one taken
// from this world, and in use on no other thread. The caller still frees it.
ambit_code ambit_world_put_back(ambit_world* world, ambit_reply* reply);

// A signal lets an event loop, or another thread, wait without holding a world or a subscription.
// It is raised when one that it is set on may have something new to poll, a missed deadline
// included. So: poll until there is nothing, wait, and repeat.
//
// Threads: safe to share.
ambit_code ambit_signal_new(ambit_signal** signal);
void ambit_signal_free(ambit_signal* signal);
// Replaces the world's signal. Null for none. One signal may serve many.
ambit_code ambit_world_set_signal(ambit_world* world, const ambit_signal* signal);
// Waits until it is raised, and lowers it, or gives AMBIT_ERROR_DEADLINE_EXCEEDED. A negative
// timeout is none.
ambit_code ambit_signal_wait(const ambit_signal* signal, int64_t timeout_ms);
// Interrupts a wait, or the next one.
ambit_code ambit_signal_raise(const ambit_signal* signal);
// A descriptor that is readable while it is raised. Do not read or close it: lower it by waiting
// with a timeout of 0.
ambit_code ambit_signal_descriptor(const ambit_signal* signal, int32_t* descriptor);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_WORLD_H_
