#include "proto/pipe/handshake.h"

#include <sys/uio.h>

#include <cstddef>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace ambit::wire {
namespace {

// A nonce, and room for a file beside it.
struct Envelope {
  explicit Envelope(bool with_file) {
    if (!with_file) return;
    header.msg_control = control.data();
    header.msg_controllen = CMSG_LEN(sizeof(int));
  }
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  Nonce nonce = {};
  iovec bytes = {nonce.data(), nonce.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control = {};
  msghdr header = {.msg_iov = &bytes, .msg_iovlen = 1};
};

}  // namespace

std::optional<PipeAddress> PipeAddress::Beside(std::string_view address) {
  constexpr std::string_view kUnix = "unix:";
  PipeAddress beside{.name = "file"};
  std::string path;
  if (address.starts_with(kUnix)) {
    path = std::string(address.substr(kUnix.size())) + ".memory";
  } else {
    beside.name = address.substr(address.find_first_not_of('0', address.rfind(':') + 1));
    path = absl::StrCat(std::string(1, '\0'), "ambit/", beside.name);
  }
  if (path.size() >= sizeof(beside.socket.sun_path)) return std::nullopt;
  beside.size = offsetof(sockaddr_un, sun_path) + path.copy(beside.socket.sun_path, path.size());
  return beside;
}

bool SendNonce(const Descriptor& socket, const Nonce& nonce, const Descriptor& file) {
  Envelope envelope(file.valid());
  envelope.nonce = nonce;
  if (cmsghdr* const rights = CMSG_FIRSTHDR(&envelope.header)) {
    const int number = file.get();
    rights->cmsg_len = CMSG_LEN(sizeof(number));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), &number, sizeof(number));
  }
  return sendmsg(socket.get(), &envelope.header, MSG_DONTWAIT | MSG_NOSIGNAL) == sizeof(nonce);
}

std::optional<Nonce> ReceiveNonce(const Descriptor& socket, Descriptor* file) {
  Envelope envelope(file != nullptr);
  const ssize_t size = recvmsg(socket.get(), &envelope.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  const cmsghdr* const rights = size > 0 ? CMSG_FIRSTHDR(&envelope.header) : nullptr;
  if (file != nullptr && rights != nullptr && rights->cmsg_type == SCM_RIGHTS &&
      rights->cmsg_len == CMSG_LEN(sizeof(int))) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights), sizeof(number));
    *file = Descriptor(number);
  }
  return size == sizeof(Nonce) ? std::optional(envelope.nonce) : std::nullopt;
}

}  // namespace ambit::wire
