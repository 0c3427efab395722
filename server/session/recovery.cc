#include "server/session/recovery.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "core/tick/population.h"
#include "core/world/snapshot.h"
#include "server/host/memory.h"
#include "server/limits/memory_estimate.h"
#include "server/session/open_world.h"
#include "server/session/tick_reservation.h"

namespace ambit::server {
namespace {

using Clock = core::Instant::clock;

static_assert(static_cast<int>(core::Recovery::Kind::kRestore) ==
              static_cast<int>(wire::Kind::kRestore));

}  // namespace

absl::StatusOr<std::shared_ptr<core::World>> WorldToResume(Engine& engine,
                                                           const wire::ResumeRequest& request,
                                                           Right right) {
  if (request.instance != engine.instance) return OpenWorld(engine, request.world, right);
  auto world = engine.worlds.Find(request.world.name);
  if (!world.ok() || (*world)->epoch() == request.epoch) return world;
  return absl::NotFoundError("was deleted, and another has its name");
}

absl::Status Resume(Engine& engine, const wire::ResumeRequest& request, wire::ResumeReply& reply) {
  core::ResumeRequest decoded{.writer = request.writer,
                              .attempt = request.attempt,
                              .moment = request.moment,
                              .waiting = request.waiting && request.instance == engine.instance,
                              .heard = request.heard};
  if (request.instance != engine.instance) {
    decoded.restart = {request.writers, request.patience};
  }
  AMBIT_RETURN_IF_ERROR(core::CheckResume(decoded));
  const auto world = WorldToResume(engine, request, Right::kWrite);
  AMBIT_RETURN_IF_ERROR(core::Prefixed("world: ", world.status()));
  auto resumed = core::Resume(**world, decoded, Clock::now());
  AMBIT_RETURN_IF_ERROR(resumed.status());
  if (decoded.restart) engine.graces.WakeBy(Clock::now());

  reply = {.instance = engine.instance,
           .epoch = (*world)->epoch(),
           .intact = resumed->intact,
           .applied = resumed->applied,
           .refused = std::move(resumed->refused),
           .bodies = std::move(resumed->bodies),
           .tracks = std::move(resumed->tracks),
           .others_due = resumed->others_due,
           .body_digests = std::move(resumed->body_digests),
           .track_digests = std::move(resumed->track_digests)};
  return absl::OkStatus();
}

wire::CloseWriterReply CloseWriter(Engine& engine, const wire::CloseWriterRequest& request) {
  constexpr std::chrono::milliseconds kLongestWait(250);
  const auto world = engine.worlds.Find(request.world);
  if (!world.ok()) return {};
  if (request.moment == 0) {
    const bool leaves_any = request.wrote || core::IsListed(**world, request.writer);
    if (const auto due = core::NoteClosing(**world, request.writer)) engine.graces.WakeBy(*due);
    if (!leaves_any) return {};
  }
  wire::CloseWriterReply reply{.moment = request.moment};
  reply.unheard = core::AwaitKeepers(**world, reply.moment, Clock::now() + kLongestWait);
  return reply;
}

absl::Status DeleteWorld(Engine& engine, const std::string& name) {
  constexpr std::chrono::seconds kLongestWait(1);
  const auto world = engine.worlds.Find(name);
  AMBIT_RETURN_IF_ERROR(engine.worlds.Delete(name));
  if (world.ok()) core::TellOfDeletion(**world, Clock::now() + kLongestWait);
  return absl::OkStatus();
}

absl::Status DefineAhead(Engine& engine, const std::shared_ptr<core::World>& world,
                         core::TickRunner& runner, core::Writes& writes) {
  const size_t few_bytes = engine.limits.memory / 64;
  if (DefinitionBytes(writes) <= few_bytes) return absl::OkStatus();
  core::Tick few;
  const auto define = [&] {
    TickReservation reservation(engine, world, Right::kWrite, MemoryBudget::Use::kRestore);
    AMBIT_RETURN_IF_ERROR(reservation.Claim(few));
    core::TickResult result;
    AMBIT_RETURN_IF_ERROR(runner.Run(*world, few, result));
    few.writes.Clear();
    return absl::OkStatus();
  };
  for (core::BodyDefinition& body : std::exchange(writes.bodies, {})) {
    const bool is_new = world->Read()->FindBody(body.name) == nullptr;
    (is_new ? few.writes : writes).bodies.push_back(std::move(body));
    if (DefinitionBytes(few.writes) <= few_bytes / 4) continue;
    AMBIT_RETURN_IF_ERROR(define());
  }
  AMBIT_RETURN_IF_ERROR(define());
  size_t index = 0;
  for (core::TrackDefinition& track : std::exchange(writes.tracks, {})) {
    const auto is_parent = [&](const core::TrackDefinition& each) {
      return each.name == track.parent;
    };
    const bool is_new = world->Read()->tracks().Find(track.name) == core::kNoTrackId &&
                        std::ranges::none_of(writes.tracks, is_parent);
    (is_new ? few.writes : writes).tracks.push_back(std::move(track));
    if (const absl::Status status = define(); !status.ok()) {
      return {status.code(),
              absl::StrReplaceAll(status.message(),
                                  {{"tracks[0]", absl::StrCat("tracks[", index, "]")}})};
    }
    ++index;
  }
  ReturnFreeMemory();
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<core::World>> FindWorldToWatch(
    Engine& engine, const wire::SubscribeRequest& first, Right right,
    const std::function<bool()>& cancelled) {
  constexpr std::chrono::milliseconds kPollPeriod(100);
  const bool restarted = first.rejoin && first.rejoin->instance != engine.instance;
  auto world = engine.worlds.Find(first.world);
  while (restarted && !world.ok()) {
    if (cancelled()) return absl::UnavailableError("the server is stopping, or the call has ended");
    world = engine.worlds.Await(first.world, kPollPeriod);
  }
  AMBIT_RETURN_IF_ERROR(core::Prefixed("world: ", world.status()));
  if (!restarted) return world;

  const wire::Rejoin& rejoin = *first.rejoin;
  const int dimensions = (*world)->settings().dimensions;
  if (rejoin.dimensions != static_cast<uint32_t>(dimensions)) {
    return absl::FailedPreconditionError(absl::StrCat("rejoin.dimensions: is ", rejoin.dimensions,
                                                      ", but the world now has ", dimensions));
  }
  // Awaiting writers holds up everybody's watches.
  if (right != Right::kWrite) return world;
  AMBIT_RETURN_IF_ERROR(core::Prefixed(
      "rejoin.", core::AwaitWriters(**world, {rejoin.writers, rejoin.patience}, Clock::now())));
  engine.graces.WakeBy(Clock::now());
  return world;
}

absl::StatusOr<core::Recovery> DecodeRecovery(const Engine& engine, wire::Recovery recovery) {
  if (recovery.instance != engine.instance) {
    return absl::UnavailableError("recovery.instance: the server has restarted");
  }
  AMBIT_RETURN_IF_ERROR(core::CheckKnown("recovery.kind", static_cast<int>(recovery.kind),
                                         CountOfValues(recovery.kind)));
  return core::Recovery{.attempt = recovery.attempt,
                        .kind = static_cast<core::Recovery::Kind>(recovery.kind),
                        .new_ids = std::move(recovery.new_ids),
                        .keeps = recovery.keeps,
                        .heard = recovery.heard,
                        .aside = recovery.aside,
                        .without_backlog = recovery.without_backlog};
}

}  // namespace ambit::server
