#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/tick/tick.h"
#include "proto/wire/messages.h"
#include "server/access/gate.h"
#include "server/codec/reply_parts.h"
#include "server/limits/buffer_retention.h"
#include "server/session/engine.h"
#include "server/session/nudger.h"
#include "server/session/read_request.h"

namespace ambit::server {

// One call's ticks, apart from any transport: joins request parts, runs them, and cuts the replies.
// It keeps its buffers from tick to tick, for as long as BufferRetention allows and ticks keep
// coming.
//
// Threads: one at a time. Any number of sessions may share an engine.
class Session {
 public:
  // `engine` must outlive the session. Once `cancelled` returns true, work on queries stops. Any
  // thread may call it, while the session lasts.
  explicit Session(Engine& engine, std::function<bool()> cancelled = nullptr,
                   Right right = Right::kWrite);
  // Ends the call's watches, and starts the grace of writers that have no other call.
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // Lets a writer that keeps be nudged between ticks. `sink` is called on another thread, never
  // during a reply, and must last as long as the session.
  void NudgeThrough(std::function<bool(wire::Writer&)> sink);

  // Has large replies written in this memory.
  void ReplyIn(std::shared_ptr<wire::Lender> lender) { lender_ = std::move(lender); }

  // The message that a stream's next part is to be read into, by ReadRequest().
  wire::TickRequest& NextPart();
  // Takes that part. On a tick's last, runs or refuses the tick, and replies. Returns false if
  // `sink` did, or if the call must end. No world is held while `sink` runs.
  bool Receive(const RequestInfo& info, PartSink sink);
  // Why the latest tick was refused, if it was.
  const absl::Status& refusal() const { return refusal_; }
  // Why the call must end, once Receive() has returned false.
  const absl::Status& ending() const { return ending_; }

  // Whether a tick is waiting for more parts. It applies nothing if they never come.
  bool mid_tick() const { return mid_tick_; }
  // The parts of a tick that is waiting for more.
  EarlierParts earlier_parts() const;

  // Serve the TickOnce and Ask calls. A refusal is returned, rather than put in a reply. TickOnce()
  // takes what was read into NextPart().
  absl::Status TickOnce(const RequestInfo& info, PartSink sink);
  absl::Status Ask(wire::AskRequest request, const RequestInfo& info, PartSink sink);

 private:
  struct Buffers;

  // A tick's steps. An error in one is kept in `refusal_`, and makes the later steps do nothing.
  void Begin();
  void Append(const RequestInfo& info);
  void Run(bool in_one_message);

  // Whether the tick is a writer's restore or catch-up.
  bool restores() const;
  void DropParts();
  absl::Status RunOrRefuse(bool in_one_message);
  absl::StatusOr<std::shared_ptr<core::World>> FindWorld() const;
  bool RefuseRecovery(PartSink sink);
  bool Reply(PartSink sink, bool in_one_message = false);
  void Report(core::Instant reply_start);
  void FreeBuffers();

  Engine& engine_;
  const Right right_;
  const std::function<bool()> must_stop_;
  core::TickRunner runner_;  // Lasts as long as the call, whose watches and pairs it holds.
  std::unique_ptr<Buffers> buffers_;
  BufferRetention retention_;
  BufferReclaimer::Entry between_ticks_;

  std::shared_ptr<Nudger> nudger_;        // May be null.
  std::shared_ptr<wire::Lender> lender_;  // May be null.
  core::WriterList writers_sent_;
  absl::Status ending_ = absl::CancelledError();

  // The tick in progress.
  bool mid_tick_ = false;
  absl::Status refusal_;
  std::string world_name_;
  uint64_t epoch_ = 0;  // 0 until the request or the world has given one.
  core::Space space_;
  std::optional<core::Recovery::Kind> recovery_kind_;
  size_t tick_bytes_ = 0;    // On the wire.
  size_t parsed_bytes_ = 0;  // Of its values.
  size_t result_bytes_ = 0;  // Of its questions and results, once it has run.
  bool overdrawn_ = false;   // Its queries were stopped for want of memory.
  TickReport report_;
};

}  // namespace ambit::server
