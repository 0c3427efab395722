#pragma once

#include "ambit/v1/tick.pb.h"
#include "core/tick/tick.h"
#include "server/codec/reply_parts.h"
#include "server/session/engine.h"

namespace ambit::server {

// Writes unknown ids, answers and events. The engine's observer is told of queries that failed.
// Ids are narrowed if the start of the reply has `narrow_ids`.
void EncodeResult(const core::TickResult& result, const Engine& engine, ReplyParts& parts);

// The same in one message, for a tick with no watches. A query that would take it to kMaxReplyBytes
// fails alone.
void EncodeWholeResult(const core::TickResult& result, const Engine& engine, v1::TickReply& reply);

}  // namespace ambit::server
