#include "client/cpp/src/transport/tick_stream.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/transport/stream_call.h"
#include "client/cpp/src/transport/wire_status.h"

namespace ambit::internal {
namespace {

// How long a call may go without a tick before the background thread takes it over, and so
// notices if it ends.
constexpr std::chrono::milliseconds kIdleTime(100);

}  // namespace

struct TickStream::Call : StreamCall {
  bool abandoned = false;  // Its stream has ended, and what it brings is ignored.

  // Copied from the call's first EncodedTick.
  bool recovers = false;
  uint64_t openings = 0;
  bool opening = false;  // The next reply is to a restore or a catch-up.

  bool mid_reply = false;
  bool nudge = false;  // The last message was a nudge, which asks for a tick and answers none.
  bool writer_lost = false;
  std::optional<TickOutline> outline;  // Of the tick whose reply is arriving, if it is wanted.
  Report report;
  Receipt receipt;
  size_t unanswered = 0;  // Ticks that have been written.
};

TickStream::TickStream(std::shared_ptr<const Connection> connection, size_t dimensions)
    : connection_(std::move(connection)), dimensions_(dimensions), channel_(connection_->channel) {}

TickStream::~TickStream() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  std::shared_ptr<Call> call = call_;
  if (call) call->Cancel();
  lock.unlock();
  background_wanted_.notify_one();
  CloseQueue(background_, queue_, std::move(call));
}

Result<Reply> TickStream::Run(EncodedTick tick, Clock::time_point deadline,
                              absl::FunctionRef<void()> meanwhile) {
  std::unique_lock lock(mutex_);
  Enqueue(std::move(tick), deadline);
  caller_drives_ = !background_drives_;
  const bool drives = caller_drives_;
  lock.unlock();
  if (!drives) {
    meanwhile();
    return inbox_.Wait(Inbox::End::kNewest);
  }

  const auto written = [this] {
    const std::lock_guard guard(mutex_);
    return !call_ || (outgoing_.empty() && !call_->writing());
  };
  std::optional<Result<Reply>> result;
  while (!written() && !(result = inbox_.Poll(Inbox::End::kNewest))) HandleNextEvent(deadline);
  meanwhile();
  while (!result && !(result = inbox_.Poll(Inbox::End::kNewest))) HandleNextEvent(deadline);
  lock.lock();
  caller_drives_ = false;
  // The rest of an overdue tick, or a tick aside, should not have to wait for the next call.
  HandToBackground();
  return *std::move(result);
}

void TickStream::Send(EncodedTick tick, Clock::time_point deadline) {
  const std::lock_guard lock(mutex_);
  Enqueue(std::move(tick), deadline);
  HandToBackground();
}

uint64_t TickStream::current_stream() {
  const std::lock_guard lock(mutex_);
  return stream_;
}

SharedRoute TickStream::RouteOf(uint64_t stream) {
  const auto send_ahead = [this, stream](wire::Writer& part) {
    const std::lock_guard lock(mutex_);
    const bool may = call_ && stream == stream_ && outgoing_.empty() && call_->may_write();
    if (may) call_->Write(std::move(part));
    return may;
  };
  const std::lock_guard lock(mutex_);
  if (!call_ || stream != stream_ || call_->lender() == nullptr) return {};
  return {call_->lender(), send_ahead};
}

bool TickStream::SharesMemory() {
  std::unique_lock lock(mutex_);
  switched_.wait_for(lock, kSwitchTime, [this] { return !call_ || !call_->switching(); });
  return call_ && call_->lender() != nullptr;
}

std::optional<Report> TickStream::TakeReport(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (reports_.empty() || reports_.front().sequence > sequence) return std::nullopt;
  Report report = std::move(reports_.front());
  reports_.pop_front();
  return report;
}

std::optional<Receipt> TickStream::TakeReceipt(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (receipts_.empty() || receipts_.front().sequence > sequence) return std::nullopt;
  Receipt receipt = std::move(receipts_.front());
  receipts_.pop_front();
  return receipt;
}

void TickStream::ReadReports(absl::FunctionRef<void(const std::deque<Report>&)> read) {
  const std::lock_guard lock(mutex_);
  read(reports_);
}

Status TickStream::last_end() {
  const std::lock_guard lock(mutex_);
  return last_end_;
}

void TickStream::Abandon(uint64_t stream, const Status& cause) {
  const std::lock_guard lock(mutex_);
  if (stream != stream_ || !call_) return;
  call_->abandoned = true;
  call_->Cancel();
  EndStream(cause);
  HandToBackground();
}

TickStream::Awaited TickStream::Await(uint64_t stream, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!ended_.wait(lock, stop, [&] { return nudged_ || (stream_ > stream && !call_); })) {
    return Awaited::kStop;
  }
  return std::exchange(nudged_, false) ? Awaited::kNudge : Awaited::kEnd;
}

void TickStream::SendAside(uint64_t stream, EncodedTick tick) {
  const std::lock_guard lock(mutex_);
  if (stream != stream_ || !call_) return;
  Write(std::move(tick), Clock::time_point::max());
  if (!caller_drives_) HandToBackground();
}

uint64_t TickStream::Reopen(std::shared_ptr<grpc::Channel> channel, EncodedTick opening,
                            Report report, bool restores) {
  const std::lock_guard lock(mutex_);
  channel_ = std::move(channel);
  // An attempt that came to nothing need not be told, and a game that is idle may miss many.
  if (reports_.size() >= 2 && reports_.end()[-2].reopened) reports_.resize(reports_.size() - 2);
  reports_.push_back(std::move(report));
  restore_untold_ |= restores;
  Write(std::move(opening), Clock::time_point::max());
  HandToBackground();
  return stream_;
}

void TickStream::Enqueue(EncodedTick tick, Clock::time_point deadline) {
  ++ticks_enqueued_;
  inbox_.Expect(std::move(tick.outline), deadline);
  if (tick.stream != stream_) {
    inbox_.FailAll(last_end_);
    return;
  }
  Write(std::move(tick), deadline);
}

void TickStream::Write(EncodedTick tick, Clock::time_point deadline) {
  // An overdue tick is still sent, so that a brief stall loses no writes, but a server that hangs
  // must not grow the queue for ever.
  if (!tick.recovers && outgoing_.size() > connection_->options.max_in_flight) {
    const auto overdue = std::ranges::find_if(outgoing_, [now = Clock::now()](const Outgoing& old) {
      return !old.begun && old.deadline <= now;
    });
    if (overdue != outgoing_.end()) outgoing_.erase(overdue);
  }
  outgoing_.push_back({.parts = std::move(tick.parts), .begun = tick.begun, .deadline = deadline});
  if (!call_) {
    call_ = std::make_shared<Call>();
    call_->recovers = tick.recovers;
    call_->openings = tick.openings;
    call_->opening = tick.recovers && tick.openings > 0;
    call_->Start(*connection_, channel_, "Tick",
                 !tick.recovers && connection_->options.wait_for_server, *queue_);
    WakeBackground();
  }
  StartOperations();
}

void TickStream::StartOperations() {
  Call& call = *call_;
  while (call.may_write() && !outgoing_.empty()) {
    Outgoing& tick = outgoing_.front();
    tick.begun = true;
    call.Write(std::move(tick.parts[tick.parts_written++]));
    if (tick.parts_written == tick.parts.size()) {
      outgoing_.pop_front();
      ++call.unanswered;
    }
  }
  // A read is always pending, so the server is never stuck writing while we are.
  call.ReadOrFinish();
}

void TickStream::EndStream(Status cause) {
  last_end_ = std::move(cause);
  ++stream_;
  reports_.push_back({.stream_ended = true});
  inbox_.FailAll(last_end_);
  outgoing_.clear();
}

void TickStream::EndCall() {
  if (!call_->abandoned) EndStream(connection_->EndOfStream(call_->status()));
  call_.reset();
  ended_.notify_all();
}

bool TickStream::Busy() const {
  return call_ && (call_->writing() || call_->failed() || call_->switching() || call_->abandoned ||
                   !outgoing_.empty() || call_->unanswered > 0);
}

void TickStream::HandToBackground() {
  if (background_drives_ || !Busy()) return;
  background_drives_ = true;
  WakeBackground();
}

void TickStream::WakeBackground() {
  if (!background_.joinable()) background_ = std::thread(&TickStream::DriveInBackground, this);
  background_wanted_.notify_one();
}

bool TickStream::AwaitTurn(std::unique_lock<std::mutex>& lock) {
  const auto wanted = [this] { return background_drives_ || stopping_; };
  while (!wanted()) {
    background_wanted_.wait(lock, [&] { return wanted() || call_; });
    const uint64_t ticks = ticks_enqueued_;
    if (background_wanted_.wait_for(lock, kIdleTime, wanted)) break;
    background_drives_ = call_ && !caller_drives_ && ticks == ticks_enqueued_;
  }
  return !stopping_;
}

void TickStream::DriveInBackground() {
  while (true) {
    if (std::unique_lock lock(mutex_); !AwaitTurn(lock)) return;
    HandleNextEvent(Clock::time_point::max());
  }
}

void TickStream::HandleNextEvent(Clock::time_point deadline) {
  // Only this thread ends a call, so it can wait and decode without making Send() wait.
  Call& call = *call_;
  StreamCall::Event event = call.Next(deadline);
  if (event.tag == nullptr) return;
  const bool is_message = call.IsMessage(event);
  if (is_message) event.ok = call.Read([this](auto chunks) { return ReadPart(chunks); });
  std::optional<Result<Reply>> reply;
  const bool answered = is_message && event.ok && !call.mid_reply;
  if (answered && call.outline) {
    reply = assembler_.Finish(*call.outline, call.outline->sequence - 1 - replies_delivered_);
  }

  // Delivering under the lock lets the woken caller find the background thread already at rest.
  const std::lock_guard lock(mutex_);
  if (answered && !call.abandoned && call.nudge) {
    if (!call.receipt.status.ok()) receipts_.push_back(std::move(call.receipt));
    nudged_ = true;
    ended_.notify_all();
  } else if (answered && !call.abandoned) {
    if (call.unanswered > 0) --call.unanswered;
    loss_untold_ |= call.writer_lost;
    const bool refused_opening = std::exchange(call.opening, false) && !call.report.status.ok();
    if (!refused_opening && !call.receipt.aside) reports_.push_back(std::move(call.report));
    if (call.recovers) receipts_.push_back(std::move(call.receipt));
  }
  if (reply) {
    const bool tells = restore_untold_ && reply->ok();
    const bool tells_loss = loss_untold_ && reply->ok();
    if (reply->ok()) {
      Access::Data(reply->value()).recovered = tells;
      Access::Data(reply->value()).writer_lost = tells_loss;
    }
    if (inbox_.Deliver(call.outline->sequence, *std::move(reply))) {
      ++replies_delivered_;
      if (tells) restore_untold_ = false;
      if (tells_loss) loss_untold_ = false;
    }
  }
  const bool was_switching = call.switching();
  if (call.IsEnd(event)) {
    EndCall();
  } else {
    call.Complete(event);
    StartOperations();
  }
  if (was_switching) switched_.notify_all();
  background_drives_ = background_drives_ && Busy();
}

bool TickStream::ReadPart(std::span<const std::string_view> chunks) {
  Call& call = *call_;
  if (!assembler_.Read(chunks, /*is_first=*/!call.mid_reply)) return false;
  wire::TickReply& part = assembler_.part();
  if (!call.mid_reply) {
    call.nudge = part.nudge;
    call.writer_lost = part.writer_lost;
    call.receipt = {.sequence = part.sequence,
                    .status = ToStatus(part.error),
                    .aside = part.aside || part.nudge,
                    .heard = part.heard,
                    .secured = part.secured};
    // The game's numbering skips restores, catch-ups and the ticks that answer nudges.
    const uint64_t sequence =
        call.opening || call.receipt.aside ? 0 : part.sequence - call.openings;
    call.report = {.sequence = sequence,
                   .status = ToStatus(part.error),
                   .ownership_begun = part.ownership_begun,
                   .restoring = part.restoring};
    call.outline = inbox_.Claim(sequence);
  }
  call.mid_reply = part.more;
  Join(part.left_out, call.report.left_out);
  EventColumns& events = call.report.events;
  return call.receipt.AddPart(part, dimensions_) && events.AddPiece(part.events) &&
         (call.mid_reply || events.WellFormed());
}

}  // namespace ambit::internal
