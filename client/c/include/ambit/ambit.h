// The C interface, in C99. Including this header is enough. Link libambit_c.so.
//
// Stability: functions, numbers and the layout of the two structs never change. Releases only add.
//
// Errors: a function that can fail returns an ambit_code, and ambit_last_error() then has the
// message. It has changed nothing, and any handle or field that it was to give is null or empty. A
// null or malformed argument is AMBIT_ERROR_INVALID_ARGUMENT. Nothing throws, aborts or calls back.
//
// Ownership: a call copies what it needs of its arguments. Whoever is given a handle frees it once,
// with the _free function of its type, which ignores null. Handles may be freed in any order.
#ifndef AMBIT_AMBIT_H_
#define AMBIT_AMBIT_H_

#include "ambit/c/base.h"
#include "ambit/c/client.h"
#include "ambit/c/enums.h"
#include "ambit/c/fields.h"
#include "ambit/c/keys.h"
#include "ambit/c/query.h"
#include "ambit/c/region.h"
#include "ambit/c/reply.h"
#include "ambit/c/tick.h"
#include "ambit/c/track_distance.h"
#include "ambit/c/watch.h"
#include "ambit/c/world.h"

#endif  // AMBIT_AMBIT_H_
