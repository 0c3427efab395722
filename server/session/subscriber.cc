#include "server/session/subscriber.h"

#include <cstddef>
#include <stop_token>
#include <utility>

#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "server/codec/columns.h"
#include "server/codec/decode_watches.h"
#include "server/codec/encode_events.h"
#include "server/codec/encode_result.h"
#include "server/codec/errors.h"
#include "server/limits/buffer_retention.h"
#include "server/limits/memory_estimate.h"
#include "server/limits/region_extent.h"
#include "server/session/recovery.h"
#include "server/session/tick_reservation.h"

namespace ambit::server {
namespace {

void EncodeUpdate(const core::Update& update, UpdateParts& parts) {
  v1::Update& first = parts.part();
  if (!update.error.ok()) EncodeError(update.error, *first.mutable_error());
  first.set_sequence(update.sequence);
  first.set_epoch(update.epoch);
  first.set_version(update.version);
  if (update.clock.frame) first.set_frame(*update.clock.frame);
  if (update.clock.time) first.set_time(*update.clock.time);
  EncodeEvents(update.events, parts);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Subscriber>> Subscriber::Open(Engine& engine,
                                                             const v1::SubscribeRequest& first,
                                                             std::function<bool()> cancelled,
                                                             Right right) {
  const auto gives_up = [&engine, cancelled = std::move(cancelled)] {
    return engine.stopping.stop_requested() || (cancelled && cancelled());
  };
  auto world = FindWorldToWatch(engine, first, right, gives_up);
  AMBIT_RETURN_IF_ERROR(world.status());
  std::unique_ptr<Subscriber> subscriber(new Subscriber(engine, **world, first, gives_up, right));
  world->reset();
  subscriber->Receive(first);
  return subscriber;
}

Subscriber::Subscriber(Engine& engine, core::World& world, const v1::SubscribeRequest& first,
                       std::function<bool()> cancelled, Right right)
    : engine_(engine),
      right_(right),
      world_name_(first.world()),
      space_(world.settings().space()),
      rejoins_(first.has_rejoin()),
      cancelled_(std::move(cancelled)),
      subscription_(world, engine.PoolFor(right), engine.OptionsFor(right), first.positions()) {}

void Subscriber::Receive(const v1::SubscribeRequest& request, absl::Status refusal) {
  core::SubscribeRequest decoded;
  if (refusal.ok()) refusal = Decode(request, decoded);
  if (!refusal.ok()) return subscription_.Refuse(request.sequence(), std::move(refusal));
  Tally::Share reserved;
  decoded.no_room =
      ClaimWatches(engine_, right_, decoded.watches, decoded.follows.size(), reserved);
  subscription_.Request(decoded, cancelled_);
}

absl::Status Subscriber::SendUpdates(UpdateSink sink) {
  const std::stop_callback on_stop(engine_.stopping.get_token(), [this] {
    End(absl::UnavailableError("the server is stopping"));
  });
  core::Update update;
  BufferRetention retention(engine_.MemoryFor(right_));
  core::WriterList writers_sent;
  absl::Status status;
  while ((status = subscription_.Next(update)).ok()) {
    v1::Update part;
    UpdateParts parts(part, engine_.limits.reply_part_bytes, sink);
    if (rejoins_ && EncodeWriters(subscription_.writers(), writers_sent, part))
      part.set_instance(engine_.instance);
    EncodeUpdate(update, parts);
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

absl::Status Subscriber::Decode(const v1::SubscribeRequest& request,
                                core::SubscribeRequest& out) const {
  out.sequence = request.sequence();
  out.locate_seeds = rejoins_;
  out.drops = ToVector(request.drops());
  out.follows = ToVector(request.follows());
  AMBIT_RETURN_IF_ERROR(AppendWatches(request.watches(), space_, out.watches));
  return CheckExtents(out.watches, engine_.limits);
}

}  // namespace ambit::server
