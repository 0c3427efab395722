#include "proto/pipe/pipe.h"

#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <optional>
#include <utility>

namespace ambit::wire {
namespace {

Pipe::Progress WhyNoBytes(ssize_t result) {
  return result < 0 && (errno == EAGAIN || errno == EINTR) ? Pipe::Progress::kBlocked
                                                           : Pipe::Progress::kEnded;
}

}  // namespace

Pipe::Pipe(Descriptor socket, std::shared_ptr<Arena> sending, std::shared_ptr<Arena> receiving)
    : socket_(std::move(socket)), sending_(std::move(sending)), receiving_(std::move(receiving)) {}

void Pipe::Shut(int how) const { shutdown(socket_.get(), how); }

Pipe::Progress Pipe::Send(Writer& message) {
  const bool lent = message.lent_by() == sending_.get();
  const std::string_view bytes = lent ? std::string_view() : message.view();
  Frame frame{.size = static_cast<uint32_t>(message.size())};
  if (lent) frame.offset = static_cast<uint32_t>(sending_->OffsetOf(message.view().data()));
  while (sent_ < sizeof(frame) + bytes.size()) {
    const size_t of_frame = std::min(sent_, sizeof(frame));
    const std::string_view rest = bytes.substr(sent_ - of_frame);
    std::array pieces = {
        iovec{reinterpret_cast<char*>(&frame) + of_frame, sizeof(frame) - of_frame},
        iovec{const_cast<char*>(rest.data()), rest.size()}};
    const msghdr both{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
    const ssize_t sent = sendmsg(socket_.get(), &both, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent <= 0) return WhyNoBytes(sent);
    sent_ += sent;
  }
  sent_ = 0;
  // The receiver ends the loan.
  if (lent) static_cast<void>(message.Release().release());
  message.Truncate(0);
  return Progress::kDone;
}

Pipe::Progress Pipe::Receive(absl::FunctionRef<bool(size_t)> admit) {
  if (inline_ == nullptr) {
    if (const Progress got = Fill(&frame_, sizeof(frame_)); got != Progress::kDone) return got;
    if (frame_.offset != Frame::kInline) {
      const std::optional<std::string_view> found = receiving_->Find(frame_.offset, frame_.size);
      received_ = found.value_or("");
      return found ? Progress::kDone : Progress::kOutOfRange;
    }
    if (!admit(frame_.size)) return Progress::kRefused;
    inline_.reset(static_cast<char*>(std::malloc(size_t{frame_.size} + 1)));
    if (inline_ == nullptr) throw std::bad_alloc();
    received_ = {inline_.get(), frame_.size};
  }
  return Fill(inline_.get(), frame_.size);
}

bool Pipe::Release() {
  received_ = {};
  return std::exchange(inline_, nullptr) != nullptr || receiving_->Release();
}

Pipe::Progress Pipe::Fill(void* bytes, size_t size) {
  while (filled_ < size) {
    const ssize_t got =
        recv(socket_.get(), static_cast<char*>(bytes) + filled_, size - filled_, MSG_DONTWAIT);
    if (got <= 0) return WhyNoBytes(got);
    filled_ += got;
  }
  filled_ = 0;
  return Progress::kDone;
}

}  // namespace ambit::wire
