#pragma once

#include "core/schema/values.h"
#include "core/watch/events.h"
#include "server/codec/reply_parts.h"

namespace ambit::server {

// Writes `events` as this field of a reply or an update, which no events leave unset. Each part
// gets whole rows, with the keys and counts of just those.
void EncodeEvents(const core::Field& field, const core::Events& events, ReplyParts& parts);

}  // namespace ambit::server
