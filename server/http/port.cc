#include "server/http/port.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

#include "server/http/connection.h"
#include "server/http/conversation.h"

namespace ambit::server {

class HttpPort::Worker {
 public:
  Worker(HttpPort& port, Descriptor socket)
      : connection_(std::move(socket), port.tls_.get()), thread_([this, &port] { Run(port); }) {}
  ~Worker() {
    connection_.Interrupt();
    thread_.join();
  }

  bool done() const { return done_; }
  HttpConnection::Clock::time_point waiting_since() const { return connection_.waiting_since(); }
  void Interrupt() { connection_.Interrupt(); }

 private:
  void Run(HttpPort& port) {
    try {
      Converse(connection_, port.handler_);
    } catch (const std::exception&) {
      connection_.Interrupt();  // Memory ran out, which ends only this connection.
    }
    done_ = true;
    port.acceptor_.Wake();
  }

  HttpConnection connection_;
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

HttpPort::HttpPort(ListeningSockets sockets, TlsContext tls, HttpHandler handler)
    : tls_(std::move(tls)),
      handler_(std::move(handler)),
      acceptor_(std::move(sockets),
                {.accepted = [this](Descriptor socket) { OnAccepted(std::move(socket)); },
                 .woken = [this] { workers_.remove_if(std::mem_fn(&Worker::done)); }}) {}

HttpPort::~HttpPort() {
  acceptor_.Stop();
  for (Worker& worker : workers_) worker.Interrupt();
  workers_.clear();
}

void HttpPort::OnAccepted(Descriptor socket) {
  if (workers_.size() == kMaxConnections) {
    workers_.erase(std::ranges::min_element(workers_, {}, &Worker::waiting_since));
  }
  workers_.emplace_back(*this, std::move(socket));
}

}  // namespace ambit::server
