// The messages of recovery, to and from the core's values.
#pragma once

#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ambit/v1/ambit.pb.h"
#include "core/writers/recovery.h"
#include "server/access/gate.h"
#include "server/codec/reply_parts.h"
#include "server/session/engine.h"

namespace ambit::server {

// Creates it, as OpenWorld() does, if the request comes from before a restart.
absl::StatusOr<std::shared_ptr<core::World>> WorldToResume(Engine& engine,
                                                           const v1::ResumeRequest& request,
                                                           Right right);

// The call of that name.
absl::Status Resume(Engine& engine, const v1::ResumeRequest& request, v1::ResumeReply& reply);

// The world of a subscriber's first request. It may wait for one, until `cancelled` is true.
absl::StatusOr<std::shared_ptr<core::World>> FindWorldToWatch(
    Engine& engine, const v1::SubscribeRequest& first, Right right,
    const std::function<bool()>& cancelled);

absl::StatusOr<core::Recovery> DecodeRecovery(const Engine& engine, const v1::Recovery& recovery);
void EncodeReceipt(const core::Receipt& receipt, ReplyParts& parts);

// Puts `writers` in a reply or an update, unless they are those last sent. Returns whether it did.
template <typename Message>
bool EncodeWriters(const core::WriterList& writers, core::WriterList& sent, Message& message) {
  if (writers == sent) return false;
  sent = writers;
  message.mutable_writers()->mutable_ids()->Add(writers->begin(), writers->end());
  return true;
}

}  // namespace ambit::server
