#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/tick/tick.h"
#include "core/writers/recovery.h"
#include "proto/wire/messages.h"
#include "server/codec/reply_parts.h"

namespace ambit::server {

struct ResultContext {
  const core::Limits& limits;  // Quoted by the failures of questions that passed one.
  // Called with each query's status, which may be OK, and with each limit that questions passed.
  absl::FunctionRef<void(const absl::Status&)> note_refusal;
};

// Writes unknown ids, answers, events and the receipt. `narrow_ids` is as in the request.
void EncodeResult(const core::TickResult& result, const ResultContext& context, bool narrow_ids,
                  ReplyParts& parts);

// Refuses a TickOnce whose reply could not hold its unknown ids, and an error for each query.
absl::Status CheckReplyFits(core::World& world, const core::Tick& tick);

// Writes the result of a tick with no watches in one part, which must have no limit. A query that
// would take it to kMaxReplyBytes fails alone.
void EncodeWholeResult(const core::TickResult& result, const ResultContext& context,
                       ReplyParts& parts);

// The `writers` of a reply or an update: none if they are those last `sent`, which it updates.
std::optional<wire::Writers> WritersIfChanged(const core::WriterList& writers,
                                              core::WriterList& sent);

}  // namespace ambit::server
