#include "client/cpp/src/recovery/reconnector.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "client/cpp/src/transport/unary_call.h"
#include "client/cpp/src/world_data.h"
#include "core/schema/digest.h"

namespace ambit::internal {
namespace {

using namespace std::chrono_literals;

// How long Run() waits for the first attempt. Where no server listens, that fails at once.
constexpr auto kFirstAttempt = 500ms;
constexpr auto kCallTimeout = 10s;
constexpr Clock::duration kShortestPause = 5ms;
constexpr Clock::duration kLongestPause = 250ms;
constexpr auto kPausePerTry = 50ms;
constexpr int kPromptTries = 3;
constexpr int kMostTriesCounted = 40;

void Pause(Clock::duration time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

bool SaysDeleted(const Status& refusal) {
  return refusal.message().starts_with("world:") || refusal.message().starts_with("epoch:");
}

Status Refusal(const Status& cause) {
  // A game waits out kUnavailable, but these last until somebody mends them.
  if (cause.code() == Code::kUnauthenticated || cause.code() == Code::kPermissionDenied) {
    return cause;
  }
  return {Code::kUnavailable, "the server refuses to take the world back: " + cause.message()};
}

// Every writer has every definition, but a full server has room for only one more copy. So those
// that the world already has are left out, unless the backlog has them.
void SpareDefinitions(const wire::ResumeReply& world, Journal::Opening& restore) {
  const auto spare = [](const std::vector<std::string>& names, const std::vector<uint64_t>& digests,
                        const auto& fresh, auto& definitions, std::vector<std::string>& held) {
    std::map<std::string, uint64_t> present;
    for (size_t i = 0; i < std::min(names.size(), digests.size()); ++i)
      present[names[i]] = digests[i];
    for (const auto& each : fresh) present.erase(each.name);
    for (const auto& each : definitions) held.push_back(each.name);
    std::erase_if(definitions, [&](const auto& each) {
      const auto found = present.find(each.name);
      return found != present.end() && found->second == core::DigestOf(each);
    });
  };
  core::WriteMarks& held = restore.remembered.emplace_back().marks;
  spare(world.bodies, world.body_digests, restore.backlog.bodies, restore.writes.bodies,
        held.bodies);
  spare(world.tracks, world.track_digests, restore.backlog.tracks, restore.writes.tracks,
        held.tracks);
}

}  // namespace

Reconnector::Reconnector(WorldData& world)
    : world_(world),
      mutex_(world.watches->mutex()),
      journal_(std::in_place, world.info.settings.dimensions, world.info.settings.ground_axes,
               static_cast<core::Convention>(world.info.settings.axes), world.encoder.writer()),
      resume_{.world = EncodeSettings(world.info.name, world.info.settings),
              .instance = world.info.instance,
              .epoch = world.info.epoch,
              .writer = world.encoder.writer(),
              .patience = world.stream.connection().patience()},
      outage_(world.stream.connection().ToStatus({grpc::UNAVAILABLE, "still connecting"})) {
  world.encoder.Recover(world.info.instance, world.info.epoch, 0);
  if (world.info.instance != 0) {
    link_ = 0;
    world.closing.Use(world.stream.connection().channel);
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

bool Reconnector::linked() const {
  return !journal_ || (link_ == world_.stream.current_stream() && !backlog_waits_);
}

Result<uint64_t> Reconnector::AwaitLink(WatchRegistry::Lock& lock, Clock::time_point deadline,
                                        bool may_wait) {
  // A game that ticks without a pause must not keep the lock from the reconnector.
  changed_.wait(lock, [this] { return !turn_wanted_; });
  const Connection& connection = world_.stream.connection();
  const auto overflows = [&] {
    return journal_ && journal_->unanswered() / 2 > connection.options.max_in_flight;
  };
  if (overflows()) TakeReceipts();
  if (overflows() && linked()) {
    // The server hangs, and only a backlog can take more ticks without growing.
    const Status cause = connection.ToStatus({grpc::UNAVAILABLE, "too many ticks are overdue"});
    world_.stream.Abandon(*link_, cause);
    Fail(cause);
  }
  if (may_wait && connection.options.wait_for_server) {
    changed_.wait_until(lock, deadline, [this] { return linked(); });
  } else if (may_wait && !linked()) {
    const Clock::time_point enough = Clock::now() + kFirstAttempt;
    const bool settled = changed_.wait_until(lock, std::min(deadline, enough), [this] {
      return linked() || failed_stream_ == world_.stream.current_stream();
    });
    if (!settled && enough <= deadline) Fail(outage_);
  }
  if (!linked()) return outage_;
  return journal_ ? *link_ : world_.stream.current_stream();
}

void Reconnector::Record(const TickData& tick) {
  TakeReceipts();
  if (!journal_) return;
  const Writes& writes = world_.encoder.LastWrites(tick);
  journal_->Record(world_.encoder.last_on_wire(), writes,
                   &writes == &tick.writes ? &tick : nullptr);
}

void Reconnector::Defer(const Writes& writes) {
  TakeReceipts();
  if (journal_) journal_->Defer(writes);
}

void Reconnector::TakeReceipts() {
  // The reply to the last tick may have come before the tick is recorded, and must wait for it.
  while (auto receipt =
             world_.stream.TakeReceipt(journal_ ? journal_->last_sequence() : UINT64_MAX)) {
    if (!journal_) continue;
    if (receipt->moment != 0) resume_.moment = receipt->moment;
    if (receipt->heard != 0) world_.encoder.NoteHeard(resume_.heard = receipt->heard);
    if (receipt->writers) resume_.writers = receipt->writers->ids;
    if (receipt->status.ok()) {
      tries_ = 0;
    } else if (SaysDeleted(receipt->status)) {
      GiveUp();
      continue;
    } else if (receipt->sequence == opening_ && !receipt->aside) {
      outage_ = Refusal(receipt->status);
    }
    journal_->Settle(*std::move(receipt));
  }
}

void Reconnector::Fail(Status cause) {
  outage_ = std::move(cause);
  failed_stream_ = world_.stream.current_stream();
  changed_.notify_all();
}

// From now on ticks go as they would without recovery, and the server says why it refuses them.
void Reconnector::GiveUp() {
  journal_.reset();
  world_.encoder.StopRecovering();
  changed_.notify_all();
}

void Reconnector::Run(const std::stop_token& stop) {
  using enum TickStream::Awaited;
  while (true) {
    const TickStream::Awaited what = link_ ? world_.stream.Await(*link_, stop) : kEnd;
    if (what == kStop || (what == kEnd && !Reconnect(stop))) return;
    if (what == kNudge) AnswerNudge();
  }
}

void Reconnector::AnswerNudge() {
  const WatchRegistry::Lock lock = TakeTurn();
  TakeReceipts();
  world_.stream.SendAside(*link_, world_.encoder.EncodeAside(resume_.instance));
}

WatchRegistry::Lock Reconnector::TakeTurn() {
  turn_wanted_ = true;
  WatchRegistry::Lock lock(mutex_);
  turn_wanted_ = false;
  changed_.notify_all();
  return lock;
}

bool Reconnector::Reconnect(const std::stop_token& stop) {
  WatchRegistry::Lock lock = TakeTurn();
  if (link_) outage_ = {Code::kUnavailable, world_.stream.last_end().message()};
  TakeReceipts();
  if (!journal_) return false;
  // What a refusal blames is left out, so the first few tries are made at once.
  const int fruitless = tries_ - kPromptTries;
  if (fruitless > 0) Fail(outage_);
  lock.unlock();
  if (fruitless > 0) Pause(fruitless * kPausePerTry, stop);

  const Clock::time_point start = Clock::now();
  while (!stop.stop_requested()) {
    const Outcome outcome = Attempt(stop);
    if (outcome != Outcome::kFailed) return outcome == Outcome::kLinked;
    Pause(std::clamp((Clock::now() - start) / 16, kShortestPause, kLongestPause), stop);
  }
  return false;
}

Reconnector::Outcome Reconnector::Attempt(const std::stop_token& stop) {
  const Connection& connection = world_.stream.connection();
  // A channel that has failed would not try again for a tenth of a second or more.
  const std::shared_ptr<grpc::Channel> channel = connection.NewChannel();
  WatchRegistry::Lock lock = TakeTurn();
  ++resume_.attempt;
  const wire::ResumeRequest request = resume_;
  lock.unlock();
  const UnaryOptions options{
      .channel = channel, .timeout = kCallTimeout, .may_wait = false, .stop = stop};
  const auto resumed = CallUnary<wire::ResumeReply>(connection, "Resume", request, options);
  const Status& status = resumed.status();
  lock = TakeTurn();
  if (status.code() == Code::kNotFound) {
    GiveUp();
    return Outcome::kOver;
  }
  if (!status.ok()) {
    const bool answered =
        status.code() != Code::kUnavailable && status.code() != Code::kDeadlineExceeded;
    Fail(answered ? Refusal(status) : Status(Code::kUnavailable, status.message()));
    return Outcome::kFailed;
  }

  world_.closing.Use(channel);
  const wire::ResumeReply& reply = *resumed;
  // A new server has yet to be sent what goes with waiting.
  if (reply.instance != resume_.instance) {
    resume_.waiting = false;
    journal_->NoteRestart();
  }
  resume_.instance = reply.instance;
  resume_.epoch = reply.epoch;
  journal_->Resolve(reply.applied, reply.refused);
  if (resume_.waiting && reply.others_due > 0) return Outcome::kFailed;
  Journal::Opening opening = journal_->Open(!reply.intact, {reply.bodies, reply.tracks});
  const bool must_wait = opening.needs_others && reply.others_due > 0;
  // The others may need this writer's state as much as it needs theirs, so that goes first.
  resume_.waiting = must_wait && reply.intact;
  backlog_waits_ = must_wait;
  if (must_wait) Fail({Code::kUnavailable, "waiting for the world's other writers to return"});
  if (!resume_.waiting) {
    if (must_wait) opening = journal_->OpenWithoutBacklog();
    if (!reply.intact) SpareDefinitions(reply, opening);
    Open(channel, !reply.intact, std::move(opening));
    return Outcome::kLinked;
  }

  lock.unlock();
  const auto new_ones = [](auto definitions, const std::vector<std::string>& defined) {
    std::erase_if(definitions,
                  [&](const auto& each) { return std::ranges::count(defined, each.name) > 0; });
    return definitions;
  };
  const wire::TickRequest definitions{
      .world = request.world.name,
      .epoch = reply.epoch,
      .bodies = new_ones(std::move(opening.writes.bodies), reply.bodies),
      .tracks = new_ones(std::move(opening.writes.tracks), reply.tracks)};
  // They may also need what its backlog defines. If this fails, the catch-up brings that.
  static_cast<void>(CallUnary<wire::TickReply>(connection, "TickOnce", definitions, options));
  return Outcome::kFailed;
}

void Reconnector::Open(const std::shared_ptr<grpc::Channel>& channel, bool whole,
                       Journal::Opening opening) {
  const auto& left_out = opening.left_out.messages();
  Report report{.reopened = true, .left_out = {left_out.begin(), left_out.end()}};
  if (!opening.without_backlog) {
    world_.stream.ReadReports(
        [&](const auto& reports) { report.watches = world_.watches->Predict(reports); });
  }
  TickEncoder& encoder = world_.encoder;
  encoder.Recover(resume_.instance, resume_.epoch, resume_.attempt);
  EncodedTick tick = encoder.EncodeOpening(
      {.kind = whole ? wire::Kind::kRestore : wire::Kind::kCatchUp,
       .new_ids = std::move(opening.new_ids),
       .without_backlog = opening.without_backlog},
      opening.writes, opening.remembered, world_.watches->Encode(report.watches));
  tries_ = std::min(tries_ + 1, kMostTriesCounted);
  opening_ = encoder.last_on_wire();
  journal_->RecordOpening(opening_, std::move(opening));
  world_.epoch = resume_.epoch;
  link_ = world_.stream.Reopen(channel, std::move(tick), std::move(report), whole);
  // The Client's own calls need not wait out their back-off either.
  grpc::experimental::ChannelResetConnectionBackoff(world_.stream.connection().channel.get());
  changed_.notify_all();
}

}  // namespace ambit::internal
