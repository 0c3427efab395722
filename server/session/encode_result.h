#pragma once

#include "ambit/v1/tick.pb.h"
#include "core/base/limits.h"
#include "core/tick/tick.h"
#include "server/session/reply_parts.h"

namespace ambit::server {

// Writes unknown ids, answers and events. `limits` are those that the tick ran under.
void EncodeResult(const core::TickResult& result, const core::Limits& limits, ReplyParts& parts);

// The same in one message, for a tick with no watches. A query that would take it to kMaxReplyBytes
// fails alone.
void EncodeWholeResult(const core::TickResult& result, const core::Limits& limits,
                       v1::TickReply& reply);

}  // namespace ambit::server
