#include "client/cpp/src/watch/subscriber.h"

#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/watch/encode_watch.h"

namespace ambit::internal {

Subscriber::Subscriber(std::shared_ptr<const Connection> connection, const WorldInfo& world,
                       const SubscriptionOptions& options)
    : connection_(std::move(connection)),
      epoch_(world.epoch),
      dimensions_(world.settings.dimensions),
      members_(dimensions_, options),
      // Without a rejoin, the server would not give the fields of members that it was told of.
      registry_(std::make_shared<WatchRegistry>(
          WatchRegistry::Options{.dimensions = dimensions_,
                                 .subscribes = true,
                                 .sends_members = !members_.keeps_any() || options.recover})),
      stream_(std::in_place, connection_, world.name, members_.keeps_positions(),
              members_.FieldsToSend()),
      version_(world.version) {
  if (!options.recover) return;
  rejoin_ = {.instance = world.instance,
             .patience = connection_->patience(),
             .dimensions = static_cast<uint32_t>(dimensions_)};
}

void Subscriber::SetWakeup(Wakeup wakeup) {
  if (stream_) stream_->SetWakeup(std::move(wakeup));
}

Status Subscriber::Submit(const WatchEdits& edits) {
  AMBIT_TRY(status_);
  AMBIT_TRY(registry_->Check(edits));
  SendPending();
  if (outage_ == Outage::kNone) {
    Send(edits);
  } else {
    Defer(edits);
  }
  return {};
}

// Only the last edit of each handle that is still held matters, however long the outage.
void Subscriber::Defer(const WatchEdits& edits) {
  std::vector<WatchEdit>& list = deferred_.list;
  list.insert(list.end(), edits.list.begin(), edits.list.end());
  if (list.size() <= 2 * deferred_when_pruned_) return;
  absl::flat_hash_map<const WatchData*, size_t> last;
  for (size_t i = 0; i < list.size(); ++i) last[list[i].watch.get()] = i;
  std::vector<WatchEdit> pruned;
  for (size_t i = 0; i < list.size(); ++i) {
    if (!list[i].watch->abandoned && last[list[i].watch.get()] == i) pruned.push_back(list[i]);
  }
  list.swap(pruned);
  deferred_when_pruned_ = list.size();
}

// Resends go in a request of their own, so that they and the game's calls are refused apart.
void Subscriber::SendPending() {
  if (outage_ == Outage::kToAsk) {
    outage_ = Outage::kAsked;
    Send({}, /*even_if_empty=*/true);
  }
  if (outage_ != Outage::kNone) return;
  if (registry_->has_reviews()) Send({});
  deferred_when_pruned_ = 0;
  if (!deferred_.list.empty()) Send(std::exchange(deferred_, {}));
}

void Subscriber::Send(const WatchEdits& edits, bool even_if_empty) {
  const size_t unanswered = registry_->unanswered();
  WatchRequest changes = registry_->Prepare(edits, sequence_ + 1);
  if (registry_->unanswered() == unanswered && !even_if_empty) return;
  stream_->Send({.sequence = ++sequence_,
                 .drops = std::move(changes.drops),
                 .watches = std::move(changes.sets),
                 .follows = std::move(changes.follows)},
                rejoin_);
}

std::optional<Result<Update>> Subscriber::Next(Clock::time_point deadline) {
  if (!stream_) {
    if (!std::exchange(status_untold_, false)) return std::nullopt;
    return status_;
  }
  SendPending();
  std::optional<UpdateStream::Arrival> arrival = stream_->Take(deadline);
  if (!arrival) return std::nullopt;
  Result<Update> result = Accept(*std::move(arrival));
  if (stream_) SendPending();
  registry_->Notify();
  return result;
}

Result<Update> Subscriber::Accept(UpdateStream::Arrival arrival) {
  auto& [report, update] = arrival;
  Status status = report.status;
  if (report.stream_ended && status.code() != Code::kUnavailable) return End(status);
  if (rejoin_ && update.instance != 0) {
    if (update.instance != rejoin_->instance) {
      epoch_ = update.epoch;
      reset_untold_ = true;
    }
    rejoin_->instance = update.instance;
    rejoin_->writers = update.writers;
  }
  if (status.ok() && update.epoch != epoch_) {
    return End({Code::kNotFound, "world: was deleted, and another has its name"});
  }
  if (!members_.Fits(update)) {
    return End({Code::kInternal, "the server's positions or fields do not fit the world"});
  }
  if (rejoin_ && (report.stream_ended || outage_ != Outage::kNone)) {
    outage_ = status.ok() ? Outage::kNone : Outage::kToAsk;
  }
  registry_->Absorb(std::move(report));
  if (!status.ok()) return status;
  update.reset = std::exchange(reset_untold_, false);
  version_ = update.version;
  return Publish(std::move(update));
}

Result<Update> Subscriber::End(const Status& cause) {
  status_ = cause;
  status_untold_ = true;
  stream_.reset();
  registry_->Prepare(std::exchange(deferred_, {}), ++sequence_);
  registry_->EndAll(cause);
  return Publish({.epoch = epoch_, .version = version_});
}

Update Subscriber::Publish(UpdateData update) {
  update.dimensions = dimensions_;
  update.events = registry_->TakeEvents();
  members_.Apply(update, registry_->TakeBroughtMembers());
  return Access::Make<Update>(std::make_shared<const UpdateData>(std::move(update)));
}

}  // namespace ambit::internal
