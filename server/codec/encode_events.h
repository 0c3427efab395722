#pragma once

#include "core/watch/events.h"
#include "server/codec/reply_parts.h"

namespace ambit::server {

// Each part gets whole rows, with the keys and counts of just those. No events leave the field
// unset.
void EncodeEvents(const core::Events& events, ReplyParts& parts);
void EncodeEvents(const core::Events& events, UpdateParts& parts);

}  // namespace ambit::server
