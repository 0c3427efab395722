#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "ambit/client.h"
#include "client/cpp/src/transport/connection.h"
#include "client/cpp/src/transport/update_stream.h"
#include "client/cpp/src/watch/member_fields.h"
#include "client/cpp/src/watch/watch_edits.h"
#include "client/cpp/src/watch/watch_registry.h"

namespace ambit::internal {

// What a Subscription is a handle to.
class Subscriber {
 public:
  Subscriber(std::shared_ptr<const Connection> connection, const WorldInfo& world,
             const SubscriptionOptions& options);

  const Connection& connection() const { return *connection_; }
  const WatchRegistry& registry() const { return *registry_; }
  size_t dimensions() const { return dimensions_; }
  size_t in_flight() const { return registry_->unanswered() + (deferred_.list.empty() ? 0 : 1); }
  const Status& status() const { return status_; }
  const MemberFields& members() const { return members_; }
  std::span<const WatchKey> WatchesHolding(EntityId id) { return registry_->WatchesHolding(id); }

  bool SharesMemory() { return stream_ && stream_->SharesMemory(); }
  void SetWakeup(Wakeup wakeup);
  Status Submit(const WatchEdits& edits);

  // Empty if nothing has come by the deadline. Callbacks run last, and may destroy this.
  std::optional<Result<Update>> Next(Clock::time_point deadline);
  void TakeCallbacks(CallbackColumns& out) {
    registry_->TakeCallbacks(out, /*may_release=*/deferred_.list.empty());
  }

 private:
  // Sends the resends that are pending, and the edits that an outage held back.
  void SendPending();
  void Defer(const WatchEdits& edits);
  void Send(const WatchEdits& edits, bool even_if_empty = false);
  Result<Update> Accept(UpdateStream::Arrival arrival);
  Result<Update> End(const Status& cause);
  Update Publish(UpdateData update);

  const std::shared_ptr<const Connection> connection_;
  uint64_t epoch_;
  const size_t dimensions_;
  MemberFields members_;
  const std::shared_ptr<WatchRegistry> registry_;
  std::optional<UpdateStream> stream_;  // Empty once the subscription is over.
  uint64_t sequence_ = 0;
  uint64_t version_ = 0;
  // What the subscriber knows of the server. Empty without recovery.
  std::optional<wire::Rejoin> rejoin_;
  // From the end of a stream to the first update of the next, one request stands for all its
  // watches.
  enum class Outage : uint8_t { kNone, kToAsk, kAsked } outage_ = Outage::kNone;
  WatchEdits deferred_;
  size_t deferred_when_pruned_ = 0;
  Status status_;
  bool reset_untold_ = false;
  bool status_untold_ = false;
};

}  // namespace ambit::internal
