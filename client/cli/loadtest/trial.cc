#include "client/cli/loadtest/trial.h"

#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <memory>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/loadtest/child_server.h"
#include "client/cli/loadtest/fleet.h"
#include "client/cli/status.h"
#include "core/base/quoting.h"

namespace ambit::cli::loadtest {
namespace {

constexpr std::chrono::milliseconds kNewsPeriod(100);

// Passes on what the clients have tallied, from a thread that has no tick to miss.
class Reporter {
 public:
  Reporter(const Load& load, Tally& tally, SampleFile& samples)
      : load_(load), tally_(tally), samples_(samples) {}

  // Returns the counts so far.
  Counts PassOnNews() {
    const News news = tally_.TakeNews();
    for (const std::string& note : news.notes) Say(note);
    for (const Sample& sample : news.samples) recent_.Add(sample.latency_ms);
    if (const absl::Status status = samples_.Write(news.samples, load_.count); !status.ok()) {
      tally_.AddError(std::string(status.message()));
    }
    if (const double now = std::floor(tally_.Now()); now > last_line_) {
      last_line_ = now;
      ShowProgress(news.total);
    }
    return news.total;
  }

 private:
  void ShowProgress(const Counts& total) {
    const LatencySummary recent = std::exchange(recent_, {}).Summarize();
    Say(absl::StrFormat(
        "%4.0f s of %g: %d ticks, %d late, %d errors; %d answers checked, %d wrong; %s", last_line_,
        load_.seconds, total.ticks, total.late_ticks, total.errors, total.checked_answers,
        total.wrong_answers,
        recent.max_ms > 0
            ? absl::StrFormat("lately p50 %.2f ms, max %.2f ms", recent.p50_ms, recent.max_ms)
            : "no answer lately"));
  }

  const Load& load_;
  Tally& tally_;
  SampleFile& samples_;
  Latencies recent_;
  double last_line_ = 0;
};

Score PlayAndMeasure(const Load& load, const Rig& rig, Until until, Fleet& fleet,
                     ChildServer* server) {
  Say(absl::StrFormat("running %s at %g Hz for %g s: %d x (%d entities, %d watchers), %d clients",
                      load.scene, load.hz, load.seconds, load.worlds, load.count, load.watchers,
                      load.clients));
  if (server != nullptr) server->StartMeasuring();
  const std::clock_t cpu_before = std::clock();
  Tally tally(load);
  Reporter reporter(load, tally, rig.samples);
  fleet.Start(tally);
  while (!fleet.finished() && !rig.signals.received()) {
    std::this_thread::sleep_for(kNewsPeriod);
    if (const absl::Status status = server != nullptr ? server->Tend() : absl::OkStatus();
        !status.ok()) {
      tally.AddError(std::string(status.message()));
    }
    const bool may_hold = reporter.PassOnNews().HoldsOver(load.ticks_per_world() * load.worlds);
    if (until == Until::kItCannotHold && !may_hold) break;
  }
  fleet.Stop();
  reporter.PassOnNews();

  Score score = tally.Finish();
  score.client_cpu_seconds = static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
  if (server != nullptr) score.server = server->usage();
  return score;
}

}  // namespace

absl::Status SampleFile::Open(const std::string& path) {
  path_ = path;
  file_.open(path);
  file_ << "due_s,latency_ms,status,world,count\n";
  return Flush();
}

absl::Status SampleFile::Write(std::span<const Sample> samples, size_t count) {
  // In the order of Outcome.
  constexpr std::array kStatuses = {"ok", "late", "outage", "skipped", "error"};
  if (!file_.is_open()) return absl::OkStatus();
  for (const Sample& sample : samples) {
    file_ << absl::StrFormat("%.6f,%.3f,%s,%d,%d\n", sample.due, sample.latency_ms,
                             kStatuses[static_cast<size_t>(sample.outcome)], sample.world, count);
  }
  return Flush();
}

absl::Status SampleFile::Flush() {
  if (file_.flush()) return absl::OkStatus();
  const std::string cause = std::strerror(errno);
  file_.close();
  return absl::UnavailableError(
      absl::StrCat("--samples: cannot write ", core::Printable(path_), ": ", cause));
}

absl::StatusOr<Score> RunTrial(const Load& load, const Rig& rig, Until until) {
  std::unique_ptr<ChildServer> server;
  if (!rig.address) {
    AMBIT_ASSIGN_OR_RETURN(server, ChildServer::Start(rig.server_flags));
  }
  Fleet fleet(load, server ? server->address() : *rig.address, rig.client_options);
  const absl::Status set_up = fleet.SetUp(rig.signals);
  Score score{.load = load};
  if (set_up.ok()) score = PlayAndMeasure(load, rig, until, fleet, server.get());
  if (const absl::Status deleted = server ? absl::OkStatus() : fleet.DeleteWorlds();
      !deleted.ok() && deleted.code() != set_up.code()) {
    Say(absl::StrCat("could not delete the worlds: ", deleted.message()));
  }
  if (!set_up.ok() && !rig.signals.received()) return core::Prefixed("setting up: ", set_up);
  return score;
}

void Say(const std::string& line) { std::fprintf(stderr, "%s\n", line.c_str()); }

}  // namespace ambit::cli::loadtest
