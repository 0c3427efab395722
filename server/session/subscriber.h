#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/tick/subscription.h"
#include "proto/wire/messages.h"
#include "server/access/gate.h"
#include "server/codec/reply_parts.h"
#include "server/session/engine.h"

namespace ambit::server {

// One Subscribe call, apart from any transport. It keeps no world alive. Destroying it ends its
// watches.
//
// Threads: one may be in Receive() while another is in SendUpdates(). Any may call End().
class Subscriber {
 public:
  // Takes a stream's first request. Fails if there is no such world. `engine` must outlive the
  // subscriber. A request that waits for the world to be restored gives up once `cancelled` is
  // true.
  static absl::StatusOr<std::unique_ptr<Subscriber>> Open(Engine& engine,
                                                          wire::SubscribeRequest first,
                                                          std::function<bool()> cancelled = nullptr,
                                                          Right right = Right::kWrite);

  // Takes a later request, or only answers it if `refusal` is not OK. It blocks while too many
  // refusals are waiting to be sent.
  void Receive(wire::SubscribeRequest request, absl::Status refusal = {});

  // Sends updates as they come, and returns why they ended: End() was called, `sink` returned
  // false, the world was deleted, or the engine is stopping. Nothing is locked while `sink` runs.
  // Large updates are written in the memory of `lender`, if there is one.
  absl::Status SendUpdates(PartSink sink, const std::shared_ptr<wire::Lender>& lender = nullptr);

  // Wakes the two calls above, and makes later requests do nothing. The first reason counts.
  void End(absl::Status reason);

 private:
  Subscriber(Engine& engine, core::World& world, const wire::SubscribeRequest& first,
             std::function<bool()> cancelled, Right right);

  Engine& engine_;
  const Right right_;
  const std::string world_name_;
  const core::Space space_;
  const bool rejoins_;
  bool returns_;  // The next request brings the watches of an earlier stream.
  const std::function<bool()> cancelled_;
  core::Subscription subscription_;

  std::mutex mutex_;
  absl::Status end_reason_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::server
