#include "client/cli/loadtest/writer.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/connection.h"
#include "client/cli/status.h"

namespace ambit::cli::loadtest {
namespace {

// The first ticks of a world grow buffers on both sides.
constexpr uint64_t kWarmUpTicks = 3;
constexpr double kSetUpTimeout = 60;
// How long the entities of a run that was killed stay.
constexpr std::chrono::seconds kGrace(30);
// A tick that takes this many seconds counts as an outage, even though it is answered.
constexpr double kLongSilence = 1;
constexpr double kRetryPause = 0.02;
// A writer that is behind checks only one tick in this many.
constexpr uint64_t kCheckStrideWhenBehind = 8;

// Returns false if asked to stop.
bool SleepUntil(Clock::time_point time, const std::stop_token& stop) {
  if (Clock::now() < time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, time, [] { return false; });
  }
  return !stop.stop_requested();
}

}  // namespace

Writer::Writer(const Load& load, size_t index, std::unique_ptr<Scene> scene, World world)
    : load_(load),
      index_(index),
      scene_(std::move(scene)),
      world_(std::move(world)),
      tick_(world_.NewTick()) {}

absl::StatusOr<Writer> Writer::SetUp(const Client& client, const std::string& name,
                                     const Load& load, size_t index) {
  std::unique_ptr<Scene> scene = NewScene(load, index);
  AMBIT_ASSIGN_OR_RETURN(
      World world,
      FromSdk(client.CreateWorld(name, {.dimensions = scene->dimensions()}, {.grace = kGrace})));
  Writer writer(load, index, std::move(scene), std::move(world));
  AMBIT_RETURN_IF_ERROR(writer.Populate());
  for (uint64_t frame = 1; frame <= kWarmUpTicks; ++frame) {
    AMBIT_RETURN_IF_ERROR(FromSdk(writer.Prepare(frame)));
    AMBIT_RETURN_IF_ERROR(FromSdk(writer.AnswersOf(writer.Run(kSetUpTimeout)).status()));
  }
  if (std::ranges::any_of(writer.watches_, &Watch::ended)) {
    return absl::ResourceExhaustedError("watches have ended, as they do past a limit on members");
  }
  return writer;
}

absl::Status Writer::Populate() {
  AMBIT_RETURN_IF_ERROR(FromSdk(scene_->AddEntities(tick_)));
  if (const std::vector<EntityId> watchers = FirstIds(load_.watchers); !watchers.empty()) {
    AMBIT_ASSIGN_OR_RETURN(
        watches_, FromSdk(tick_.AddWatches(watchers, WatchSpec(scene_->View()).ForEach(watchers))));
  }
  const Status status = Run(kSetUpTimeout).status();
  tick_ = world_.NewTick();  // Moves need far less memory.
  return FromSdk(status);
}

Status Writer::Prepare(uint64_t frame) {
  scene_->MoveTo(frame);
  tick_.Clear();
  tick_.SetFrame(frame);
  tickets_.clear();
  for (const Query& query : scene_->Queries()) {
    const Result<QueryTicket> ticket = tick_.Ask(query);
    if (!ticket.ok()) return ticket.status();
    tickets_.push_back(*ticket);
  }
  return scene_->AddMoves(tick_);
}

Result<Reply> Writer::Run(double timeout) {
  return world_.Run(
      tick_, {.timeout = std::chrono::ceil<std::chrono::milliseconds>(FromSeconds(timeout))});
}

Result<std::vector<Answers>> Writer::AnswersOf(const Result<Reply>& reply) const {
  if (!reply.ok()) return reply.status();
  std::vector<Answers> all;
  all.reserve(tickets_.size());
  for (const QueryTicket ticket : tickets_) {
    const Answers answers = (*reply)[ticket];
    if (!answers.status().ok()) return answers.status();
    for (size_t question = 0; question < answers.size(); ++question) {
      if (Status status = answers[question].status; !status.ok()) return status;
    }
    all.push_back(answers);
  }
  return all;
}

void Writer::PlayNext(Tally& tally, const std::stop_token& stop) {
  const double due = Due(next_);
  if (tally.Now() > due + load_.timeout) {
    unanswered_.push_back(Outcome::kSkipped);
    ++next_;
    return;
  }
  const Status prepared = Prepare(kWarmUpTicks + 1 + next_);
  if (!SleepUntil(tally.At(due), stop)) return;

  const double sent = tally.Now();
  const Result<Reply> reply = prepared.ok() ? Run(load_.timeout) : prepared;
  const double done = tally.Now();
  if (!Hear(reply, sent, tally)) {
    unanswered_.push_back(Outcome::kOutage);
    ++next_;
    return;
  }

  const bool late = done > Due(++next_);
  Sample sample{.world = index_, .due = due, .latency_ms = (done - due) * 1e3};
  if (const Result<std::vector<Answers>> answers = AnswersOf(reply); answers.ok()) {
    sample.outcome = late ? Outcome::kLate : Outcome::kOk;
    sample.round_trip_ms = (done - sent) * 1e3;
    sample.shared_memory = world_.shares_memory();
    if (!late || next_ >= next_check_) {
      Check(*reply, *answers, tally);
    }
  } else {
    sample.outcome = Outcome::kError;
    tally.NoteError(answers.status().message());
  }
  tally.Add(sample);
}

bool Writer::Hear(const Result<Reply>& reply, double sent, Tally& tally) {
  const auto begin_outage = [&](double since, const std::string& cause) {
    if (!std::exchange(in_outage_, true)) tally.BeginOutage(since, cause);
  };
  const Code code = reply.status().code();
  if (code == Code::kUnavailable || code == Code::kDeadlineExceeded) {
    begin_outage(last_answer_, reply.status().message());
    return false;
  }
  if (reply.ok() && reply->recovered())
    begin_outage(last_answer_, "the world had to be sent again");
  if (tally.Now() - sent > kLongSilence) begin_outage(sent, "a tick took over a second");
  if (std::exchange(in_outage_, false)) tally.EndOutage();
  last_answer_ = tally.Now();
  AccountForUnanswered(tally);
  return true;
}

void Writer::AccountForUnanswered(Tally& tally) {
  const double now = tally.Now();
  uint64_t tick = next_ - unanswered_.size();
  for (const Outcome outcome : unanswered_) {
    const double due = Due(tick++);
    tally.Add({.world = index_, .due = due, .outcome = outcome, .latency_ms = (now - due) * 1e3});
  }
  unanswered_.clear();
}

void Writer::Check(const Reply& reply, const std::vector<Answers>& answers, Tally& tally) {
  Findings findings;
  CheckWatches(*scene_, watches_, checks_, findings);
  scene_->Check(answers, checks_++, findings);
  next_check_ = next_ + kCheckStrideWhenBehind;
  for (const std::span<const EntityId> lost : {reply.unknown_moves(), reply.unknown_placings()}) {
    if (lost.empty()) continue;
    ++findings.checked;
    findings.wrong.push_back(absl::StrCat("the server has lost entity ", lost.front()));
  }
  tally.Add(findings, Role::kWriter);
}

void Writer::AwaitAnswer(double deadline, Tally& tally, const std::stop_token& stop) {
  tick_.Clear();
  while (!unanswered_.empty() && !stop.stop_requested()) {
    const double now = tally.Now();
    if (now >= deadline || Hear(Run(std::min(deadline - now, load_.timeout)), now, tally)) return;
    SleepUntil(tally.At(now + kRetryPause), stop);
  }
}

void Writer::Finish(Tally& tally) {
  for (const double now = tally.Now(); next_ < load_.ticks_per_world() && Due(next_ + 1) < now;) {
    unanswered_.push_back(Outcome::kSkipped);
    ++next_;
  }
  if (in_outage_ && !unanswered_.empty()) {
    tally.NoteError(absl::StrCat("the run ended in an outage of world ", index_));
    std::ranges::fill(unanswered_, Outcome::kError);
  }
  AccountForUnanswered(tally);
}

}  // namespace ambit::cli::loadtest
