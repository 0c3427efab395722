#include "ambit/world.h"

#include <string>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/world_data.h"

namespace ambit {
namespace {

using internal::Access;
using internal::Inbox;

Status CheckFits(const Tick& tick, const World& world) {
  const size_t dimensions = Access::Data(tick).dimensions;
  if (std::cmp_equal(dimensions, world.dimensions())) return {};
  return internal::Invalid("tick", "has " + std::to_string(dimensions) +
                                       " dimensions, but the world has " +
                                       std::to_string(world.dimensions()));
}

}  // namespace

World::World(std::unique_ptr<internal::WorldData> data) : data_(std::move(data)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

const std::string& World::name() const { return data_->info.name; }
int World::dimensions() const { return data_->info.settings.dimensions; }
uint64_t World::epoch() const { return data_->info.epoch; }
size_t World::in_flight() const { return data_->stream.inbox().size(); }

Result<Reply> World::Run(const Tick& tick, const CallOptions& options) {
  AMBIT_TRY(CheckFits(tick, *this));
  const auto deadline = data_->stream.connection().Deadline(options.timeout);
  return data_->stream.Run(data_->encoder.Encode(Access::Data(tick)), deadline);
}

Status World::Send(const Tick& tick, const CallOptions& options) {
  AMBIT_TRY(CheckFits(tick, *this));
  const internal::Connection& connection = data_->stream.connection();
  if (in_flight() >= connection.options.max_in_flight) {
    return {Code::kResourceExhausted, "max_in_flight: " + std::to_string(in_flight()) +
                                          " ticks are outstanding; call Poll() or Wait()"};
  }
  const auto deadline = connection.Deadline(options.timeout);
  data_->stream.Send(data_->encoder.Encode(Access::Data(tick)), deadline);
  return {};
}

std::optional<Result<Reply>> World::Poll() {
  if (in_flight() == 0) return std::nullopt;
  return data_->stream.inbox().Poll(Inbox::End::kOldest);
}

Result<Reply> World::Wait() {
  if (in_flight() == 0) return Status(Code::kFailedPrecondition, "no tick is in flight");
  return data_->stream.inbox().Wait(Inbox::End::kOldest);
}

}  // namespace ambit
