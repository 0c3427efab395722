#include "server/session/subscriber.h"

#include <cstddef>
#include <stop_token>
#include <utility>

#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "server/codec/encode_events.h"
#include "server/codec/encode_result.h"
#include "server/codec/errors.h"
#include "server/codec/resolve.h"
#include "server/limits/buffer_retention.h"
#include "server/limits/memory_estimate.h"
#include "server/session/recovery.h"
#include "server/session/tick_reservation.h"

namespace ambit::server {

absl::StatusOr<std::unique_ptr<Subscriber>> Subscriber::Open(Engine& engine,
                                                             wire::SubscribeRequest first,
                                                             std::function<bool()> cancelled,
                                                             Right right) {
  const auto gives_up = [&engine, cancelled = std::move(cancelled)] {
    return engine.stopping.stop_requested() || (cancelled && cancelled());
  };
  auto world = FindWorldToWatch(engine, first, right, gives_up);
  AMBIT_RETURN_IF_ERROR(world.status());
  std::unique_ptr<Subscriber> subscriber(new Subscriber(engine, **world, first, gives_up, right));
  world->reset();
  subscriber->Receive(std::move(first));
  return subscriber;
}

Subscriber::Subscriber(Engine& engine, core::World& world, const wire::SubscribeRequest& first,
                       std::function<bool()> cancelled, Right right)
    : engine_(engine),
      right_(right),
      world_name_(first.world),
      space_(world.settings().space()),
      rejoins_(first.rejoin.has_value()),
      returns_(rejoins_ && !first.rejoin->writers.empty()),
      cancelled_(std::move(cancelled)),
      subscription_(world, engine.PoolFor(right), engine.OptionsFor(right), first.positions,
                    first.fields) {}

void Subscriber::Receive(wire::SubscribeRequest request, absl::Status refusal) {
  if (refusal.ok()) refusal = ResolveWatches(request.watches, space_, engine_.limits);
  if (!refusal.ok()) return subscription_.Refuse(request.sequence, std::move(refusal));
  core::SubscribeRequest decoded{.sequence = request.sequence,
                                 .drops = std::move(request.drops),
                                 .watches = std::move(request.watches),
                                 .follows = std::move(request.follows),
                                 .locate_seeds = rejoins_,
                                 .carried = std::exchange(returns_, false)};
  Tally::Share reserved;
  decoded.no_room =
      ClaimWatches(engine_, right_, decoded.watches, decoded.follows.size(), reserved);
  subscription_.Request(decoded, cancelled_);
}

absl::Status Subscriber::SendUpdates(PartSink sink, const std::shared_ptr<wire::Lender>& lender) {
  const std::stop_callback on_stop(engine_.stopping.get_token(), [this] {
    End(absl::UnavailableError("the server is stopping"));
  });
  core::Update update;
  BufferRetention retention(engine_.MemoryFor(right_));
  core::WriterList writers_sent;
  absl::Status status;
  while ((status = subscription_.Next(update)).ok()) {
    wire::Update heading{.error = ErrorOf(update.error),
                         .sequence = update.sequence,
                         .epoch = update.epoch,
                         .version = update.version,
                         .frame = update.clock.frame,
                         .time = update.clock.time};
    if (rejoins_) heading.writers = WritersIfChanged(subscription_.writers(), writers_sent);
    if (heading.writers) heading.instance = engine_.instance;
    ReplyParts parts(engine_.limits.reply_part_bytes, EventBytes(update.events), sink, lender);
    parts.part().PutFields(heading);
    EncodeEvents(wire::schema::Update::kEvents, update.events, parts);
    if (update.awaited_follows)
      parts.Put(wire::schema::Update::kAwaitedFollows, *update.awaited_follows);
    if (!parts.Finish()) End(core::CancelledError());
    engine_.NoteRefusal(update.error);
    engine_.NoteRefusal(update.events.overrun);
    if (engine_.observer != nullptr && !update.events.ids.empty()) {
      engine_.observer->OnEventsSent(world_name_, update.events.ids.size());
    }
    if (!retention.Keeps(EventBytes(update.events))) {
      update = {};
      retention.NoteFreed();
    }
  }
  End(std::move(status));
  const std::lock_guard lock(mutex_);
  return end_reason_;
}

void Subscriber::End(absl::Status reason) {
  {
    const std::lock_guard lock(mutex_);
    end_reason_.Update(std::move(reason));
  }
  subscription_.Close();
}

}  // namespace ambit::server
