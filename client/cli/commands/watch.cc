#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/command.h"
#include "client/cli/files.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/flags/world_flags.h"
#include "client/cli/status.h"
#include "client/cli/stop_signals.h"
#include "client/cli/typed_expression.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

constexpr const char* kWatchFooter =
    R"(The members come first, as entering, and then each change. The event is enter, leave,
band, replace, move or due. The detail is the member's band, or why it left:
unmatched, removed, capped or ended. See 'ambit query --help' for EXPR.

Examples:
  ambit watch --server 127.0.0.1:7420 'sphere(0,0,0; 30) and any_tag(4)'
  ambit watch visible --anchor 7 --margin 16 --cap 50 --bands 20,50
  ambit watch visible --anchor 7 --cap 60 --budget 15
  ambit watch --follow 7 --positions --seconds 10)";

// How soon a signal, a closed pipe or the end of --seconds is noticed while nothing happens.
constexpr std::chrono::milliseconds kPatience(50);

struct Line {
  const char* event;
  std::string detail;
};

Line LineOf(Change change, int band) {
  switch (change) {
    case Change::kEntered:
      return {"enter", absl::StrCat(band)};
    case Change::kReplaced:
      return {"replace", absl::StrCat(band)};
    case Change::kBand:
      return {"band", absl::StrCat(band)};
    case Change::kLeftEnded:
      return {"leave", "ended"};
    case Change::kLeftRemoved:
      return {"leave", "removed"};
    case Change::kLeftCapped:
      return {"leave", "capped"};
    case Change::kLeftUnmatched:
      break;
  }
  return {"leave", "unmatched"};
}

// "version,event,id,detail", and then a point if the subscription keeps `positions`.
std::vector<std::string> EventLines(const Update& update, const Subscription& subscription,
                                    const Watch& watch, bool positions) {
  std::multimap<EntityId, Line> by_id;
  update.events().ForEach([&](WatchKey /*key*/, EntityId id, Change change, int band) {
    by_id.emplace(id, LineOf(change, band));
  });
  const auto add = [&](const char* event, EntityId id) {
    by_id.emplace(id, Line{event, absl::StrCat(watch.band(id).value_or(0))});
  };
  for (const EntityId id : update.moved()) {
    if (!by_id.contains(id)) add("move", id);
  }
  for (const EntityId id : update.due().ids) add("due", id);

  std::vector<std::string> lines;
  lines.reserve(by_id.size());
  for (const auto& [id, line] : by_id) {
    std::string text = absl::StrCat(update.version(), ",", line.event, ",", id, ",", line.detail);
    core::AppendRealCells(subscription.position(id), text);
    if (positions && subscription.position(id).empty()) text.append(subscription.dimensions(), ',');
    lines.push_back(std::move(text += '\n'));
  }
  return lines;
}

class WatchCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{
        .name = "watch",
        .summary = "Print version,event,id,detail as entities enter and leave a region",
        .flags = {{.name = "EXPR", .value = &expression_, .help = "The region"},
                  {.name = "--anchor",
                   .value = UnsignedInto(anchor_),
                   .value_name = "ID",
                   .help = "The entity that the watch goes with, and ends with"},
                  {.name = "--margin",
                   .value = RealInto(margin_, core::Sign::kNonNegative),
                   .value_name = "M",
                   .help = "How far a member may stray before it leaves"},
                  {.name = "--cap",
                   .value = UnsignedInto(cap_, UINT32_MAX),
                   .value_name = "N",
                   .help = "Keep only this many, with the least distance / priority"},
                  {.name = "--budget",
                   .value = UnsignedInto(budget_, UINT32_MAX),
                   .value_name = "N",
                   .help = "In each tick, print this many members as due, in turns"},
                  {.name = "--bands",
                   .value = PointInto(bands_),
                   .value_name = "D1,D2",
                   .help = "Rising distances; a member's band is how many of them it is beyond"},
                  {.name = "--from",
                   .value = PointInto(from_),
                   .value_name = "X,Y,Z",
                   .help = "What --cap, --budget and --bands measure from, if not the anchor"},
                  {.name = "--follow",
                   .value = UnsignedInto(followed_),
                   .value_name = "KEY",
                   .help = "Instead of EXPR, the watch that a game has under this key"},
                  {.name = "--positions",
                   .value = &positions_,
                   .help = "Add each member's position, and print its moves"},
                  {.name = "--count",
                   .value = UnsignedInto(lines_left_),
                   .value_name = "N",
                   .help = "Stop after this many lines"},
                  {.name = "--seconds",
                   .value = RealInto(seconds_, core::Sign::kNonNegative),
                   .value_name = "S",
                   .help = "Stop this long after printing the members"}},
        .footer = kWatchFooter};
    remote_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    AMBIT_RETURN_IF_ERROR(CheckFlags());
    AMBIT_ASSIGN_OR_RETURN(const OpenWorld open, OpenWorld::Of(remote_.Connect(), remote_.world));
    AMBIT_ASSIGN_OR_RETURN(Subscription subscription,
                           FromSdk(open.connection.client.Subscribe(
                               remote_.world, {.positions = positions_, .recover = false})));
    AMBIT_ASSIGN_OR_RETURN(const Watch watch, StartWatch(open, subscription));

    StopSignals signals;
    signals.Dismiss();
    const absl::Status status = PrintUpdates(subscription, watch, signals);
    return signals.received() ? absl::OkStatus() : status;
  }

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status CheckFlags() const {
    if (expression_.has_value() == followed_.has_value()) {
      return absl::InvalidArgumentError("give either an expression or --follow");
    }
    const bool measures = cap_ || budget_ || !bands_.empty();
    if (followed_ && (anchor_ || margin_ || measures || !from_.empty())) {
      return absl::InvalidArgumentError(
          "a followed watch has its own --anchor, --margin, --cap, --budget, --bands and --from");
    }
    if (measures && !anchor_ && from_.empty()) {
      return absl::InvalidArgumentError("--cap, --budget and --bands need --anchor or --from");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Watch> StartWatch(const OpenWorld& open, Subscription& subscription) const {
    if (followed_) return FromSdk(subscription.Follow(*followed_));
    const int dimensions = subscription.dimensions();
    AMBIT_ASSIGN_OR_RETURN(const auto region,
                           ParseTypedExpression(*expression_, {dimensions}, anchor_.has_value()));
    AMBIT_RETURN_IF_ERROR(NoteUnknownTracks(open, region));
    WatchSpec spec(Expression(*expression_));
    if (anchor_) spec.For(*anchor_);
    if (margin_) spec.LeaveMargin(*margin_);
    if (cap_) spec.Cap(*cap_);
    if (budget_) spec.Budget(*budget_);
    if (!from_.empty()) {
      AMBIT_RETURN_IF_ERROR(CheckPoint("--from", from_, dimensions));
      spec.From(from_);
    }
    return FromSdk(subscription.AddWatch(spec.Bands(bands_)));
  }

  absl::Status PrintUpdates(Subscription& subscription, const Watch& watch,
                            const StopSignals& signals) {
    std::optional<Clock::time_point> start;
    const auto time_is_up = [&] {
      return start && seconds_ &&
             std::chrono::duration<double>(Clock::now() - *start).count() >= *seconds_;
    };
    while (lines_left_ != 0U && !time_is_up() && !signals.received() && !IsOutputClosed()) {
      const absl::StatusOr<Update> update = FromSdk(subscription.Wait(kPatience));
      if (absl::IsDeadlineExceeded(update.status())) continue;
      AMBIT_RETURN_IF_ERROR(update.status());
      AMBIT_RETURN_IF_ERROR(PrintLines(EventLines(*update, subscription, watch, positions_)));
      if (watch.status().code() == Code::kNotFound) {
        return absl::NotFoundError(
            absl::StrCat("the world ", core::Quoted(remote_.world), " has gone"));
      }
      AMBIT_RETURN_IF_ERROR(FromSdk(watch.status()));
      if (watch.ended() && !followed_) return ExplainEnd(start.has_value());
      if (start) continue;
      start = Clock::now();
      std::cerr << "Watching from version " << update->version() << '\n';
    }
    return absl::OkStatus();
  }

  absl::Status PrintLines(const std::vector<std::string>& lines) {
    const size_t count = std::min<uint64_t>(lines.size(), lines_left_.value_or(UINT64_MAX));
    if (lines_left_) *lines_left_ -= count;
    std::string out;
    for (size_t i = 0; i < count; ++i) out += lines[i];
    return Print(out);
  }

  absl::Status ExplainEnd(bool had_started) const {
    if (!anchor_) return absl::AbortedError("the server ended the watch");
    if (!had_started)
      return absl::NotFoundError(absl::StrCat("--anchor: there is no entity ", *anchor_));
    std::cerr << "The watch ended with its anchor\n";
    return absl::OkStatus();
  }

  std::optional<std::string> expression_;
  std::optional<uint64_t> anchor_;
  std::optional<double> margin_;
  std::optional<uint64_t> cap_;
  std::optional<uint64_t> budget_;
  std::vector<double> bands_;
  std::vector<double> from_;
  std::optional<uint64_t> followed_;
  bool positions_ = false;
  std::optional<uint64_t> lines_left_;
  std::optional<double> seconds_;
  RemoteWorldFlags remote_;
};

}  // namespace

std::unique_ptr<Command> NewWatchCommand() { return std::make_unique<WatchCommand>(); }

}  // namespace ambit::cli
