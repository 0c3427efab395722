#include "server/session/subscriber.h"

#include <cstddef>
#include <stop_token>
#include <utility>

#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "server/session/columns.h"
#include "server/session/decode_watches.h"
#include "server/session/encode_events.h"
#include "server/session/errors.h"

namespace ambit::server {
namespace {

// An update with more parts than this does not keep its memory for the next.
constexpr size_t kMostUsualParts = 16;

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
                                                             const v1::SubscribeRequest& first) {
  const auto world = engine.worlds.Find(first.world());
  if (!world.ok()) return core::Prefixed("world: ", world.status());
  std::unique_ptr<Subscriber> subscriber(new Subscriber(engine, **world, first.positions()));
  subscriber->Receive(first);
  return subscriber;
}

Subscriber::Subscriber(Engine& engine, core::World& world, bool positions)
    : engine_(engine),
      dimensions_(world.settings().dimensions),
      subscription_(world, engine.pool, engine.tick, positions) {}

void Subscriber::Receive(const v1::SubscribeRequest& request) {
  core::SubscribeRequest decoded;
  if (absl::Status status = Decode(request, decoded); !status.ok()) {
    return subscription_.Refuse(request.sequence(), std::move(status));
  }
  subscription_.Request(decoded);
}

absl::Status Subscriber::SendUpdates(UpdateSink sink) {
  const std::stop_callback on_stop(engine_.stopping.get_token(), [this] {
    End(absl::UnavailableError("the server is stopping"));
  });
  core::Update update;
  absl::Status status;
  while ((status = subscription_.Next(update)).ok()) {
    v1::Update part;
    UpdateParts parts(part, engine_.limits.reply_part_bytes, sink);
    EncodeUpdate(update, parts);
    if (!parts.Finish()) End(core::CancelledError());
    if (parts.parts_sent() > kMostUsualParts) update = {};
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
  AMBIT_RETURN_IF_ERROR(engine_.limits.CheckCount("watches", request.watches_size()));
  out.sequence = request.sequence();
  out.drops = ToVector(request.drops());
  out.follows = ToVector(request.follows());
  return AppendWatches(request.watches(), dimensions_, out.watches);
}

}  // namespace ambit::server
