#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/command.h"
#include "client/cli/file_reader.h"
#include "client/cli/files.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/flags/world_flags.h"
#include "client/cli/open_world.h"
#include "client/cli/status.h"
#include "client/cpp/src/tick/tick_data.h"

namespace ambit::cli {
namespace {

constexpr const char* kReplayFooter =
    R"(The trace has the column tick or frame, and those of an entity file. An id missing
from a tick is removed, and all that it watched leaves. Lines are in order of tick,
observer and id.

Examples:
  ambit replay match.csv --watch-radius 10
  ambit replay match.csv --watch-radius 10 --leave-radius 12)";

// Plays a trace into an empty world, in which every entity has a watch whose key is its id.
class Replayer {
 public:
  Replayer(World& world, const EntityTable& table, WatchSpec spec)
      : world_(world), table_(table), spec_(std::move(spec)) {}

  // Returns the frame's lines. `tick` may hold definitions.
  absl::StatusOr<std::string> Play(const TraceFrame& frame, Tick& tick) {
    std::vector<EntityId> present;
    std::vector<EntityId> arrivals;
    for (const size_t row : frame.rows) {
      const EntityId id = present.emplace_back(table_.rows.ids[row]);
      if (!watches_.contains(id)) arrivals.push_back(id);
    }
    AMBIT_RETURN_IF_ERROR(FromSdk(internal::UpsertAll(tick, table_.Select(frame.rows))));
    for (const auto& [id, watch] : watches_) {
      if (!std::ranges::binary_search(present, id)) tick.Remove(id);
    }
    AMBIT_RETURN_IF_ERROR(AddWatches(arrivals, tick));

    AMBIT_ASSIGN_OR_RETURN(const Reply reply, FromSdk(world_.Run(tick, kPatientCall)));
    for (const WatchKey key : reply.events().ended) {
      if (std::ranges::binary_search(present, key)) {
        return absl::ResourceExhaustedError(absl::StrCat(
            "tick ", frame.tick, ": the watches have more members than the server allows"));
      }
      watches_.erase(key);
    }
    return Format(frame.tick, reply.events());
  }

 private:
  absl::Status AddWatches(const std::vector<EntityId>& observers, Tick& tick) {
    if (observers.empty()) return absl::OkStatus();
    AMBIT_ASSIGN_OR_RETURN(std::vector<Watch> added,
                           FromSdk(tick.AddWatches(observers, spec_.ForEach(observers))));
    for (Watch& watch : added) watches_[watch.key()] = std::move(watch);
    return absl::OkStatus();
  }

  static std::string Format(int64_t tick, const Events& events) {
    std::vector<std::tuple<WatchKey, EntityId, bool>> rows;
    events.ForEach([&](WatchKey observer, EntityId id, Change change, int /*band*/) {
      if (change == Change::kEntered || IsLeave(change))
        rows.emplace_back(observer, id, IsLeave(change));
    });
    std::ranges::sort(rows);
    std::string out;
    for (const auto& [observer, id, left] : rows) {
      absl::StrAppend(&out, tick, ",", observer, left ? ",leave," : ",enter,", id, "\n");
    }
    return out;
  }

  World& world_;
  const EntityTable& table_;
  WatchSpec spec_;
  std::map<EntityId, Watch> watches_;
};

class ReplayCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "replay",
                .summary = "Print tick,observer,enter|leave,id for recorded movement",
                .flags = {{.name = "TRACE.csv",
                           .value = &path_,
                           .help = "A trace, or - for standard input",
                           .required = true},
                          {.name = "--watch-radius",
                           .value = RealInto(radius_, core::Sign::kNonNegative),
                           .value_name = "R",
                           .help = "Every entity watches a sphere of this radius about its centre",
                           .required = true},
                          {.name = "--leave-radius",
                           .value = RealInto(leave_radius_, core::Sign::kNonNegative),
                           .value_name = "R2",
                           .help = "A member stays while it touches this larger sphere"},
                          {.name = "--bodies",
                           .value = &bodies_path_,
                           .value_name = "FILE.csv",
                           .help = "Read the bodies that entities name"}},
                .footer = kReplayFooter};
    files_.AddColumnFlag(usage);
    scratch_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    if (leave_radius_ && leave_radius_ < radius_) {
      return absl::InvalidArgumentError("--leave-radius must not be below --watch-radius");
    }
    AMBIT_ASSIGN_OR_RETURN(const Trace trace, files_.Read(path_, ParseTraceFile));
    const int dimensions = trace.table.dimensions;
    AMBIT_ASSIGN_OR_RETURN(const auto bodies, files_.Bodies(bodies_path_, dimensions));
    AMBIT_RETURN_IF_ERROR(files_.CheckFlagsWereUsed());
    AMBIT_RETURN_IF_ERROR(CheckBodiesExist(trace.table, bodies));
    Tick tick(dimensions);
    AMBIT_RETURN_IF_ERROR(DefineBodies(bodies, tick));
    return scratch_.With({.dimensions = dimensions},
                         [&](OpenWorld& open, const StopSignals& signals) {
                           return Play(trace, open.world, tick, signals);
                         });
  }

 private:
  absl::Status Play(const Trace& trace, World& world, Tick& tick,
                    const StopSignals& signals) const {
    WatchSpec spec(Around(radius_.value_or(0)));
    // Not a leave margin: R + (R2 - R) need not be R2 in doubles.
    if (leave_radius_) spec.StayWhile(Around(*leave_radius_));
    Replayer replayer(world, trace.table, std::move(spec));
    for (const TraceFrame& frame : trace.frames) {
      if (signals.received()) return absl::CancelledError("interrupted");
      AMBIT_ASSIGN_OR_RETURN(const std::string lines, replayer.Play(frame, tick));
      AMBIT_RETURN_IF_ERROR(Print(lines));
      tick.Clear();
    }
    return absl::OkStatus();
  }

  std::string path_;
  std::optional<double> radius_;
  std::optional<double> leave_radius_;
  std::optional<std::string> bodies_path_;
  FileReader files_;
  ScratchWorldFlags scratch_;
};

}  // namespace

std::unique_ptr<Command> NewReplayCommand() { return std::make_unique<ReplayCommand>(); }

}  // namespace ambit::cli
