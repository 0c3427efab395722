#include "server/pipe/served_pipe.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <utility>

#include "core/base/checks.h"
#include "core/base/stop_token.h"
#include "server/session/readers.h"

namespace ambit::server {
namespace {

using Progress = wire::Pipe::Progress;

// A client that dies closes the socket. Of any other end of the call, gRPC's synchronous API tells
// only when it is asked. That is done this often, and ever less often while no request comes.
constexpr std::chrono::milliseconds kShortestPause(250);
constexpr std::chrono::milliseconds kLongestPause(8000);

}  // namespace

ServedPipe::ServedPipe(Engine& engine, Right right, size_t most_reply_room,
                       std::function<bool()> cancelled)
    : engine_(engine),
      right_(right),
      cancelled_(std::move(cancelled)),
      requests_(std::make_shared<BudgetedArena>(wire::Direction::kRequests, engine, right,
                                                wire::kArenaBytes)),
      replies_(std::make_shared<BudgetedArena>(wire::Direction::kReplies, engine, right,
                                               most_reply_room)) {}

bool ServedPipe::Open(wire::Descriptor socket, const wire::Nonce& proof) {
  if (!socket.valid()) return false;
  const wire::Descriptor file = wire::SharedMemory::MakeFile();
  const std::shared_ptr<wire::SharedMemory> memory = wire::SharedMemory::Map(file);
  if (memory == nullptr) return false;
  // The client lifts this, if it can map the memory.
  memory->state(wire::Direction::kReplies).held = wire::ArenaState::kShut;
  if (!wire::SendNonce(socket, proof, file)) return false;
  requests_->Attach(memory);
  replies_->Attach(memory);
  pipe_.emplace(std::move(socket), replies_, requests_);
  counted_ = engine_.pipes.Take(1, SIZE_MAX);
  // A tick that has begun is still answered.
  on_stop_.emplace(engine_.stopping.get_token(), [this] { pipe_->Shut(SHUT_RD); });
  return true;
}

void ServedPipe::Shut() const { pipe_->Shut(SHUT_RDWR); }

absl::StatusOr<std::string_view> ServedPipe::Receive() {
  const auto admit = [this](size_t bytes) { return AdmitInline(bytes); };
  Progress progress = pipe_->Receive(admit);
  while (progress == Progress::kBlocked && Await(POLLIN)) progress = pipe_->Receive(admit);
  if (progress == Progress::kOutOfRange) {
    return core::FieldError("request", "lies outside the shared memory that the call may use");
  }
  if (progress == Progress::kRefused) return engine_.NoMemory("request", right_);
  const auto now = std::chrono::steady_clock::now();
  const bool looks = now >= next_look_;
  if (looks) next_look_ = now + kShortestPause;
  if (progress == Progress::kDone && !(looks && cancelled_())) return pipe_->received();
  return engine_.stopping.stop_requested() ? absl::UnavailableError("the server is stopping")
                                           : core::CancelledError();
}

void ServedPipe::Release() {
  const size_t bytes = pipe_->received().size();
  pipe_->Release();
  if (bytes >= wire::kLeastLentBytes) {
    const size_t unanswered = unanswered_bytes_ += bytes;
    // What came inline shows how much room the next tick will want. A client reserves more than it
    // writes, and may be a tick ahead.
    if (arriving_ != nullptr) requests_->MakeRoom(std::min(2 * unanswered, wire::kArenaBytes));
  }
  arriving_ = nullptr;
  requests_->NoteMessage(bytes);
}

bool ServedPipe::Send(wire::Writer& message) {
  unanswered_bytes_ = 0;
  const size_t bytes = message.size();
  Progress progress = pipe_->Send(message);
  while (progress == Progress::kBlocked && Await(POLLOUT)) progress = pipe_->Send(message);
  replies_->NoteMessage(bytes);
  return progress == Progress::kDone;
}

bool ServedPipe::Await(int16_t events) const {
  pollfd watched{.fd = pipe_->socket(), .events = events};
  for (auto pause = kShortestPause; poll(&watched, 1, static_cast<int>(pause.count())) == 0;) {
    if (cancelled_()) return false;
    // Stopping the server wakes a wait for a request, but not one for a client to read.
    if (events == POLLIN) pause = std::min(2 * pause, kLongestPause);
  }
  return true;
}

// Messages that are arriving have the same quarter of the memory here as in gRPC.
bool ServedPipe::AdmitInline(size_t bytes) {
  if (bytes < wire::kLeastLentBytes) return true;
  const size_t most = engine_.limits.memory / 4;
  arriving_ = right_ == Right::kWrite
                  ? engine_.arriving_bytes.Take(bytes, most)
                  : engine_.reader_arriving_bytes.Take(bytes, ReadersShare(most, engine_.limits));
  return arriving_ != nullptr;
}

}  // namespace ambit::server
