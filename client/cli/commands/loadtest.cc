#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "client/cli/command.h"
#include "client/cli/connection.h"
#include "client/cli/files.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/loadtest/scene.h"
#include "client/cli/loadtest/trial.h"
#include "client/cli/status.h"
#include "client/cli/stop_signals.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

constexpr const char* kLoadtestFooter =
    R"(A tick's latency runs from when it was due, and it is late if it has no answer when the next
is due. The exit status is 1 after an error or a wrong answer. SIGINT or SIGTERM ends the run
early, with a report.

Examples:
  ambit loadtest --count 100000 --watchers 10000 --hz 30 --seconds 60
  ambit loadtest --server unix:/run/ambit.sock --scene rts --json
  ambit loadtest --worlds 1000 --count 50 --hz 2
  ambit loadtest --search --hz 60 --seconds 5)";

// Entities, in all worlds. A world is sent again in one tick after a restart, and about this many
// fit.
constexpr uint64_t kMostEntities = 20'000'000;
// The SDK has two threads for each world and each gateway.
constexpr uint64_t kMostWorlds = 10'000;
constexpr uint64_t kMostClients = 1'000;
constexpr double kSecondsInADay = 86'400;

template <typename T, typename Target, typename Parse>
ValueParser Between(T least, T most, Target& target, Parse parse) {
  return [least, most, &target, parse](const std::string& text) -> absl::Status {
    AMBIT_ASSIGN_OR_RETURN(const T value, parse(text));
    target = value;
    if (least <= value && value <= most) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(text, " is not from ", least, " to ", most));
  };
}

ValueParser WholeBetween(uint64_t least, uint64_t most, auto& target) {
  return Between(least, most, target, core::ParseUnsigned);
}

ValueParser RealBetween(double least, double most, double& target) {
  return Between(least, most, target,
                 [](const std::string& text) { return core::ParseReal(text, core::Sign::kAny); });
}

class LoadtestCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "loadtest",
                .summary = "Play a game at a fixed tick rate, time it and check the answers",
                .footer = kLoadtestFooter};
    AddLoadFlags(usage);
    usage.flags.insert(
        usage.flags.end(),
        {{.name = "--search",
          .value = &search_,
          .help = "Find the largest world that holds the rate, starting from --count"},
         {.name = "--max-count",
          .value = WholeBetween(1, kMostEntities, max_count_),
          .value_name = "N",
          .help = "The most entities that --search tries, in all worlds (default: 1000000)"},
         {.name = "--samples",
          .value = &samples_path_,
          .value_name = "FILE",
          .help = "Write a CSV row for each tick"},
         {.name = "--json", .value = &json_, .help = "Print the report as one JSON object"},
         {.name = "--server",
          .value = &address_,
          .value_name = "ADDR",
          .help = "Use this server, in new worlds that are deleted afterwards, and start none"}});
    access_.AddTo(usage);
    server_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    load_.watchers = watchers_.value_or((load_.count + 9) / 10);
    if (load_.watchers > load_.count) {
      return core::FieldError("--watchers", absl::StrCat(load_.watchers, " is more than the ",
                                                         load_.count, " entities of --count"));
    }
    if (load_.count * load_.worlds > kMostEntities) {
      return core::FieldError("--count",
                              absl::StrCat(load_.count, " entities in each of ", load_.worlds,
                                           " worlds are more than ", kMostEntities));
    }
    if (max_count_ && !search_) return absl::InvalidArgumentError("--max-count goes with --search");
    const size_t most = max_count_.value_or(kDefaultMaxCount) / load_.worlds;
    if (most == 0) return core::FieldError("--max-count", "leaves no entity for each of --worlds");
    if (address_) {
      AMBIT_RETURN_IF_ERROR(Connection::ToRunning(*address_, server_, access_.Options()).status());
    }
    loadtest::SampleFile samples;
    if (samples_path_) {
      AMBIT_RETURN_IF_ERROR(CheckOutputPath("--samples", *samples_path_));
      AMBIT_RETURN_IF_ERROR(samples.Open(*samples_path_));
    }

    StopSignals signals;
    signals.Dismiss();
    const loadtest::Rig rig{.address = address_,
                            .client_options = address_ ? access_.Options() : ClientOptions(),
                            .server_flags = server_,
                            .signals = signals,
                            .samples = samples};
    return search_ ? RunSearch(load_, most, rig) : RunOnce(load_, rig);
  }

 private:
  static constexpr uint64_t kDefaultMaxCount = 1'000'000;

  void AddLoadFlags(Usage& usage) {
    usage.flags.insert(
        usage.flags.end(),
        {{.name = "--scene",
          .value = &load_.scene,
          .value_name = "NAME",
          .help = "The game to play",
          .choices = loadtest::SceneNames()},
         {.name = "--count",
          .value = WholeBetween(1, kMostEntities, load_.count),
          .value_name = "N",
          .help = "Entities in each world, which all move each tick (default: 10000)"},
         {.name = "--watchers",
          .value = UnsignedInto(watchers_),
          .value_name = "M",
          .help = "How many of them have a watch (default: a tenth)"},
         {.name = "--hz",
          .value = RealBetween(0.1, 1000, load_.hz),
          .value_name = "H",
          .help = "Ticks a second in each world (default: 30)"},
         {.name = "--seconds",
          .value = RealBetween(0.001, kSecondsInADay, load_.seconds),
          .value_name = "S",
          .help = "How long to measure, after setting up (default: 10)"},
         {.name = "--worlds",
          .value = WholeBetween(1, kMostWorlds, load_.worlds),
          .value_name = "W",
          .help = "Worlds that tick side by side (default: 1)"},
         {.name = "--clients",
          .value = WholeBetween(1, kMostClients, load_.clients),
          .value_name = "C",
          .help = "Clients; those beyond one for each world are gateways (default: 3)"},
         {.name = "--timeout",
          .value = RealBetween(0.01, 3600, load_.timeout),
          .value_name = "S",
          .help = "How long to wait for a reply, and how far to fall behind (default: 5)"},
         {.name = "--seed",
          .value = WholeBetween(0, UINT64_MAX, load_.seed),
          .value_name = "N",
          .help = "Picks the layout (default: 1)"}});
  }

  absl::Status RunOnce(const loadtest::Load& load, const loadtest::Rig& rig) const {
    AMBIT_ASSIGN_OR_RETURN(const loadtest::Score score,
                           RunTrial(load, rig, loadtest::Until::kTheEnd));
    return Conclude(score, nullptr, rig);
  }

  absl::Status RunSearch(const loadtest::Load& load, size_t most, const loadtest::Rig& rig) const {
    AMBIT_ASSIGN_OR_RETURN(const loadtest::SearchResult result, Search(load, most, rig));
    AMBIT_RETURN_IF_ERROR(Conclude(result.score, &result, rig));
    if (result.largest_count > 0) return absl::OkStatus();
    return absl::FailedPreconditionError("no world that was tried held the rate");
  }

  absl::Status Conclude(const loadtest::Score& score, const loadtest::SearchResult* search,
                        const loadtest::Rig& rig) const {
    AMBIT_RETURN_IF_ERROR(Print(Report(score, search, rig.signals.received(), json_)));
    const loadtest::Counts& total = score.total;
    if (total.faultless()) return absl::OkStatus();
    return absl::InternalError(absl::StrCat("the load test failed. Errors: ", total.errors,
                                            "; wrong answers: ", total.wrong_answers));
  }

  loadtest::Load load_;
  std::optional<uint64_t> watchers_;
  bool search_ = false;
  std::optional<uint64_t> max_count_;
  std::optional<std::string> samples_path_;
  bool json_ = false;
  std::optional<std::string> address_;
  ClientAccessFlags access_;
  ServerFlags server_;
};

}  // namespace

std::unique_ptr<Command> NewLoadtestCommand() { return std::make_unique<LoadtestCommand>(); }

}  // namespace ambit::cli
