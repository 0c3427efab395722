#include "client/cpp/src/transport/update_stream.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "client/cpp/src/columns.h"
#include "client/cpp/src/transport/wire_status.h"
#include "proto/wire/reader.h"

namespace ambit::internal {
namespace {

// How far the stream reads ahead of the game, and how much more gRPC may hold. Past that the
// server's writes stall, and it merges updates.
constexpr size_t kMaxQueuedUpdates = 64;
constexpr size_t kMaxQueuedRows = size_t{1} << 18;
constexpr int kWindowBytes = 64 << 10;

size_t RowsOf(const UpdateStream::Arrival& arrival) {
  const auto& [report, update] = arrival;
  return report.events.size() + update.moved.size() +
         (update.changed ? update.changed->ids.size() : 0);
}

}  // namespace

struct UpdateStream::Call : StreamCall {
  std::deque<wire::Writer> outgoing;
  wire::Update part;
  std::optional<Arrival> assembling;
  Status tls_fault;  // Why it was given up on while it waited for the server.
};

UpdateStream::UpdateStream(std::shared_ptr<const Connection> connection, std::string world,
                           bool positions, const core::Fields& fields)
    : connection_(std::move(connection)),
      channel_(connection_->NewChannel(kWindowBytes)),
      world_(std::move(world)),
      positions_(positions),
      fields_(fields),
      thread_(&UpdateStream::Drive, this) {}

UpdateStream::~UpdateStream() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  std::shared_ptr<Call> call = call_;
  if (call) call->Cancel();
  lock.unlock();
  CloseQueue(thread_, queue_, std::move(call));
}

void UpdateStream::Send(wire::SubscribeRequest request, const std::optional<wire::Rejoin>& rejoin) {
  const std::lock_guard lock(mutex_);
  if (end_untaken_) return;
  if (!call_) {
    call_ = std::make_shared<Call>();
    call_->Start(*connection_, channel_, "Subscribe",
                 reopening_ || connection_->options.wait_for_server, *queue_);
    request.world = world_;
    request.positions = positions_;
    request.fields = fields_;
    request.rejoin = rejoin;
  }
  call_->outgoing.emplace_back(call_->lender()).PutFields(request);
  StartOperations();
}

std::optional<UpdateStream::Arrival> UpdateStream::Take(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  while (arrivals_.empty()) {
    if (Clock::now() >= deadline) return std::nullopt;
    arrived_.wait_until(lock, deadline);
  }
  Arrival arrival = std::move(arrivals_.front());
  arrivals_.pop_front();
  queued_rows_ -= RowsOf(arrival);
  if (arrival.report.stream_ended) end_untaken_ = false;
  if (call_) StartOperations();
  return arrival;
}

void UpdateStream::SetWakeup(Wakeup wakeup) {
  const std::lock_guard lock(mutex_);
  wakeup_ = std::move(wakeup);
  if (wakeup_ && !arrivals_.empty()) wakeup_({});
}

bool UpdateStream::SharesMemory() {
  std::unique_lock lock(mutex_);
  arrived_.wait_for(lock, kSwitchTime, [this] { return !call_ || !call_->switching(); });
  return call_ && call_->lender() != nullptr;
}

void UpdateStream::StartOperations() {
  Call& call = *call_;
  while (call.may_write() && !call.outgoing.empty()) {
    call.Write(std::move(call.outgoing.front()));
    call.outgoing.pop_front();
  }
  call.ReadOrFinish(arrivals_.size() < kMaxQueuedUpdates && queued_rows_ < kMaxQueuedRows);
}

void UpdateStream::Push(Arrival arrival) {
  queued_rows_ += RowsOf(arrival);
  arrivals_.push_back(std::move(arrival));
  arrived_.notify_one();
  if (wakeup_) wakeup_({});
}

void UpdateStream::CancelIfTlsFails() {
  if (!connection_->options.tls) return;
  Status fault = connection_->FindTlsFault(channel_, connection_->Deadline(kProbeTime));
  const std::lock_guard lock(mutex_);
  if (fault.ok() || !call_) return;
  call_->tls_fault = std::move(fault);
  call_->Cancel();
}

// While there is no server, it tries more often than gRPC would.
StreamCall::Event UpdateStream::AwaitQueue() {
  constexpr Clock::duration kShortestPause = std::chrono::milliseconds(10);
  constexpr Clock::duration kLongestPause = std::chrono::milliseconds(250);
  constexpr Clock::duration kProbePeriod = std::chrono::seconds(1);
  const Clock::time_point start = Clock::now();
  Clock::time_point next_probe = start + kProbePeriod;
  void* tag = nullptr;
  bool ok = false;
  // Only this thread changes `reopening_`.
  while (reopening_) {
    const auto pause = std::clamp((Clock::now() - start) / 16, kShortestPause, kLongestPause);
    const auto next = queue_->AsyncNext(&tag, &ok, ToGrpc(Clock::now() + pause));
    if (next != grpc::CompletionQueue::TIMEOUT) return {tag, ok};
    if (channel_->GetState(false) == GRPC_CHANNEL_READY) break;
    if (Clock::now() >= next_probe) {
      CancelIfTlsFails();
      next_probe = Clock::now() + kProbePeriod;
    }
    grpc::experimental::ChannelResetConnectionBackoff(channel_.get());
  }
  queue_->Next(&tag, &ok);
  return {tag, ok};
}

void UpdateStream::Drive() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    // Only this thread ends a call, so it can wait and decode without making the game wait.
    Call* const piped = call_ && !call_->waits_on_queue() ? call_.get() : nullptr;
    lock.unlock();
    StreamCall::Event event =
        piped != nullptr ? piped->Next(Clock::time_point::max()) : AwaitQueue();
    lock.lock();
    if (stopping_ || event.tag == nullptr) continue;
    Call& call = *call_;
    if (call.IsMessage(event)) {
      lock.unlock();
      event.ok = call.Read([this](auto chunks) { return ReadPart(chunks); });
      lock.lock();
      if (stopping_) return;
      if (event.ok && !call.part.more) Push(*std::exchange(call.assembling, std::nullopt));
    }
    if (call.switching()) arrived_.notify_one();
    if (call.IsEnd(event)) {
      Status cause = call.tls_fault.ok() ? connection_->EndOfStream(call.status()) : call.tls_fault;
      // The token was chosen before the wait for the server, and may have been replaced since.
      if (cause.code() == Code::kUnauthenticated &&
          call.token() != connection_->credentials->Token()) {
        cause = {Code::kUnavailable, "token_file: has changed since the stream was opened"};
      }
      Push({.report = {.stream_ended = true, .status = std::move(cause)}});
      call_.reset();
      reopening_ = end_untaken_ = true;
    } else {
      call.Complete(event);
      StartOperations();
    }
  }
}

bool UpdateStream::ReadPart(std::span<const std::string_view> chunks) {
  Call& call = *call_;
  wire::Update& part = call.part;
  if (!wire::Parse(chunks, part)) return false;
  if (!call.assembling) {
    call.assembling = {.report = {.sequence = part.sequence, .status = ToStatus(part.error)},
                       .update = {.epoch = part.epoch,
                                  .version = part.version,
                                  .frame = part.frame,
                                  .time = part.time,
                                  .instance = part.instance}};
    if (part.writers) call.assembling->update.writers = std::move(part.writers->ids);
  }
  auto& [report, update] = *call.assembling;
  Join(part.awaited_follows, report.awaited_follows);
  Join(part.events.located_ids, update.moved);
  Join(part.events.positions, update.positions);
  Join(part.events.teleported_ids, update.teleported);
  if (part.events.changed) {
    if (update.changed == nullptr) update.changed = std::make_unique<AnswerColumns>();
    core::schema::AnswerColumns::ForEach(
        [](const core::Field& /*field*/, auto& piece, auto& column) { Join(piece, column); },
        *part.events.changed, *update.changed);
  }
  return report.events.AddPiece(part.events) && (part.more || report.events.WellFormed());
}

}  // namespace ambit::internal
