#include "client/cpp/src/subscriber.h"

#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/encode_watch.h"

namespace ambit::internal {

Subscriber::Subscriber(std::shared_ptr<const Connection> connection, const WorldInfo& world,
                       const SubscriptionOptions& options)
    : connection_(std::move(connection)),
      epoch_(world.epoch),
      dimensions_(world.settings.dimensions),
      keeps_positions_(options.positions),
      // The server would not say where members are that it was told of, though they may have moved.
      book_(std::make_shared<WatchBook>(WatchBook::Options{
          .dimensions = dimensions_, .subscribes = true, .sends_members = !options.positions})),
      positions_(dimensions_),
      stream_(std::in_place, connection_, world.name, options.positions),
      version_(world.version) {}

void Subscriber::SetWakeup(Wakeup wakeup) {
  if (stream_) stream_->SetWakeup(std::move(wakeup));
}

Status Subscriber::Submit(const WatchEdits& edits) {
  AMBIT_TRY(status_);
  AMBIT_TRY(book_->Check(edits));
  PayDebts();
  Send(edits);
  return {};
}

// Debts go in a request of their own, so that they and the game's calls are refused apart.
void Subscriber::PayDebts() {
  if (book_->has_reviews()) Send({});
}

void Subscriber::Send(const WatchEdits& edits) {
  const size_t unanswered = book_->unanswered();
  WatchRequest changes = book_->Prepare(edits, sequence_ + 1);
  if (book_->unanswered() == unanswered) return;
  v1::SubscribeRequest request;
  request.set_sequence(++sequence_);
  request.mutable_drops()->Add(changes.drops.begin(), changes.drops.end());
  request.mutable_follows()->Add(changes.follows.begin(), changes.follows.end());
  for (v1::Watches& set : changes.sets) *request.add_watches() = std::move(set);
  stream_->Send(std::move(request));
}

std::optional<Result<Update>> Subscriber::Next(Clock::time_point deadline) {
  if (!stream_) {
    if (!std::exchange(status_untold_, false)) return std::nullopt;
    return status_;
  }
  PayDebts();
  std::optional<UpdateStream::Arrival> arrival = stream_->Take(deadline);
  if (!arrival) return std::nullopt;
  Result<Update> result = Accept(*std::move(arrival));
  if (stream_) PayDebts();
  book_->Notify();
  return result;
}

Result<Update> Subscriber::Accept(UpdateStream::Arrival arrival) {
  auto& [report, update] = arrival;
  Status status = report.status;
  if (report.stream_ended && status.code() != Code::kUnavailable) return End(status);
  if (status.ok() && update.epoch != epoch_) {
    return End({Code::kNotFound, "world: was deleted, and another has its name"});
  }
  if (update.positions.size() != update.moved.size() * dimensions_) {
    return End({Code::kInternal, "the server's positions do not fit the world"});
  }
  book_->Absorb(std::move(report));
  if (!status.ok()) return status;
  version_ = update.version;
  return Publish(std::move(update));
}

Result<Update> Subscriber::End(const Status& cause) {
  status_ = cause;
  status_untold_ = true;
  stream_.reset();
  book_->EndAll(cause);
  return Publish({.epoch = epoch_, .version = version_});
}

Update Subscriber::Publish(UpdateData update) {
  update.events = book_->TakeEvents();
  if (keeps_positions_) positions_.Apply(update.events.View(), update.moved, update.positions);
  return Access::Make<Update>(std::make_shared<const UpdateData>(std::move(update)));
}

}  // namespace ambit::internal
