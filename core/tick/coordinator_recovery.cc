// How a WorldCoordinator treats recovering writers.
#include "absl/cleanup/cleanup.h"
#include "core/base/checks.h"
#include "core/delivery/router.h"
#include "core/tick/coordinator.h"
#include "core/writers/holdings.h"

namespace ambit::core {

absl::StatusOr<ResumeReply> WorldCoordinator::Resume(const ResumeRequest& request, Instant now) {
  const std::lock_guard lock(mutex_);
  absl::StatusOr<ResumeReply> reply = roster_.Resume(request, now);
  AMBIT_RETURN_IF_ERROR(reply.status());
  const World::View view = world_->Read();
  for (const Body* body : view->extras().ListBodies()) reply->bodies.push_back(body->name());
  for (const Track* track : view->tracks().List()) reply->tracks.push_back(track->name());
  return reply;
}

absl::Status WorldCoordinator::Await(const Expectation& expectation, Instant now) {
  const std::lock_guard lock(mutex_);
  return roster_.Await(expectation, now);
}

absl::Status WorldCoordinator::RegisterWriter(uint64_t writer) {
  const std::lock_guard lock(mutex_);
  return roster_.Register(writer);
}

void WorldCoordinator::UnregisterWriter(uint64_t writer, Instant now) {
  const std::lock_guard lock(mutex_);
  roster_.Unregister(writer, now);
}

void WorldCoordinator::NoteRefusal(Stamp stamp) {
  const std::lock_guard lock(mutex_);
  roster_.NoteRefusal(stamp);
}

void WorldCoordinator::ExpireRoster(Instant now, TickContext context) {
  if (roster_.next_due().value_or(Instant::max()) > now) return;
  const std::lock_guard lock(mutex_);
  const absl::Cleanup finish = [this] { FinishChange(); };
  roster_.Expire(now);
  if (roster_.restoring()) return;
  restored_.notify_all();
  if (router_ == nullptr) return;
  const World::View view = world_->Read();
  const WatchRouter::Context version{*view, world_->epoch(), context.pool, context.options};
  ChangeWatches([&] {
    router_->Update(false, version);
    router_->Deliver(version);
  });
}

absl::StatusOr<World::Commit> WorldCoordinator::WriteWithClaims(const WriteRequest& request,
                                                                TickContext context,
                                                                UnknownIds& unknown) {
  const Writes* writes = request.writes;
  const bool restores =
      request.recovery != nullptr && request.recovery->kind == Recovery::Kind::kRestore;
  Writes current;
  std::vector<WriterRoster::Loss> losses;
  if (restores || roster_.has_others_than(writes->owner)) {
    // Let go of before the write, which can then be in place.
    const World::View view = world_->Read();
    if (restores) {
      const auto outdated = roster_.ListOutdated(*view, *writes, *request.recovery);
      if (!outdated.empty()) writes = &(current = Without(*writes, outdated));
    }
    losses = roster_.ListLosses(*view, *writes);
  }
  absl::StatusOr<World::Commit> commit = Write(*writes, request.stamp, context, unknown);
  if (commit.ok() && !commit->duplicate) {
    roster_.NoteWrites(*writes, restores ? request.recovery->new_ids : writes->upserts.ids, losses);
  }
  if (absl::IsNotFound(commit.status()) && request.recovery != nullptr &&
      roster_.AwaitAgain(request.stamp.writer)) {
    return absl::UnavailableError("the tick names what another writer has yet to restore");
  }
  return commit;
}

absl::StatusOr<ResumeReply> Resume(World& world, const ResumeRequest& request, Instant now) {
  return WorldCoordinator::Of(world)->Resume(request, now);
}

absl::Status AwaitWriters(World& world, const Expectation& expectation, Instant now) {
  return WorldCoordinator::Of(world)->Await(expectation, now);
}

}  // namespace ambit::core
