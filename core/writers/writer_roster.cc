#include "core/writers/writer_roster.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

constexpr size_t kMostNamed = 4096;
constexpr size_t kMostKnown = 16'384;
constexpr size_t kMostRefusals = 1024;
constexpr size_t kMostClosedUnknown = 64;

// A writer whose connection breaks stays listed for long enough to make another.
constexpr std::chrono::seconds kLinger(1);
constexpr std::chrono::seconds kTimeToRestore(2);
// How long after the patience the watches that need a writer still wait for it.
constexpr std::chrono::seconds kTimeOverdue(60);

Instant After(Instant now, double seconds) {
  return now + std::chrono::round<Instant::duration>(std::chrono::duration<double>(seconds));
}

absl::Status CheckExpectation(const Expectation& expectation) {
  if (expectation.writers.size() > kMostNamed) {
    return FieldError("writers", absl::StrCat("are more than ", kMostNamed));
  }
  if (expectation.patience >= 0 && expectation.patience <= kMaxGraceSeconds)
    return absl::OkStatus();
  return FieldError("patience",
                    absl::StrCat("is ", RealText(expectation.patience), ", but must be from 0 to ",
                                 kMaxGraceSeconds, " seconds"));
}

}  // namespace

absl::Status CheckResume(const ResumeRequest& request) {
  if (request.writer == 0) return FieldError("writer", "must not be 0");
  if (request.attempt == 0) return FieldError("attempt", "must not be 0");
  return request.restart ? CheckExpectation(*request.restart) : absl::OkStatus();
}

WriterList WriterRoster::list() const {
  const std::lock_guard lock(mutex_);
  return list_;
}

std::optional<Instant> WriterRoster::next_due() const {
  const std::lock_guard lock(mutex_);
  return next_due_;
}

absl::Status WriterRoster::Await(const Expectation& expectation, Instant now) {
  AMBIT_RETURN_IF_ERROR(CheckExpectation(expectation));
  AMBIT_RETURN_IF_ERROR(MakeRoom(expectation.writers.size() + 1));
  for (const uint64_t id : expectation.writers) {
    // A writer that is known has returned, is awaited already, or has been given up on.
    if (id == 0 || writers_.contains(id)) continue;
    writers_[id].awaited_until = After(now, expectation.patience);
  }
  Publish();
  return absl::OkStatus();
}

absl::StatusOr<ResumeReply> WriterRoster::Resume(const ResumeRequest& request, Instant now) {
  AMBIT_RETURN_IF_ERROR(CheckResume(request));
  const auto known = writers_.find(request.writer);
  const uint64_t last_attempt = known == writers_.end() ? 0 : known->second.attempt;
  if (request.attempt <= last_attempt) {
    return absl::AbortedError(absl::StrCat("attempt: must be above ", last_attempt));
  }
  AMBIT_RETURN_IF_ERROR(request.restart ? Await(*request.restart, now) : MakeRoom(1));

  Writer& writer = writers_[request.writer];
  // Only once, so that a writer whose restores are all refused cannot hold the world up.
  if (request.restart && last_attempt == 0 && !writer.intact) {
    writer.awaited_until = After(now, request.restart->patience);
  }
  writer.moment = request.moment;
  writer.attempt = request.attempt;
  writer.waiting = request.waiting;
  writer.left = now;

  ResumeReply reply{.intact = writer.intact,
                    .applied = writer.applied,
                    .refused = {writer.refused.begin(), writer.refused.end()}};
  for (const auto& [id, other] : writers_) {
    if (id != request.writer && other.awaited_until && !other.waiting) ++reply.others_due;
  }
  // A waiting writer must still have time to restore once the others have been given up on.
  if (request.waiting && reply.others_due > 0 && writer.awaited_until) {
    writer.awaited_until = std::max(*writer.awaited_until, now + kTimeToRestore);
  }
  Publish();
  return reply;
}

void WriterRoster::Expire(Instant now) {
  for (auto& [id, writer] : writers_) {
    if (writer.awaited_until && *writer.awaited_until <= now) {
      writer.overdue_until = now + kTimeOverdue;
      if (!writer.intact && !writer.closed) ++losses_;
    }
    for (auto* until : {&writer.awaited_until, &writer.listed_until, &writer.overdue_until,
                        &writer.watches_until}) {
      if (writer.closed || *until <= now) until->reset();
    }
  }
  Publish();
}

absl::Status WriterRoster::Register(uint64_t writer) {
  if (!writers_.contains(writer)) {
    AMBIT_RETURN_IF_ERROR(MakeRoom(1));
  }
  // A writer that is new to the world never knew those that were lost before it came.
  Writer& known = writers_.try_emplace(writer, Writer{.losses_told = losses_}).first->second;
  ++known.streams;
  known.closed |= std::erase(closed_unknown_, writer) > 0;
  Publish();
  return absl::OkStatus();
}

void WriterRoster::Unregister(uint64_t writer, Instant now) {
  Writer& known = writers_.at(writer);
  if (--known.streams > 0) return;
  known.left = now;
  known.listed_until = now + kLinger;
  const std::lock_guard lock(mutex_);
  next_due_ = Earlier(next_due_, known.listed_until);
}

void WriterRoster::NoteRefusal(Stamp stamp) {
  if (!writers_.contains(stamp.writer) && !MakeRoom(1).ok()) return;
  std::deque<uint64_t>& refused = writers_[stamp.writer].refused;
  if (refused.size() == kMostRefusals) refused.pop_front();
  refused.push_back(stamp.sequence);
}

void WriterRoster::NoteClosing(uint64_t writer) {
  const auto known = writers_.find(writer);
  if (known == writers_.end()) {
    if (closed_unknown_.size() == kMostClosedUnknown) closed_unknown_.pop_front();
    return closed_unknown_.push_back(writer);
  }
  known->second.closed = true;
  // Expire() is then due, and ends whatever waits for the writer.
  known->second.listed_until = Instant();
  Publish();
}

void WriterRoster::KeepWatches(uint64_t writer, std::optional<Instant> grace_end, Instant now) {
  Writer& known = writers_.at(writer);
  if (known.closed) return;
  known.watches_until = grace_end.value_or(now + kLinger);
  const std::lock_guard lock(mutex_);
  next_due_ = Earlier(next_due_, known.watches_until);
}

bool WriterRoster::keeps_watches(uint64_t writer) const {
  const auto known = writers_.find(writer);
  return known != writers_.end() && known->second.watches_until && known->second.intact;
}

std::vector<uint64_t> WriterRoster::ListVanished() const {
  std::vector<uint64_t> vanished;
  for (const auto& [id, writer] : writers_) {
    if (writer.keeps && writer.intact && writer.streams == 0 && !writer.closed)
      vanished.push_back(id);
  }
  return vanished;
}

void WriterRoster::NoteExpiry(std::span<const uint64_t> writers) {
  for (const uint64_t id : writers) {
    if (const auto known = writers_.find(id); known != writers_.end()) known->second.intact = false;
  }
}

absl::Status WriterRoster::CheckAttempt(uint64_t writer, const Recovery& recovery) const {
  const Writer& known = writers_.at(writer);
  if (recovery.attempt != known.attempt) {
    return absl::UnavailableError("recovery.attempt: is not the writer's last");
  }
  const bool has_state = known.applied > 0 || known.attempt > 0;
  if (has_state && !known.intact && recovery.kind != Recovery::Kind::kRestore) {
    return absl::UnavailableError("recovery.kind: the world lacks the writer's state");
  }
  return absl::OkStatus();
}

bool WriterRoster::AwaitAgain(uint64_t writer) {
  Writer& known = writers_.at(writer);
  if (!restoring_ || std::exchange(known.recalled, true)) return false;
  std::optional<Instant> last;
  for (const auto& [id, other] : writers_) last = std::max(last, other.awaited_until);
  known.awaited_until = last.value_or(Instant()) + kTimeToRestore;
  Publish();
  return true;
}

void WriterRoster::NoteTick(Stamp stamp, const Recovery& recovery, Receipt& receipt) {
  Writer& writer = writers_.at(stamp.writer);
  writer.applied = std::max(writer.applied, stamp.sequence);
  writer.intact = true;
  writer.keeps = recovery.keeps;
  receipt.writer_lost = std::exchange(writer.losses_told, losses_) < losses_;
  if (recovery.without_backlog) return;
  writer.watches_until.reset();
  if (writer.awaited_until || writer.overdue_until) {
    writer.awaited_until = writer.overdue_until = std::nullopt;
    Publish();
  }
}

// Forgets the writers that have been gone longest, once there are many.
absl::Status WriterRoster::MakeRoom(size_t count) {
  if (writers_.size() + count <= kMostKnown) return absl::OkStatus();
  std::vector<std::pair<Instant, uint64_t>> gone;
  for (const auto& [id, writer] : writers_) {
    if (writer.streams == 0 && !writer.awaited_until) gone.emplace_back(writer.left, id);
  }
  std::ranges::sort(gone);
  gone.resize(std::min(gone.size(), kMostKnown / 2));
  for (const auto& [left, id] : gone) writers_.erase(id);
  if (writers_.size() + count <= kMostKnown) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("writer: the world would pass the limit of ",
                                                   kMostKnown, " recovering writers"));
}

void WriterRoster::Publish() {
  std::vector<uint64_t> ids;
  std::optional<Instant> next;
  bool restoring = false;
  bool overdue = false;
  for (const auto& [id, writer] : writers_) {
    if (writer.listed()) ids.push_back(id);
    restoring |= writer.awaited_until.has_value();
    overdue |= writer.overdue_until.has_value();
    next = Earlier(next, Earlier(writer.awaited_until, writer.listed_until));
    next = Earlier(next, Earlier(writer.overdue_until, writer.watches_until));
  }
  std::ranges::sort(ids);
  restoring_ = restoring;
  overdue_ = overdue;
  const std::lock_guard lock(mutex_);
  next_due_ = next;
  if (ids != *list_) list_ = std::make_shared<const std::vector<uint64_t>>(std::move(ids));
}

}  // namespace ambit::core
