#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/picture/surveyor.h"
#include "server/view/pacer.h"
#include "server/view/parameters.h"

namespace ambit::server {

struct Engine;

struct ViewReply {
  int status = 200;  // HTTP's.
  std::string content_type;
  std::string body;
};

// The live view: a read-only page, and the data that it draws. It knows nothing of HTTP libraries
// or of tokens. A path is what follows "/view/", so that of the page itself is empty.
//
// Threads: safe. However many call, it works for one at a time, and for a small share of the time.
class LiveView {
 public:
  // `engine` must outlive the view.
  explicit LiveView(Engine& engine);

  // One of the files in server/view/page, which are built in. They hold no data, and so need no
  // token.
  static std::optional<ViewReply> PageFile(std::string_view path);

  // Answers for data. Does not throw, and returns within a second or so.
  ViewReply Get(std::string_view path, const ViewParameters& parameters);

  // Call it when a tick has been answered: that is the best time to read its world. While nobody
  // is waiting to, it costs one atomic load.
  void OnTick(std::string_view world) { pacer_.OnTick(world); }

 private:
  absl::StatusOr<ViewReply> Answer(std::string_view path, const ViewParameters& parameters,
                                   const std::function<bool()>& out_of_time);

  Engine& engine_;
  ViewPacer pacer_;
  core::Surveyor surveyor_;  // For whoever has the pacer's turn.
};

}  // namespace ambit::server
