#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "ambit/v1/tick.pb.h"
#include "core/tick/tick.h"
#include "core/writers/recovery.h"
#include "server/codec/reply_parts.h"

namespace ambit::server {

struct ResultContext {
  const core::Limits& limits;  // Quoted by the failures of questions that passed one.
  // Called with each query's status, which may be OK, and with each limit that questions passed.
  absl::FunctionRef<void(const absl::Status&)> note_refusal;
};

// Writes unknown ids, answers, events and the receipt.
// Ids are narrowed if the start of the reply has `narrow_ids`.
void EncodeResult(const core::TickResult& result, const ResultContext& context, ReplyParts& parts);

// Refuses a TickOnce whose reply could not hold its unknown ids, and an error for each query.
absl::Status CheckReplyFits(core::World& world, const core::Tick& tick);

// Writes the result of a tick with no watches in one message. A query that would take the message
// to kMaxReplyBytes fails alone.
void EncodeWholeResult(const core::TickResult& result, const ResultContext& context,
                       v1::TickReply& reply);

// Puts `writers` in a reply or an update, unless they are those last sent. Returns whether it did.
template <typename Message>
bool EncodeWriters(const core::WriterList& writers, core::WriterList& sent, Message& message) {
  if (writers == sent) return false;
  sent = writers;
  message.mutable_writers()->mutable_ids()->Add(writers->begin(), writers->end());
  return true;
}

}  // namespace ambit::server
