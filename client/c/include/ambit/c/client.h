// A connection to a server, made on first use. What is opened through it keeps it alive.
//
// Threads: a client and an info are safe to share.
#ifndef AMBIT_C_CLIENT_H_
#define AMBIT_C_CLIENT_H_

#include "ambit/c/fields.h"

#ifdef __cplusplus
extern "C" {
#endif

// `address` is "host:port" or "unix:PATH", or null for 127.0.0.1:7420.
//   [TIMEOUT_MS]          The deadline of each call that does not give its own. 10,000.
//   [WAIT_FOR_SERVER]     Flag: if no server is listening, keep trying until the deadline.
//   [MAX_IN_FLIGHT]       How many ticks one world may have outstanding. 64.
//   [WRITER_PATIENCE_MS]  How long a restored world waits for its other writers. 5,000.
//   [TLS]                 Flag: use TLS. Any of the next four implies it.
//   [TLS_CA_FILE]         Text: the authorities that may vouch for the server. The system's.
//   [TLS_CERT_FILE]       Text: the client's certificate chain, for mutual TLS.
//   [TLS_KEY_FILE]        Text: its private key. All three files are in PEM form.
//   [TLS_SERVER_NAME]     Text: the name in the server's certificate. The address's host.
//   [TOKEN]               Text: for a server that requires one.
//   [TOKEN_FILE]          Text: instead, a file that holds it, and may be replaced at any time.
//   [ALLOW_INSECURE]      Flag: let a token go without TLS to an address beyond loopback.
//   [SHARED_MEMORY]       Flag: use shared memory with a server on this machine. On.
// A token or a file that is unusable makes every call AMBIT_ERROR_INVALID_ARGUMENT.
ambit_code ambit_client_new(const char* address, const ambit_field* fields, size_t count,
                            ambit_client** client);
void ambit_client_free(ambit_client* client);

// Opens a world to write to and ask of. AMBIT_ERROR_NOT_FOUND if there is none.
//   [GRACE_MS]  Makes the handle own the entities that it upserts. They are removed once it has
//               been freed or cut off for this long.
//   [RECOVER]   Flag: send this handle's state again after the server restarts. 1.
ambit_code ambit_client_open_world(const ambit_client* client, const char* name,
                                   const ambit_field* fields, size_t count, ambit_world** world);

// Creates the world, or opens it if it exists with the same settings. The fields above, and:
//   [DIMENSIONS]     1 to 16. 3.
//   [HISTORY]        How many ticks before the latest to keep for rewinding. 0.
//   [AXES]           The engine whose axes it has: one of AMBIT_AXES_*. Needs 2 or 3 dimensions.
//   [GROUND_AXES]    Or only the two axes that circles, sectors, polygons and tracks lie on. 0, 1.
//   [START_OFFLINE]  Flag: if no server is listening, succeed at once, as if in an outage.
ambit_code ambit_client_create_world(const ambit_client* client, const char* name,
                                     const ambit_field* fields, size_t count, ambit_world** world);

ambit_code ambit_client_delete_world(const ambit_client* client, const char* name);

// Opens a world only to watch it.
//   [KEEP_POSITIONS]  Flag: keep the position of every member, and say which have moved.
//   [WITH]            A mask of AMBIT_WITH_*, but for DISTANCES and CONTACTS: keep those fields of
//                     every member, and say whose have changed.
//   [RECOVER]         Flag: carry on after the server restarts. 1.
ambit_code ambit_client_subscribe(const ambit_client* client, const char* world,
                                  const ambit_field* fields, size_t count,
                                  ambit_subscription** subscription);

// What can be described, and what each row then has. Text is CHAR, and lists of reals are F64.
enum {
  // One row: SERVER_VERSION, SIMD_TARGET, DISTANCE_KERNEL (texts), THREADS.
  AMBIT_INFO_SERVER = 1,
  // A row for each world: NAME, DIMENSIONS, HISTORY, AXES, GROUND_AXES (I32), EPOCH, VERSION,
  // ENTITIES, OBSTACLES, WATCHES, INSTANCE (new each time the server starts).
  AMBIT_INFO_WORLDS = 2,
  // The same for one world.
  AMBIT_INFO_WORLD = 3,
  // A row for each of a world's bodies: the fields of AMBIT_WRITE_DEFINE_BODY.
  AMBIT_INFO_BODIES = 4,
  // A row for each of its tracks: the fields of AMBIT_WRITE_DEFINE_TRACK, LENGTH (F64), SEGMENTS.
  AMBIT_INFO_TRACKS = 5,
  // The same, with only NAME, OPEN and PARENT of each definition.
  AMBIT_INFO_TRACK_SUMMARIES = 6,
  // A row for each of its geometries, and then for each obstacle: the fields of
  // AMBIT_WRITE_DEFINE_GEOMETRY or AMBIT_WRITE_UPSERT_OBSTACLE, and OBSTACLE, which is 1 for an
  // obstacle.
  AMBIT_INFO_LEVEL = 7
};

// `world` is not used for the first two kinds.
ambit_code ambit_client_describe(const ambit_client* client, int32_t kind, const char* world,
                                 ambit_info** info, size_t* rows);
ambit_code ambit_info_get(const ambit_info* info, size_t row, ambit_key key, ambit_field* value);
void ambit_info_free(ambit_info* info);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_CLIENT_H_
