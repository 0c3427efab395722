#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "server/host/listening_sockets.h"

namespace ambit::server {

// Accepts connections on a thread of its own. Unlike the loop of gRPC 1.51, it carries on
// after any error, such as having no descriptor left.
class Acceptor {
 public:
  // Each is called on the acceptor's thread.
  struct Callbacks {
    // Takes a non-blocking socket. If it throws, accepting pauses for a moment.
    std::function<void(Descriptor)> accepted;
    // Takes an errno when accepting starts to fail, and 0 when it works again.
    std::function<void(int)> error_changed;
  };

  // Throws std::system_error if the host has no thread or descriptor to spare.
  Acceptor(ListeningSockets sockets, Callbacks callbacks);
  ~Acceptor() { Stop(); }

  // Waits for a callback that is running, and closes the listening sockets.
  void Stop();

  const std::string& address() const { return sockets_.address(); }

 private:
  void Run();
  // Returns the errno of a failure that is the host's rather than the peer's, or 0.
  int Accept(int listening);

  ListeningSockets sockets_;
  const Callbacks callbacks_;
  const Descriptor wakeup_;  // Readable once Stop() has been called.
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace ambit::server
