#include "client/cpp/src/transport/update_stream.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "ambit/v1/ambit.grpc.pb.h"
#include "client/cpp/src/transport/wire_status.h"

namespace ambit::internal {
namespace {

// How far the stream reads ahead of the game, and how much more gRPC may hold. Past that the
// server's writes stall, and it merges updates.
constexpr size_t kMaxQueuedUpdates = 64;
constexpr size_t kMaxQueuedRows = size_t{1} << 18;
constexpr int kWindowBytes = 64 << 10;

size_t RowsOf(const UpdateStream::Arrival& arrival) {
  return arrival.report.events.ids.size() + arrival.update.moved.size();
}

}  // namespace

// One gRPC call. Each flag says that an operation is pending, and is that operation's tag.
struct UpdateStream::Call {
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::SubscribeRequest, v1::Update>> stream;
  bool writing = false;
  bool reading = false;
  bool finishing = false;
  bool write_failed = false;
  bool read_failed = false;

  std::deque<v1::SubscribeRequest> outgoing;
  v1::Update part;
  std::optional<Arrival> assembling;
  grpc::Status status;
  std::string token;
  Status tls_fault;  // Why it was given up on while it waited for the server.
};

UpdateStream::UpdateStream(std::shared_ptr<const Connection> connection, std::string world,
                           bool positions)
    : connection_(std::move(connection)),
      channel_(connection_->NewChannel(kWindowBytes)),
      world_(std::move(world)),
      positions_(positions),
      thread_(&UpdateStream::Drive, this) {}

UpdateStream::~UpdateStream() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (call_) call_->context.TryCancel();
  }
  queue_.Shutdown();
  thread_.join();
}

void UpdateStream::Send(v1::SubscribeRequest request, const v1::Rejoin* rejoin) {
  const std::lock_guard lock(mutex_);
  if (end_untaken_) return;
  if (!call_) {
    call_ = std::make_unique<Call>();
    call_->context.set_wait_for_ready(reopening_ || connection_->options.wait_for_server);
    call_->token = connection_->credentials->Authorize(call_->context);
    // The headers go with the first write, so starting is no operation of its own.
    call_->context.set_initial_metadata_corked(true);
    call_->stream = v1::Ambit::Stub(channel_).PrepareAsyncSubscribe(&call_->context, &queue_);
    call_->stream->StartCall(nullptr);
    request.set_world(world_);
    request.set_positions(positions_);
    if (rejoin != nullptr) *request.mutable_rejoin() = *rejoin;
  }
  call_->outgoing.push_back(std::move(request));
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

void UpdateStream::StartOperations() {
  Call& call = *call_;
  if (call.read_failed) {
    if (!call.writing && !std::exchange(call.finishing, true)) {
      call.stream->Finish(&call.status, &call.finishing);
    }
    return;
  }
  if (!call.writing && !call.write_failed && !call.outgoing.empty()) {
    call.writing = true;
    call.stream->Write(call.outgoing.front(), &call.writing);
    call.outgoing.pop_front();
  }
  const bool has_room = arrivals_.size() < kMaxQueuedUpdates && queued_rows_ < kMaxQueuedRows;
  if (has_room && !std::exchange(call.reading, true)) call.stream->Read(&call.part, &call.reading);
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
  call_->context.TryCancel();
}

// While there is no server, it tries more often than gRPC would.
bool UpdateStream::AwaitEvent(void*& tag, bool& ok) {
  constexpr Clock::duration kShortestPause = std::chrono::milliseconds(10);
  constexpr Clock::duration kLongestPause = std::chrono::milliseconds(250);
  constexpr Clock::duration kProbePeriod = std::chrono::seconds(1);
  const Clock::time_point start = Clock::now();
  Clock::time_point next_probe = start + kProbePeriod;
  // Only this thread changes `reopening_`.
  while (reopening_) {
    const auto pause = std::clamp((Clock::now() - start) / 16, kShortestPause, kLongestPause);
    const auto next = queue_.AsyncNext(&tag, &ok, ToGrpc(Clock::now() + pause));
    if (next != grpc::CompletionQueue::TIMEOUT) return next == grpc::CompletionQueue::GOT_EVENT;
    if (channel_->GetState(false) == GRPC_CHANNEL_READY) break;
    if (Clock::now() >= next_probe) {
      CancelIfTlsFails();
      next_probe = Clock::now() + kProbePeriod;
    }
    grpc::experimental::ChannelResetConnectionBackoff(channel_.get());
  }
  return queue_.Next(&tag, &ok);
}

void UpdateStream::Drive() {
  void* tag = nullptr;
  bool ok = false;
  while (AwaitEvent(tag, ok)) {
    std::unique_lock lock(mutex_);
    if (stopping_) continue;
    // Only this thread ends a call, so it can decode without making the game wait.
    Call& call = *call_;
    const bool was_read = tag == &call.reading;
    if (was_read && ok) {
      lock.unlock();
      ok = ReadPart();
      lock.lock();
      if (stopping_) continue;
      if (!ok) call.context.TryCancel();
      if (ok && !call.part.more()) Push(*std::exchange(call.assembling, std::nullopt));
    }
    if (tag == &call.finishing) {
      Status cause = call.tls_fault.ok() ? connection_->EndOfStream(call.status) : call.tls_fault;
      // The token was chosen before the wait for the server, and may have been replaced since.
      if (cause.code() == Code::kUnauthenticated &&
          call.token != connection_->credentials->Token()) {
        cause = {Code::kUnavailable, "token_file: has changed since the stream was opened"};
      }
      Push({.report = {.stream_ended = true, .status = std::move(cause)}});
      call_.reset();
      reopening_ = end_untaken_ = true;
    } else {
      (was_read ? call.reading : call.writing) = false;
      (was_read ? call.read_failed : call.write_failed) = !ok;
      StartOperations();
    }
  }
}

bool UpdateStream::ReadPart() {
  Call& call = *call_;
  const v1::Update& part = call.part;
  if (!call.assembling) {
    call.assembling = {
        .report = {.sequence = part.sequence(), .status = RefusalIn(part)},
        .update = {.epoch = part.epoch(),
                   .version = part.version(),
                   .frame = part.has_frame() ? std::optional(part.frame()) : std::nullopt,
                   .time = part.has_time() ? std::optional(part.time()) : std::nullopt,
                   .instance = part.instance(),
                   .writers = {part.writers().ids().begin(), part.writers().ids().end()}}};
  }
  auto& [report, update] = *call.assembling;
  const v1::Events& piece = part.events();
  update.moved.insert(update.moved.end(), piece.located_ids().begin(), piece.located_ids().end());
  update.positions.insert(update.positions.end(), piece.positions().begin(),
                          piece.positions().end());
  return report.events.AddPiece(piece) && (part.more() || report.events.WellFormed());
}

}  // namespace ambit::internal
