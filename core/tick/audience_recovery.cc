// How an Audience treats recovering writers.
#include "absl/cleanup/cleanup.h"
#include "core/base/checks.h"
#include "core/delivery/switchboard.h"
#include "core/tick/audience.h"
#include "core/writers/holdings.h"

namespace ambit::core {

absl::StatusOr<ResumeReply> Audience::Resume(const ResumeRequest& request, Instant now) {
  const std::lock_guard lock(mutex_);
  absl::StatusOr<ResumeReply> reply = roster_.Resume(request, now);
  AMBIT_RETURN_IF_ERROR(reply.status());
  const World::View view = world_->Read();
  for (const Body* body : view->extras().ListBodies()) reply->bodies.push_back(body->name());
  for (const Track* track : view->tracks().List()) reply->tracks.push_back(track->name());
  return reply;
}

absl::Status Audience::Await(const Expectation& expectation, Instant now) {
  const std::lock_guard lock(mutex_);
  return roster_.Await(expectation, now);
}

absl::Status Audience::Enrol(uint64_t writer) {
  const std::lock_guard lock(mutex_);
  return roster_.Enrol(writer);
}

void Audience::Release(uint64_t writer, Instant now) {
  const std::lock_guard lock(mutex_);
  roster_.Release(writer, now);
}

void Audience::NoteRefusal(Stamp stamp) {
  const std::lock_guard lock(mutex_);
  roster_.NoteRefusal(stamp);
}

void Audience::ExpireRoster(Instant now, Means means) {
  if (roster_.next_due().value_or(Instant::max()) > now) return;
  const std::lock_guard lock(mutex_);
  const absl::Cleanup tidy = [this] { Tidy(); };
  roster_.Expire(now);
  if (roster_.restoring()) return;
  restored_.notify_all();
  if (board_ == nullptr) return;
  const World::View view = world_->Read();
  const Switchboard::Context context{*view, world_->epoch(), means.pool, means.options};
  ChangeWatches([&] {
    board_->Update(false, context);
    board_->Post(context);
  });
}

absl::StatusOr<World::Commit> Audience::WriteClaims(const Turn& turn, Means means,
                                                    UnknownIds& unknown) {
  const Writes* writes = turn.writes;
  const bool restores = turn.recovery != nullptr && turn.recovery->kind == Recovery::Kind::kRestore;
  Writes current;
  std::vector<WriterRoster::Loss> losses;
  if (restores || roster_.has_others_than(writes->owner)) {
    // Let go of before the write, which can then be in place.
    const World::View view = world_->Read();
    if (restores) {
      const auto outdated = roster_.ListOutdated(*view, *writes, *turn.recovery);
      if (!outdated.empty()) writes = &(current = Without(*writes, outdated));
    }
    losses = roster_.ListLosses(*view, *writes);
  }
  absl::StatusOr<World::Commit> commit = Write(*writes, turn.stamp, means, unknown);
  if (commit.ok() && !commit->duplicate) {
    roster_.NoteWrites(*writes, restores ? turn.recovery->new_ids : writes->upserts.ids, losses);
  }
  if (absl::IsNotFound(commit.status()) && turn.recovery != nullptr &&
      roster_.Recall(turn.stamp.writer)) {
    return absl::UnavailableError("the tick names what another writer has yet to restore");
  }
  return commit;
}

absl::StatusOr<ResumeReply> Resume(World& world, const ResumeRequest& request, Instant now) {
  return Audience::Of(world)->Resume(request, now);
}

absl::Status AwaitWriters(World& world, const Expectation& expectation, Instant now) {
  return Audience::Of(world)->Await(expectation, now);
}

}  // namespace ambit::core
