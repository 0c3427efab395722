#include "core/tick/subscription.h"

#include <utility>

#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "core/delivery/consumer.h"
#include "core/schema/checks.h"
#include "core/tick/coordinator.h"

namespace ambit::core {
namespace {

bool TakeUpdate(Outbox& outbox, bool wait, Update& update) {
  BatchHeader header;
  if (!outbox.TakeNext(wait, header, update.events)) return false;
  update.error = std::move(header.error);
  update.sequence = header.sequence;
  update.epoch = header.epoch;
  update.version = header.version;
  update.clock = header.clock;
  update.awaited_follows = std::move(header.awaited_follows);
  return true;
}

}  // namespace

Subscription::Subscription(World& world, ThreadPool& pool, const TickOptions& options,
                           bool positions, Fields fields)
    : pool_(pool),
      options_(options),
      dimensions_(world.settings().dimensions),
      coordinator_(WorldCoordinator::Of(world)),
      consumer_(std::make_unique<Consumer>(Consumer::Kind::kSubscriber,
                                           Interest::Of(positions, fields), options)) {
  if (fields.distances || fields.contacts) {
    consumer_->outbox.Close(
        FieldError(fields.distances ? "fields.distances" : "fields.contacts",
                   "is only for a query; a subscriber takes the fields of entities"),
        true);
    return;
  }
  coordinator_->Subscribe(*consumer_);
}

Subscription::~Subscription() {
  consumer_->outbox.Close(absl::CancelledError(), true);
  coordinator_->RemoveConsumer(*consumer_, {pool_, options_});
}

void Subscription::Request(const SubscribeRequest& request,
                           const std::function<bool()>& cancelled) {
  consumer_->outbox.AwaitReader(options_.limits.watches);
  absl::Status status = CheckWatches(request.watches, dimensions_, options_.limits);
  if (status.ok()) {
    status = coordinator_->ApplySubscriberRequest(*consumer_,
                                                  {request.drops,
                                                   request.watches,
                                                   request.follows,
                                                   {},
                                                   request.locate_seeds,
                                                   request.no_room,
                                                   request.carried},
                                                  request.sequence, {pool_, options_}, cancelled);
  }
  if (!status.ok()) Refuse(request.sequence, std::move(status));
}

void Subscription::Refuse(uint64_t sequence, absl::Status error) {
  consumer_->outbox.Refuse(sequence, std::move(error));
}

absl::Status Subscription::Next(Update& update) {
  return TakeUpdate(consumer_->outbox, true, update) ? absl::OkStatus()
                                                     : consumer_->outbox.closure();
}

bool Subscription::TryNext(Update& update) { return TakeUpdate(consumer_->outbox, false, update); }

void Subscription::Close() { consumer_->outbox.Close(CancelledError(), true); }

WriterList Subscription::writers() const { return coordinator_->roster().list(); }

size_t Subscription::backlog() const { return consumer_->outbox.rows(); }

}  // namespace ambit::core
