#include "client/cli/loadtest/trial.h"

#include <algorithm>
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
constexpr int kMostSteps = 20;
// The search ends when it knows the answer to one part in this many.
constexpr size_t kSearchPrecision = 20;

// Writes a line of progress.
void Say(const std::string& line) { std::fprintf(stderr, "%s\n", line.c_str()); }

// The count to try after `held` has been the largest to hold, or 0, and `failed` the least not to.
std::optional<size_t> NextCount(size_t held, std::optional<size_t> failed, size_t most) {
  if (!failed) return held < most ? std::optional(std::min(2 * held, most)) : std::nullopt;
  if (*failed - held <= std::max<size_t>(1, held / kSearchPrecision)) return std::nullopt;
  return (held + *failed) / 2;
}

Load Resized(const Load& load, size_t count) {
  Load resized = load;
  resized.count = count;
  resized.watchers = (load.watchers * count + load.count - 1) / load.count;
  return resized;
}

void ShowProgress(double now, const Load& load, const Counts& total, const LatencySummary& recent) {
  Say(absl::StrFormat(
      "%4.0f s of %g: %d ticks, %d late, %d errors; %d answers checked, %d wrong; %s", now,
      load.seconds, total.ticks, total.late_ticks, total.errors, total.checked_answers,
      total.wrong_answers,
      recent.max_ms > 0
          ? absl::StrFormat("lately p50 %.2f ms, max %.2f ms", recent.p50_ms, recent.max_ms)
          : "no answer lately"));
}

Score PlayAndMeasure(const Load& load, const Rig& rig, Until until, Fleet& fleet,
                     ChildServer* server) {
  Say(absl::StrFormat("running %s at %g Hz for %g s: %d x (%d entities, %d watchers), %d clients",
                      load.scene, load.hz, load.seconds, load.worlds, load.count, load.watchers,
                      load.clients));
  if (server != nullptr) server->StartMeasuring();
  const std::clock_t cpu_before = std::clock();
  Tally tally(load);
  Latencies recent;
  double last_line = 0;
  // Passes on what the clients have tallied, from a thread that has no tick to miss.
  const auto pass_on_news = [&] {
    const News news = tally.TakeNews();
    for (const std::string& note : news.notes) Say(note);
    for (const Sample& sample : news.samples) recent.Add(sample.latency_ms);
    tally.AddError(rig.samples.Write(news.samples, load.count));
    if (const double now = std::floor(tally.Now()); now > std::exchange(last_line, now)) {
      ShowProgress(now, load, news.total, std::exchange(recent, {}).Summarize());
    }
    return news.total;
  };
  fleet.Start(tally);
  while (!fleet.finished() && !rig.signals.received()) {
    std::this_thread::sleep_for(kNewsPeriod);
    if (server != nullptr) tally.AddError(server->Tend());
    const bool may_hold = pass_on_news().HoldsOver(load.ticks_per_world() * load.worlds);
    if (until == Until::kItCannotHold && !may_hold) break;
  }
  fleet.Stop();
  pass_on_news();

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

absl::StatusOr<SearchResult> Search(const Load& first, size_t most, const Rig& rig) {
  SearchResult result{.score = {.load = first}};
  std::optional<size_t> failed;
  for (std::optional<size_t> count = std::min(first.count, most);
       count && result.steps < kMostSteps; count = NextCount(result.largest_count, failed, most)) {
    const absl::StatusOr<Score> score = RunTrial(Resized(first, *count), rig, Until::kItCannotHold);
    const std::string step = absl::StrCat("step ", ++result.steps, ": ", *count, " entities ");
    if (absl::IsResourceExhausted(score.status())) {
      Say(absl::StrCat(step, "pass a limit: ", score.status().message()));
      failed = count;
      continue;
    }
    AMBIT_RETURN_IF_ERROR(score.status());
    const bool faulty = !score->total.faultless();
    if (faulty || result.largest_count == 0) result.score = *score;
    if (faulty || rig.signals.received()) break;

    Say(absl::StrCat(step, score->held() ? "hold" : "do not hold", ", with ",
                     score->total.late_ticks, " of ", score->total.ticks, " ticks late"));
    if (score->held()) {
      result.score = *score;
      result.largest_count = *count;
      result.largest_watchers = score->load.watchers;
    } else {
      failed = count;
    }
  }
  result.capped = result.largest_count == most;
  return result;
}

}  // namespace ambit::cli::loadtest
