#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>

#include "server/access/gate.h"
#include "server/http/port.h"
#include "server/monitor/monitor.h"
#include "server/view/view.h"

namespace ambit::server {

// All that the health port serves.
HttpReply AnswerHealthOnly(const Health& health, const HttpRequest& request);

// What the HTTP port serves, and to whom.
//
// Threads: safe.
class HttpRoutes {
 public:
  // How many requests for data are answered at once. The other connections can always make way for
  // a probe.
  static constexpr size_t kMaxWorking = kMaxHttpConnections / 2;

  // `gate` and `monitor` must outlive it.
  HttpRoutes(const MonitorOptions& options, const AccessOptions& access, const Gate& gate,
             const Monitor& monitor);

  HttpReply Answer(const HttpRequest& request);

 private:
  bool AllowsHost(const std::string& header) const;
  // Nothing, unless `request` asks for one of the view's fixed files.
  std::optional<HttpReply> AnswerWithPage(const HttpRequest& request);
  HttpReply AnswerWithData(const HttpRequest& request);

  const Gate& gate_;
  const Monitor& monitor_;
  LiveView* view_;  // Null if it is off.
  // The host that was listened on, if requests must be addressed to this machine.
  std::optional<std::string> own_host_;
  std::atomic<size_t> working_ = 0;
};

}  // namespace ambit::server
