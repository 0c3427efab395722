#pragma once

#include <cstddef>
#include <list>
#include <string>

#include "server/host/acceptor.h"
#include "server/http/message.h"
#include "server/http/tls_context.h"

namespace ambit::server {

// Accepts connections, and gives each a thread. When there are too many, a new one takes the place
// of the one whose peer has kept it waiting longest, so slow peers cannot shut out a probe.
//
// httplib's own loop will not do: it stops listening at a passing error of accept(), polls idle
// connections, buffers a header of any size, and lets a peer that trickles hold up a worker and
// the exit.
class HttpPort {
 public:
  static constexpr size_t kMaxConnections = 32;

  // Throws std::system_error if the host has no thread or descriptor to spare.
  HttpPort(ListeningSockets sockets, TlsContext tls, HttpHandler handler);
  // Closes every connection, and waits only for calls of the handler.
  ~HttpPort();

  const std::string& address() const { return acceptor_.address(); }

 private:
  class Worker;

  void OnAccepted(Descriptor socket);

  TlsContext tls_;
  HttpHandler handler_;
  std::list<Worker> workers_;
  Acceptor acceptor_;  // Woken when a worker is done.
};

}  // namespace ambit::server
