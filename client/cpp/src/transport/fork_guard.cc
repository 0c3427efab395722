#include "client/cpp/src/transport/fork_guard.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "grpc/support/sync.h"

namespace ambit::internal {
namespace {

// The sockets that gRPC has opened for the SDK. It does not say when it closes one, so each is
// known by its inode as well as by its descriptor, which may have been used again.
class OpenedSockets {
 public:
  // Never destroyed, since gRPC's threads outlive main().
  static OpenedSockets& Get() {
    static auto* const sockets = new OpenedSockets;
    return *sockets;
  }

  void Add(int descriptor) {
    const ino_t inode = InodeOf(descriptor);
    const std::lock_guard lock(mutex_);
    if (inode != 0) inodes_[descriptor] = inode;
  }

 private:
  OpenedSockets() {
    pthread_atfork([] { Get().mutex_.lock(); }, [] { Get().mutex_.unlock(); },
                   [] { Get().CloseInChild(); });
  }

  // 0 unless it is a socket.
  static ino_t InodeOf(int descriptor) {
    struct stat status = {};
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
  }

  // Makes only calls that are safe after a fork. An unconnected socket takes each one's number, so
  // that an inherited object cannot close a file that the child has opened.
  void CloseInChild() {
    const int blank = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (const auto& [descriptor, inode] : inodes_) {
      if (InodeOf(descriptor) == inode && dup3(blank, descriptor, O_CLOEXEC) < 0) close(descriptor);
    }
    close(blank);
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::map<int, ino_t> inodes_;
};

// The layout of grpc_socket_mutator, which gRPC's API takes but its installed headers only name.
struct SocketMutator {
  struct Functions {
    bool (*mutate)(int descriptor, SocketMutator* self);
    int (*compare)(SocketMutator* a, SocketMutator* b);
    void (*destroy)(SocketMutator* self);
    void* mutate_by_use;  // If it is null, gRPC calls `mutate` for a client's sockets.
  };

  const Functions* functions;
  gpr_refcount references;
};

}  // namespace

void CloseSocketsInForkedChildren(grpc::ChannelArguments& arguments) {
  static constexpr SocketMutator::Functions kFunctions = {
      .mutate =
          [](int descriptor, SocketMutator* /*self*/) {
            OpenedSockets::Get().Add(descriptor);
            return true;
          },
      .compare = [](SocketMutator* /*a*/, SocketMutator* /*b*/) { return 0; },
      .destroy = [](SocketMutator* self) { delete self; },
      .mutate_by_use = nullptr};
  OpenedSockets::Get();  // Registers the handlers before any socket exists.
  auto* mutator = new SocketMutator{.functions = &kFunctions, .references = {}};
  gpr_ref_init(&mutator->references, 1);
  arguments.SetSocketMutator(reinterpret_cast<grpc_socket_mutator*>(mutator));
}

}  // namespace ambit::internal
