#include "server/http/port.h"

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/basic_stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/ssl/ssl_stream.hpp>
#include <chrono>
#include <cstdint>
#include <exception>
#include <future>
#include <list>
#include <optional>
#include <stop_token>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/checks.h"
#include "server/access/tls.h"
#include "server/host/acceptor.h"

namespace ambit::server {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

struct TlsContext : asio::ssl::context {
  TlsContext() : context(tls_server) {}
};

namespace {

using Protocol = asio::generic::stream_protocol;  // TCP, or a Unix socket.
using Clock = std::chrono::steady_clock;
using Head = http::request<http::empty_body>;
using beast::error_code;

constexpr size_t kMaxHeadBytes = 32 << 10;
constexpr size_t kMaxLineBytes = 8 << 10;
constexpr size_t kReadBytes = 4 << 10;
constexpr std::chrono::seconds kRequestTime(10);  // With the idle time before it.
constexpr std::chrono::seconds kReplyTime(30);
constexpr std::chrono::seconds kLingerTime(1);

constexpr std::pair<const char*, const char*> kHeadersOfEveryReply[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
     "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"}};

std::string PercentDecoded(absl::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        absl::ascii_isxdigit(text[i + 1]) && absl::ascii_isxdigit(text[i + 2]);
    decoded += escape ? absl::HexStringToBytes(text.substr(i + 1, 2))[0] : text[i];
    if (escape) i += 2;
  }
  return decoded;
}

HttpRequest ToRequest(const Head& head) {
  using Halves = std::pair<std::string, std::string>;
  const Halves target = absl::StrSplit(std::string(head.target()), absl::MaxSplits('?', 1));
  HttpRequest request{.method = std::string(head.method_string()),
                      .path = PercentDecoded(target.first),
                      .host = std::string(head[http::field::host]),
                      .authorization = std::string(head[http::field::authorization])};
  for (const absl::string_view each :
       absl::StrSplit(absl::StrReplaceAll(target.second, {{"+", " "}}), '&', absl::SkipEmpty())) {
    const Halves parameter = absl::StrSplit(each, absl::MaxSplits('=', 1));
    request.parameters.emplace(PercentDecoded(parameter.first), PercentDecoded(parameter.second));
  }
  return request;
}

// The status that refuses a head which Beast has accepted, or 0.
int RefusalOf(const Head& head) {
  if (head.target().size() > kMaxLineBytes) return 414;
  for (const auto& field : head) {
    if (field.name_string().size() + field.value().size() > kMaxLineBytes) return 400;
  }
  const std::string range(head[http::field::range]);
  const size_t mistake = absl::StripPrefix(range, "bytes=").find_first_not_of("0123456789-, ");
  return mistake == std::string::npos ? 0 : 416;
}

// Its pending operation owns it. Only the call of the handler leaves the socket's thread.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Protocol::socket socket, TlsContext* tls, const HttpHandler& handler,
             asio::io_context& handlers)
      : socket_(std::move(socket)), handler_(handler), handlers_(handlers) {
    if (tls != nullptr) tls_.emplace(socket_, *tls);
  }

  void Start() {
    if (!tls_) return AwaitRequest();
    WaitAtMost(kRequestTime);
    tls_->async_handshake(asio::ssl::stream_base::server, Then(&Connection::AwaitRequest));
  }
  void Close() { socket_.close(); }

  // The maximum while it is the peer that waits.
  Clock::time_point waiting_since() const { return waiting_since_; }

 private:
  using Socket = beast::basic_stream<Protocol>;

  // A completion handler that takes the `next` step, or hangs up after an error.
  struct Step {
    void operator()(error_code error, size_t /*bytes*/ = 0) const {
      ((*self).*(error ? &Connection::HangUp : next))();
    }
    std::shared_ptr<Connection> self;
    void (Connection::*next)();
  };
  Step Then(void (Connection::*next)()) { return {shared_from_this(), next}; }

  // A peer cannot put off this deadline by trickling.
  void WaitAtMost(Clock::duration time) {
    waiting_since_ = Clock::now();
    socket_.expires_after(time);
  }

  void AwaitRequest() {
    parser_.emplace();
    parser_->header_limit(kMaxHeadBytes);
    parser_->body_limit(UINT64_MAX);
    parsed_bytes_ = 0;
    WaitAtMost(kRequestTime);
    ReadHead();
  }

  // Beast's own limit leaves out fields that it has already parsed, so the bytes are counted here.
  void ReadHead() {
    error_code error = http::error::need_more;
    const size_t parsed = buffer_.size() == 0 ? 0 : parser_->put(buffer_.data(), error);
    buffer_.consume(parsed);
    parsed_bytes_ += parsed;
    if (!error) return Answer();
    const size_t received = parsed_bytes_ + buffer_.size();
    if (error != http::error::need_more || received >= kMaxHeadBytes) return Send({400}, false);
    const auto space = buffer_.prepare(std::min(kReadBytes, kMaxHeadBytes - received));
    const auto step = [next = Then(&Connection::ReadHead)](error_code failure, size_t bytes) {
      next.self->buffer_.commit(bytes);
      next(failure);
    };
    tls_ ? tls_->async_read_some(space, step) : socket_.async_read_some(space, step);
  }

  void Answer() {
    const Head& head = parser_->get();
    if (const int status = RefusalOf(head)) return Send({status}, false);
    // An unread body would be taken for the next request.
    const bool keep_alive = head.version() == 11 && head.keep_alive() && parser_->is_done();
    waiting_since_ = Clock::time_point::max();
    asio::post(handlers_, [self = shared_from_this(), request = ToRequest(head), keep_alive,
                           home = socket_.get_executor()]() mutable {
      HttpReply reply;
      try {
        reply = self->handler_(request);
      } catch (const std::exception&) {
        reply.status = 500;
      }
      asio::post(home, [self = std::move(self), reply = std::move(reply), keep_alive]() mutable {
        self->Send(std::move(reply), keep_alive);
      });
    });
  }

  void Send(HttpReply reply, bool keep_alive) {
    response_.result(reply.status);
    response_.keep_alive(keep_alive);
    response_.content_length(reply.body.size());
    response_.set(http::field::content_type, reply.content_type);
    for (const auto& [name, value] : kHeadersOfEveryReply) response_.set(name, value);
    for (const auto& [name, value] : reply.headers) response_.set(name, value);
    if (parser_->get().method() != http::verb::head) response_.body() = std::move(reply.body);
    WaitAtMost(kReplyTime);
    const Step step = Then(&Connection::OnSent);
    tls_ ? http::async_write(*tls_, response_, step) : http::async_write(socket_, response_, step);
  }

  void OnSent() {
    if (std::exchange(response_, {}).keep_alive()) return AwaitRequest();
    if (!tls_) return HangUp();
    socket_.expires_after(kLingerTime);
    tls_->async_shutdown(Then(&Connection::HangUp));
  }

  // Closing a socket with bytes unread resets it, and the peer may then lose the reply.
  void HangUp() {
    error_code ignored;
    socket_.socket().shutdown(Protocol::socket::shutdown_send, ignored);
    socket_.expires_after(kLingerTime);
    Drain();
  }
  void Drain() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(kReadBytes),
                            [self = shared_from_this()](error_code error, size_t /*bytes*/) {
                              if (!error) self->Drain();
                            });
  }

  Socket socket_;
  std::optional<beast::ssl_stream<Socket&>> tls_;
  const HttpHandler& handler_;
  asio::io_context& handlers_;
  Clock::time_point waiting_since_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::empty_body>> parser_;
  size_t parsed_bytes_ = 0;
  http::response<http::string_body> response_;
};

// Runs `context` until the thread is destroyed.
std::jthread RunOnThread(asio::io_context& context) {
  return std::jthread([&context](const std::stop_token& stop) {
    const auto work = asio::make_work_guard(context);
    const std::stop_callback on_stop(stop, [&context] { context.stop(); });
    while (!context.stopped()) {
      try {
        context.run();
      } catch (const std::exception&) {
        continue;  // Memory ran out, which ends only the connection that wanted it.
      }
    }
  });
}

class HttpPort {
 public:
  HttpPort(ListeningSockets sockets, std::shared_ptr<TlsContext> tls, HttpHandler handler,
           size_t threads)
      : tls_(std::move(tls)), handler_(std::move(handler)) {
    while (threads_.size() < threads) threads_.push_back(RunOnThread(handlers_));
    threads_.push_back(RunOnThread(io_));
    // Waiting for each to be taken keeps the open descriptors within the limit.
    const auto accepted = [this](Descriptor socket) {
      asio::post(io_, std::packaged_task<void()>([&] { Serve(std::move(socket)); })).get();
    };
    acceptor_.emplace(std::move(sockets), Acceptor::Callbacks{accepted, [](int /*error*/) {}});
  }

 private:
  void Serve(Descriptor accepted) {
    Protocol::socket socket(io_, Protocol(AF_UNSPEC, 0), accepted.get());
    accepted.release();
    connections_.remove_if([](const auto& each) { return each.expired(); });
    if (connections_.size() == kMaxHttpConnections) {
      const auto slowest = std::ranges::min_element(connections_, {}, [](const auto& each) {
        const auto open = each.lock();
        return open ? open->waiting_since() : Clock::time_point::min();
      });
      if (const auto open = slowest->lock()) open->Close();
      connections_.erase(slowest);
    }
    const auto added =
        std::make_shared<Connection>(std::move(socket), tls_.get(), handler_, handlers_);
    connections_.push_back(added);
    added->Start();
  }

  const std::shared_ptr<TlsContext> tls_;
  const HttpHandler handler_;
  asio::io_context io_;        // Every socket's operations, on one thread.
  asio::io_context handlers_;  // Its queue holds sockets, so it is destroyed before `io_`.
  std::list<std::weak_ptr<Connection>> connections_;
  std::vector<std::jthread> threads_;
  std::optional<Acceptor> acceptor_;  // Last, so that it stops first.
};

}  // namespace

absl::StatusOr<std::shared_ptr<TlsContext>> MakeTlsContext(const AccessOptions& options) {
  const absl::StatusOr<v1::TlsFiles> files = ReadTls(options);
  AMBIT_RETURN_IF_ERROR(files.status());
  if (!files->cert.given()) return nullptr;
  try {
    auto tls = std::make_shared<TlsContext>();
    tls->use_certificate_chain(asio::buffer(files->cert.text));
    tls->use_private_key(asio::buffer(files->key.text), TlsContext::pem);
    if (files->ca.given()) {
      tls->add_certificate_authority(asio::buffer(files->ca.text));
      tls->set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
    }
    SSL_CTX* context = tls->native_handle();
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // No session is resumed, so each connection shows its certificate.
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    return tls;
  } catch (const boost::system::system_error&) {
    return core::FieldError("--tls-cert", "OpenSSL cannot serve with it");
  }
}

std::shared_ptr<void> ServeHttp(ListeningSockets sockets, std::shared_ptr<TlsContext> tls,
                                HttpHandler handler, size_t threads) {
  return std::make_shared<HttpPort>(std::move(sockets), std::move(tls), std::move(handler),
                                    threads);
}

}  // namespace ambit::server
