#include "server/session/recovery.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "server/codec/columns.h"
#include "server/session/open_world.h"

namespace ambit::server {
namespace {

using Clock = core::Instant::clock;

static_assert(static_cast<int>(core::Recovery::Kind::kRestore) == v1::Recovery::KIND_RESTORE);

}  // namespace

absl::StatusOr<std::shared_ptr<core::World>> WorldToResume(Engine& engine,
                                                           const v1::ResumeRequest& request,
                                                           Right right) {
  if (request.instance() != engine.instance) return OpenWorld(engine, request.world(), right);
  auto world = engine.worlds.Find(request.world().name());
  if (!world.ok() || (*world)->epoch() == request.epoch()) return world;
  return absl::NotFoundError("was deleted, and another has its name");
}

absl::Status Resume(Engine& engine, const v1::ResumeRequest& request, v1::ResumeReply& reply) {
  core::ResumeRequest decoded{
      .writer = request.writer(),
      .attempt = request.attempt(),
      .moment = request.moment(),
      .waiting = request.waiting() && request.instance() == engine.instance};
  if (request.instance() != engine.instance) {
    decoded.restart = {ToVector(request.writers()), request.patience()};
  }
  AMBIT_RETURN_IF_ERROR(core::CheckResume(decoded));
  const auto world = WorldToResume(engine, request, Right::kWrite);
  AMBIT_RETURN_IF_ERROR(core::Prefixed("world: ", world.status()));
  const auto resumed = core::Resume(**world, decoded, Clock::now());
  AMBIT_RETURN_IF_ERROR(resumed.status());
  if (decoded.restart) engine.graces.WakeBy(Clock::now());

  reply.set_instance(engine.instance);
  reply.set_epoch((*world)->epoch());
  reply.set_intact(resumed->intact);
  reply.set_applied(resumed->applied);
  reply.mutable_refused()->Add(resumed->refused.begin(), resumed->refused.end());
  reply.mutable_bodies()->Add(resumed->bodies.begin(), resumed->bodies.end());
  reply.mutable_tracks()->Add(resumed->tracks.begin(), resumed->tracks.end());
  reply.set_others_due(resumed->others_due);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<core::World>> FindWorldToWatch(
    Engine& engine, const v1::SubscribeRequest& first, Right right,
    const std::function<bool()>& cancelled) {
  constexpr std::chrono::milliseconds kPollPeriod(100);
  const v1::Rejoin& rejoin = first.rejoin();
  const bool restarted = first.has_rejoin() && rejoin.instance() != engine.instance;
  auto world = engine.worlds.Find(first.world());
  while (restarted && !world.ok()) {
    if (cancelled()) return absl::UnavailableError("the server is stopping, or the call has ended");
    world = engine.worlds.Await(first.world(), kPollPeriod);
  }
  AMBIT_RETURN_IF_ERROR(core::Prefixed("world: ", world.status()));
  if (!restarted) return world;

  const int dimensions = (*world)->settings().dimensions;
  if (rejoin.dimensions() != static_cast<uint32_t>(dimensions)) {
    return absl::FailedPreconditionError(absl::StrCat("rejoin.dimensions: is ", rejoin.dimensions(),
                                                      ", but the world now has ", dimensions));
  }
  // Awaiting writers holds up everybody's watches.
  if (right != Right::kWrite) return world;
  AMBIT_RETURN_IF_ERROR(core::Prefixed(
      "rejoin.",
      core::AwaitWriters(**world, {ToVector(rejoin.writers()), rejoin.patience()}, Clock::now())));
  engine.graces.WakeBy(Clock::now());
  return world;
}

absl::StatusOr<core::Recovery> DecodeRecovery(const Engine& engine, const v1::Recovery& recovery) {
  if (recovery.instance() != engine.instance) {
    return absl::UnavailableError("recovery.instance: the server has restarted");
  }
  if (!v1::Recovery::Kind_IsValid(recovery.kind())) {
    return core::FieldError("recovery.kind", absl::StrCat(recovery.kind(), " is not known"));
  }
  return core::Recovery{.attempt = recovery.attempt(),
                        .kind = static_cast<core::Recovery::Kind>(recovery.kind()),
                        .new_ids = ToVector(recovery.new_ids())};
}

}  // namespace ambit::server
