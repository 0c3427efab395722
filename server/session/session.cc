#include "server/session/session.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/checks.h"
#include "core/tick/population.h"
#include "server/codec/encode_result.h"
#include "server/codec/errors.h"
#include "server/codec/resolve.h"
#include "server/codec/tick_joiner.h"
#include "server/host/memory.h"
#include "server/limits/limit_table.h"
#include "server/limits/memory_estimate.h"
#include "server/session/readers.h"
#include "server/session/recovery.h"
#include "server/session/tick_reservation.h"

namespace ambit::server {
namespace {

// A restore with more has its memory returned at once, and takes turns with others.
constexpr size_t kLargeRestoreBytes = size_t{1} << 20;

core::Instant Now() { return core::Instant::clock::now(); }

// The rows that name entities. Writes::rows() also weighs definitions by their cost.
size_t EntityRows(const core::Writes& writes) {
  size_t rows = writes.removes.size() + writes.upserts.ids.size() + writes.moves.ids.size();
  for (const core::Patch& patch : writes.patches) rows += patch.ids.size();
  for (const core::Placings& placings : writes.placings) rows += placings.ids.size();
  return rows;
}

// Adds what the core knows of a tick that has run. `report` then points into `tick`.
void AddToReport(const core::Tick& tick, const core::TickResult& result, TickReport& report) {
  const core::TickTimes& times = result.times;
  report.decode += times.check;
  report.write = times.write;
  report.watches = result.watch_time;
  report.queries = times.queries;
  report.rows_written = result.duplicate ? 0 : EntityRows(tick.writes);
  for (const core::Query& query : tick.queries) report.questions += query.questions;
  for (const core::Answers& answers : result.answers) report.rows_answered += answers.rows();
  report.events = result.events.ids.size();
  if (tick.queries.empty()) return;
  report.costliest = &tick.queries[times.costliest_query];
  report.costliest_index = times.costliest_query;
  report.costliest_time = times.costliest;
}

}  // namespace

struct Session::Buffers {
  TickJoiner joiner;
  core::TickResult result;
  wire::TickReply heading;  // The fields of the reply that are not lists.
};

Session::Session(Engine& engine, std::function<bool()> cancelled, Right right)
    : engine_(engine),
      right_(right),
      must_stop_([this, cancelled] {
        if (cancelled && cancelled()) return true;
        return overdrawn_ = overdrawn_ || engine_.MemoryFor(right_).Overdrawn();
      }),
      runner_(engine.PoolFor(right), engine.OptionsFor(right), std::move(cancelled)),
      buffers_(std::make_unique<Buffers>()),
      retention_(engine.MemoryFor(right)),
      between_ticks_(engine.reclaimer, [this] {
        FreeBuffers();
        return true;
      }) {}

Session::~Session() {
  between_ticks_.MarkBusy();
  if (const auto due = runner_.Close(Now())) engine_.graces.WakeBy(*due);
  if (nudger_ != nullptr) nudger_->Stop();
}

void Session::NudgeThrough(std::function<bool(wire::Writer&)> sink) {
  nudger_ = std::make_shared<Nudger>(std::move(sink));
}

wire::TickRequest& Session::NextPart() {
  between_ticks_.MarkBusy();
  if (!mid_tick_) buffers_->joiner.Clear();
  return buffers_->joiner.BeginPart();
}

bool Session::restores() const {
  return right_ == Right::kWrite && recovery_kind_ &&
         recovery_kind_ != core::Recovery::Kind::kOrdinary;
}

EarlierParts Session::earlier_parts() const {
  if (!mid_tick_) return {};
  if (!restores() || !refusal_.ok()) return {.bytes = parsed_bytes_};
  return {.bytes = buffers_->joiner.BytesToJoin(space_.dimensions), .restores = true};
}

bool Session::Receive(const RequestInfo& info, PartSink sink) {
  if (!mid_tick_) Begin();
  mid_tick_ = buffers_->joiner.request().more;
  Append(info);
  if (mid_tick_) {
    // Small parts are let in by a full server, which cannot hold them for long. A large one has had
    // to find room.
    const bool is_small = RequestBytes(info.parsed_bytes) <= MemoryBudget::kSmallWork;
    if (refusal_.ok() && is_small && engine_.MemoryFor(right_).Overdrawn())
      refusal_ = engine_.NoMemory("more", right_);
    if (!refusal_.ok()) DropParts();
    return true;
  }
  // Growing the columns left freed blocks on the heap, and the world is about to need the memory.
  const bool large_restore = restores() && parsed_bytes_ > kLargeRestoreBytes;
  if (large_restore || retention_.IsUnusual(RequestBytes(parsed_bytes_))) ReturnFreeMemory();
  Run(/*in_one_message=*/false);
  std::unique_lock<std::mutex> replying;
  if (nudger_ != nullptr) replying = std::unique_lock(nudger_->call_mutex());
  bool connected = recovery_kind_ && !refusal_.ok() ? RefuseRecovery(sink) : Reply(sink);
  if (const auto& recovery = buffers_->joiner.tick().recovery;
      connected && recovery && recovery->without_backlog) {
    // The ticks that follow must not apply before the backlog.
    ending_ = absl::UnavailableError("waiting for the world's other writers to return");
    connected = false;
  }
  buffers_->result.receipt = {};
  if (large_restore || !retention_.Keeps(RequestBytes(parsed_bytes_) + result_bytes_))
    FreeBuffers();
  if (large_restore) ReturnFreeMemory();
  if (retention_.keeps_much()) between_ticks_.MarkIdle();
  return connected;
}

void Session::FreeBuffers() {
  buffers_ = std::make_unique<Buffers>();
  runner_.ReleaseMemory();
  retention_.NoteFreed();
}

absl::Status Session::TickOnce(const RequestInfo& info, PartSink sink) {
  const wire::TickRequest& request = buffers_->joiner.request();
  if (request.more) return core::FieldError("more", "only Tick takes a tick in parts");
  if (!request.watches.empty() || !request.drop_watches.empty()) {
    return core::FieldError(request.watches.empty() ? "drop_watches" : "watches",
                            "only Tick takes watches, since they end with their call");
  }
  if (request.recovery) return core::FieldError("recovery", "only Tick takes it");
  Begin();
  Append(info);
  Run(/*in_one_message=*/true);
  AMBIT_RETURN_IF_ERROR(refusal_);
  return Reply(sink, /*in_one_message=*/true) ? absl::OkStatus() : absl::CancelledError();
}

absl::Status Session::Ask(wire::AskRequest request, const RequestInfo& info, PartSink sink) {
  wire::TickRequest& tick = NextPart();
  tick.world = std::move(request.world);
  tick.queries.push_back(std::move(request.query));
  Begin();
  Append(info);
  if (refusal_.ok())
    refusal_ = core::Prefixed("queries[0].", buffers_->joiner.tick().queries[0].mistake);
  Run(/*in_one_message=*/false);
  if (refusal_.ok()) return Reply(sink) ? absl::OkStatus() : absl::CancelledError();
  absl::string_view message = refusal_.message();
  if (!absl::ConsumePrefix(&message, "queries[0]")) return refusal_;
  return {refusal_.code(), absl::StrCat("query", message)};
}

void Session::Begin() {
  wire::TickRequest& first = buffers_->joiner.request();
  core::Tick& tick = buffers_->joiner.tick();
  tick.stamp = {.writer = first.writer, .sequence = first.sequence};
  tick.writes.clock = {.frame = first.frame, .time = first.time};
  tick.grace = first.grace;
  buffers_->heading = {.sequence = first.sequence,
                       .frame = first.frame,
                       .time = first.time,
                       .narrow_ids = first.narrow_ids};
  tick_bytes_ = 0;
  parsed_bytes_ = 0;
  result_bytes_ = 0;
  report_ = {};

  world_name_ = first.world;
  epoch_ = first.epoch;
  recovery_kind_.reset();
  if (first.recovery) {
    absl::StatusOr<core::Recovery> recovery = DecodeRecovery(engine_, *std::move(first.recovery));
    refusal_ = recovery.status();
    tick.recovery = std::move(recovery).value_or(core::Recovery());
    recovery_kind_ = tick.recovery->kind;
    if (tick.recovery->keeps) tick.recovery->doorbell = nudger_;
    if (nudger_ != nullptr && tick.recovery->heard == UINT64_MAX) nudger_->NoteAnswer();
    buffers_->heading.aside = tick.recovery->aside;
    if (!refusal_.ok()) return;
  }
  const auto world = FindWorld();
  refusal_ = world.status();
  if (!refusal_.ok()) return;
  epoch_ = (*world)->epoch();
  space_ = (*world)->settings().space();
  const std::string problem = core::RealProblem(first.time.value_or(0), core::Sign::kAny);
  if (!problem.empty()) refusal_ = core::FieldError("time", problem);
  if (first.writer != 0 && first.sequence == 0) {
    refusal_ = core::FieldError(
        "sequence", "is 0, but with a writer it must start at 1 or more, and rise with each tick");
  }
}

void Session::Append(const RequestInfo& info) {
  parsed_bytes_ += info.parsed_bytes;
  refusal_.Update(info.refusal);
  if (!refusal_.ok()) return;
  const core::Instant start = Now();
  tick_bytes_ += info.wire_bytes;
  refusal_ = tick_bytes_ > engine_.limits.tick_bytes && !restores()
                 ? PastLimit("tick: its parts", engine_.limits, &ServerLimits::tick_bytes)
                 : buffers_->joiner.EndPart(info.narrow_ids, space_.dimensions);
  if (refusal_.ok() && buffers_->joiner.tick().queries.size() > engine_.limits.messages)
    refusal_ = PastLimit("queries: the tick", engine_.limits, &ServerLimits::messages);
  if (refusal_.ok() && !mid_tick_)
    refusal_ = ResolveTick(buffers_->joiner.tick(), space_, engine_.limits);
  report_.decode += info.parse_time + (Now() - start);
}

// The last part of a refused tick may be long in coming.
void Session::DropParts() {
  const core::Stamp stamp = buffers_->joiner.tick().stamp;
  buffers_->joiner = {};
  buffers_->joiner.tick().stamp = stamp;
  parsed_bytes_ = 0;
}

void Session::Run(bool in_one_message) {
  if (refusal_.ok()) refusal_ = RunOrRefuse(in_one_message);
  if (!refusal_.ok()) return;
  const core::TickResult& result = buffers_->result;
  wire::TickReply& reply = buffers_->heading;
  reply.epoch = epoch_;
  reply.version = result.version;
  reply.duplicate = result.duplicate;
  reply.ownership_begun = result.ownership_begun;
  reply.restoring = result.restoring;
  reply.moment = result.receipt.moment;
  reply.heard = result.receipt.heard;
  reply.secured = result.receipt.secured;
  reply.writer_lost = result.receipt.writer_lost;
  if (buffers_->joiner.tick().recovery)
    reply.writers = WritersIfChanged(result.writers, writers_sent_);
}

absl::Status Session::RunOrRefuse(bool in_one_message) {
  core::Tick& tick = buffers_->joiner.tick();
  core::TickResult& result = buffers_->result;
  if (right_ != Right::kWrite) {
    AMBIT_RETURN_IF_ERROR(ConfineReader(engine_, tick));
  }
  tick.writes.owner = tick.owner();
  // Found afresh, since the world may have been deleted while the parts arrived.
  const auto found = FindWorld();
  AMBIT_RETURN_IF_ERROR(found.status());
  core::World& world = **found;
  AMBIT_RETURN_IF_ERROR(in_one_message ? CheckReplyFits(world, tick) : absl::OkStatus());

  // A restore that began while another still read the world would have to copy it.
  std::unique_lock turn(engine_.restore_turn, std::defer_lock);
  if (restores() && parsed_bytes_ > kLargeRestoreBytes && tick.queries.empty()) turn.lock();
  if (restores()) {
    AMBIT_RETURN_IF_ERROR(DefineAhead(engine_, *found, runner_, tick.writes));
  }
  using Use = MemoryBudget::Use;
  TickReservation reservation(engine_, *found, right_, restores() ? Use::kRestore : Use::kGrowth);
  AMBIT_RETURN_IF_ERROR(reservation.Claim(tick));
  // A restore that is refused is sent again, whereas its watches would end for good.
  if (recovery_kind_ == core::Recovery::Kind::kRestore) {
    AMBIT_RETURN_IF_ERROR(tick.no_room_for_watches);
  }
  overdrawn_ = false;
  AMBIT_RETURN_IF_ERROR(runner_.Run(world, tick, result, must_stop_));
  result_bytes_ = reservation.Finish(tick, overdrawn_, result);
  if (engine_.observer != nullptr) report_.entities = core::EntitiesIn(world);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<core::World>> Session::FindWorld() const {
  auto world = engine_.worlds.Find(world_name_);
  if (!world.ok()) return core::Prefixed("world: ", world.status());
  if (epoch_ != 0 && epoch_ != (*world)->epoch()) {
    return absl::FailedPreconditionError(
        absl::StrCat("epoch: is ", epoch_, ", but the world has been created anew, with epoch ",
                     (*world)->epoch()));
  }
  return world;
}

bool Session::RefuseRecovery(PartSink sink) {
  if (absl::IsUnavailable(refusal_)) {
    ending_ = refusal_;
    return false;
  }
  if (recovery_kind_ != core::Recovery::Kind::kOrdinary) {
    // The ticks that follow a refused resume must not apply without it.
    if (Reply(sink))
      ending_ =
          absl::UnavailableError("the tick that resumed was refused: " + ShortMessage(refusal_));
    return false;
  }
  const core::Stamp stamp = buffers_->joiner.tick().stamp;
  if (const auto world = FindWorld();
      world.ok() && stamp.writer != 0 && right_ == Right::kWrite && !buffers_->heading.aside) {
    core::TickRunner::NoteRefusal(**world, stamp);
  }
  return Reply(sink);
}

bool Session::Reply(PartSink sink, bool in_one_message) {
  const core::Instant start = Now();
  const size_t part_bytes = in_one_message ? SIZE_MAX : engine_.limits.reply_part_bytes;
  ReplyParts parts(part_bytes, std::min(result_bytes_, kMaxReplyBytes), sink, lender_);
  buffers_->heading.error = ErrorOf(refusal_);
  parts.part().PutFields(buffers_->heading);
  engine_.NoteRefusal(refusal_);
  if (!refusal_.ok()) return parts.Finish();
  const auto note_refusal = [this](const absl::Status& status) { engine_.NoteRefusal(status); };
  const ResultContext context{engine_.tick.limits, note_refusal};
  if (in_one_message) {
    EncodeWholeResult(buffers_->result, context, parts);
  } else {
    EncodeResult(buffers_->result, context, buffers_->heading.narrow_ids, parts);
  }
  const bool connected = parts.Finish();
  Report(start);
  return connected;
}

void Session::Report(core::Instant reply_start) {
  if (engine_.observer == nullptr || buffers_->heading.aside) return;
  report_.reply = Now() - reply_start;
  report_.world = world_name_;
  AddToReport(buffers_->joiner.tick(), buffers_->result, report_);
  engine_.observer->OnTick(report_);
  engine_.NoteRefusal(buffers_->result.events.overrun);
}

}  // namespace ambit::server
