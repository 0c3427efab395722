#include "ambit/subscription.h"

#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/random_key.h"
#include "client/cpp/src/watch/listener.h"
#include "client/cpp/src/watch/subscriber.h"

namespace ambit {
namespace {

using internal::Only;
using internal::Subscriber;
using internal::WatchEdits;

Result<std::vector<Watch>> Add(Subscriber& subscriber, const WatchEdits::Keys& keys,
                               const WatchSpec& spec, WatchCallbacks callbacks) {
  WatchEdits edits;
  auto watches = edits.Add(keys, spec, std::move(callbacks), subscriber.dimensions());
  AMBIT_TRY(watches.status());
  AMBIT_TRY(subscriber.Submit(edits));
  return watches;
}

}  // namespace

uint64_t Update::epoch() const { return data_->epoch; }
uint64_t Update::version() const { return data_->version; }
std::optional<uint64_t> Update::frame() const { return data_->frame; }
std::optional<double> Update::time() const { return data_->time; }
Events Update::events() const { return data_->events.View(); }
Due Update::due() const { return data_->events.due.View(); }
bool Update::reset() const { return data_->reset; }
std::span<const EntityId> Update::moved() const { return data_->moved; }
std::span<const double> Update::positions() const { return data_->positions; }
std::span<const EntityId> Update::teleported() const { return data_->teleported; }

Answer Update::changed() const {
  Answer answer;
  if (data_->changed == nullptr) return answer;
  answer.count = data_->changed->ids.size();
  internal::ShowColumns(*data_->changed, answer.count, data_->dimensions, answer);
  return answer;
}

Subscription::Subscription(std::unique_ptr<Subscriber> subscriber)
    : subscriber_(std::move(subscriber)) {}
Subscription::Subscription(Subscription&&) noexcept = default;
Subscription& Subscription::operator=(Subscription&&) noexcept = default;
Subscription::~Subscription() = default;

int Subscription::dimensions() const { return static_cast<int>(subscriber_->dimensions()); }
Status Subscription::status() const { return subscriber_->status(); }
bool Subscription::shares_memory() const { return subscriber_->SharesMemory(); }
size_t Subscription::in_flight() const { return subscriber_->in_flight(); }
void Subscription::SetWakeup(Wakeup wakeup) { subscriber_->SetWakeup(std::move(wakeup)); }

std::span<const double> Subscription::position(EntityId id) const {
  return subscriber_->members().PositionOf(id);
}

Answer Subscription::fields(EntityId id) const { return subscriber_->members().FieldsOf(id); }

std::span<const WatchKey> Subscription::WatchesHolding(EntityId id) const {
  return subscriber_->WatchesHolding(id);
}

Result<Watch> Subscription::AddWatch(const WatchSpec& spec, WatchCallbacks callbacks) {
  return AddWatch(internal::RandomKey(), spec, std::move(callbacks));
}

Result<Watch> Subscription::AddWatch(WatchKey key, const WatchSpec& spec,
                                     WatchCallbacks callbacks) {
  return Only(AddWatches({&key, 1}, spec, std::move(callbacks)));
}

Result<std::vector<Watch>> Subscription::AddWatches(const WatchSpec& spec,
                                                    WatchCallbacks callbacks) {
  return Add(*subscriber_, std::nullopt, spec, std::move(callbacks));
}

Result<std::vector<Watch>> Subscription::AddWatches(std::span<const WatchKey> keys,
                                                    const WatchSpec& spec,
                                                    WatchCallbacks callbacks) {
  return Add(*subscriber_, keys, spec, std::move(callbacks));
}

Status Subscription::ChangeWatch(const Watch& watch, const WatchSpec& spec) {
  return ChangeWatches({&watch, 1}, spec);
}

Status Subscription::ChangeWatches(std::span<const Watch> watches, const WatchSpec& spec) {
  WatchEdits edits;
  AMBIT_TRY(edits.Change(watches, spec, subscriber_->dimensions()));
  return subscriber_->Submit(edits);
}

Result<Watch> Subscription::Follow(WatchKey key, WatchCallbacks callbacks) {
  return Only(FollowAll({&key, 1}, std::move(callbacks)));
}

Result<std::vector<Watch>> Subscription::FollowAll(std::span<const WatchKey> keys,
                                                   WatchCallbacks callbacks) {
  WatchEdits edits;
  std::vector<Watch> watches = edits.Follow(keys, std::move(callbacks));
  AMBIT_TRY(subscriber_->Submit(edits));
  return watches;
}

void Subscription::DropWatch(const Watch& watch) {
  WatchEdits edits;
  edits.Drop(watch);
  // It fails only if this subscription has no such watch.
  static_cast<void>(subscriber_->Submit(edits));
}

std::optional<Result<Update>> Subscription::Poll() {
  if (subscriber_->registry().notifying()) return std::nullopt;
  return subscriber_->Next({});
}

Result<Update> Subscription::Wait(std::chrono::milliseconds timeout) {
  AMBIT_TRY(subscriber_->registry().CheckNotNotifying());
  auto update = subscriber_->Next(subscriber_->connection().Deadline(timeout));
  if (update) return *std::move(update);
  AMBIT_TRY(status());
  return Status(Code::kDeadlineExceeded, "no update came before the deadline");
}

void internal::TakeCallbacks(Subscription& subscription, CallbackColumns& out) {
  Access::Data(subscription).TakeCallbacks(out);
}

}  // namespace ambit
