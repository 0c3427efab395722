#include "ambit/world.h"

#include <new>
#include <string>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/watch/listener.h"
#include "client/cpp/src/world_data.h"

namespace ambit {
namespace {

using internal::Access;
using internal::Clock;
using internal::Inbox;
using internal::WorldData;

Status CheckFits(const Tick& tick, const WorldData& world) {
  const size_t dimensions = Access::Data(tick).dimensions;
  if (std::cmp_equal(dimensions, world.info.settings.dimensions)) {
    return world.watches->Check(Access::Data(tick).watch_edits);
  }
  return internal::Invalid("tick", "has " + std::to_string(dimensions) +
                                       " dimensions, but the world has " +
                                       std::to_string(world.info.settings.dimensions));
}

void AbsorbUpTo(uint64_t sequence, WorldData& world) {
  while (auto report = world.stream.TakeReport(sequence)) world.watches->Absorb(*std::move(report));
}

// What callbacks added to the tick has now gone with it, so Tick::Clear() need no longer leave it.
void NoteSent(const internal::TickData& tick) {
  if (tick.from_callbacks) tick.from_callbacks.reset();
}

internal::EncodedTick Encode(const Tick& tick, uint64_t stream, WorldData& world) {
  // A new stream's watches start from all that the last one told.
  if (std::exchange(world.last_stream, stream) != stream) AbsorbUpTo(UINT64_MAX, world);
  const internal::TickData& data = Access::Data(tick);
  NoteSent(data);
  try {
    internal::EncodedTick encoded = world.encoder.Encode(
        data, world.watches->Prepare(data.watch_edits, world.encoder.next_sequence()),
        world.stream.RouteOf(stream));
    encoded.stream = stream;
    return encoded;
  } catch (const std::bad_alloc&) {
    // No later tick may be joined to the parts that this one has made.
    world.encoder.TakeParts();
    world.stream.Abandon(stream, {Code::kUnavailable, "out of memory"});
    throw;
  }
}

// Keeps what a tick writes until the server is back, and makes `outage` the tick's result.
void Defer(const Tick& tick, Clock::time_point deadline, const Status& outage, WorldData& world) {
  const internal::TickData& data = Access::Data(tick);
  NoteSent(data);
  AbsorbUpTo(UINT64_MAX, world);
  world.watches->Defer(data.watch_edits);
  world.stream.inbox().Expect(world.encoder.Skip(data), deadline);
  world.stream.inbox().FailAll(outage);
  world.reconnector->Defer(world.encoder.LastWrites(data));
}

void Record(const Tick& tick, WorldData& world) {
  const internal::TickData& data = Access::Data(tick);
  if (world.reconnector) return world.reconnector->Record(data);
  if (world.has_written || world.encoder.LastWrites(data).empty()) return;
  // A World that does not recover waits, as it closes, until one that does has heard of its writes.
  world.has_written = true;
  world.closing.Use(world.stream.connection().channel);
}

// The stream that a tick is to be made for, or why there is none.
Result<uint64_t> AwaitStream(internal::WatchRegistry::Lock& lock, Clock::time_point deadline,
                             bool may_wait, WorldData& world) {
  if (!world.reconnector) return world.stream.current_stream();
  return world.reconnector->AwaitLink(lock, deadline, may_wait);
}

Result<Reply> RunTick(const Tick& tick, Clock::time_point deadline, WorldData& world) {
  auto lock = world.watches->lock();
  const Result<uint64_t> stream = AwaitStream(lock, deadline, /*may_wait=*/true, world);
  if (!stream.ok()) {
    Defer(tick, deadline, stream.status(), world);
    return world.stream.inbox().Wait(Inbox::End::kNewest);
  }
  return world.stream.Run(Encode(tick, *stream, world), deadline, [&] {
    Record(tick, world);
    world.watches->MergeOverdue();
    lock.unlock();
  });
}

// Brings the watches up to a result that the game is taking, or else up to the oldest that is still
// queued. The callbacks may destroy `world`.
void CatchUp(Result<Reply>* result, WorldData& world) {
  auto lock = world.watches->lock();
  if (result != nullptr && result->ok()) {
    internal::ReplyData& reply = Access::Data(result->value());
    AbsorbUpTo(reply.sequence, world);
    world.watches->MoveInto(reply);
  } else {
    AbsorbUpTo(world.stream.inbox().oldest() - 1, world);
  }
  lock.unlock();
  world.watches->Notify();
}

}  // namespace

World::World(std::unique_ptr<internal::WorldData> data) : data_(std::move(data)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

const std::string& World::name() const { return data_->info.name; }
int World::dimensions() const { return data_->info.settings.dimensions; }
const WorldSettings& World::settings() const { return data_->info.settings; }
uint64_t World::epoch() const { return data_->epoch; }
size_t World::in_flight() const { return data_->stream.inbox().size(); }
bool World::shares_memory() const { return data_->stream.SharesMemory(); }
void World::SetWakeup(Wakeup wakeup) { data_->stream.inbox().SetWakeup(std::move(wakeup)); }

std::span<const WatchKey> World::WatchesHolding(EntityId id) const {
  return data_->watches->WatchesHolding(id);
}

Result<Reply> World::Run(const Tick& tick, const CallOptions& options) {
  AMBIT_TRY(data_->watches->CheckNotNotifying());
  AMBIT_TRY(CheckFits(tick, *data_));
  const auto deadline = data_->stream.connection().Deadline(options.timeout);
  Result<Reply> result = RunTick(tick, deadline, *data_);
  CatchUp(&result, *data_);
  return result;
}

Status World::Send(const Tick& tick, const CallOptions& options) {
  AMBIT_TRY(CheckFits(tick, *data_));
  const internal::Connection& connection = data_->stream.connection();
  if (in_flight() >= connection.options.max_in_flight) {
    return {Code::kResourceExhausted, "max_in_flight: " + std::to_string(in_flight()) +
                                          " ticks are outstanding; call Poll() or Wait()"};
  }
  const auto deadline = connection.Deadline(options.timeout);
  auto lock = data_->watches->lock();
  const Result<uint64_t> stream = AwaitStream(lock, deadline, /*may_wait=*/false, *data_);
  if (stream.ok()) {
    data_->stream.Send(Encode(tick, *stream, *data_), deadline);
    Record(tick, *data_);
  } else {
    Defer(tick, deadline, stream.status(), *data_);
  }
  return {};
}

std::optional<Result<Reply>> World::Poll() {
  if (data_->watches->notifying()) return std::nullopt;
  std::optional<Result<Reply>> result;
  if (in_flight() > 0) result = data_->stream.inbox().Poll(Inbox::End::kOldest);
  CatchUp(result ? &*result : nullptr, *data_);
  return result;
}

Result<Reply> World::Wait() {
  AMBIT_TRY(data_->watches->CheckNotNotifying());
  if (in_flight() == 0) return Status(Code::kFailedPrecondition, "no tick is in flight");
  Result<Reply> result = data_->stream.inbox().Wait(Inbox::End::kOldest);
  CatchUp(&result, *data_);
  return result;
}

void internal::TakeCallbacks(World& world, CallbackColumns& out) {
  Access::Data(world).watches->TakeCallbacks(out);
}

void internal::PutBack(World& world, Reply& reply) {
  Access::Data(world).watches->PutBack(Access::Data(reply));
}

}  // namespace ambit
