#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "client/cli/loadtest/load.h"
#include "client/cli/loadtest/scene.h"

namespace ambit::cli::loadtest {

// A histogram, so that a long run takes no more memory than a short one.
class Latencies {
 public:
  void Add(double ms);
  // Percentiles are by nearest rank, and at most 0.5% high. All is 0 if nothing was added.
  LatencySummary Summarize() const;

 private:
  double Percentile(uint64_t percent) const;

  std::map<int, uint64_t> buckets_;
  uint64_t count_ = 0;
  double sum_ms_ = 0;
  double max_ms_ = 0;
};

enum class Outcome : uint8_t { kOk, kLate, kOutage, kSkipped, kError };

// What became of one tick.
struct Sample {
  size_t world = 0;
  double due = 0;  // In seconds from the start.
  Outcome outcome = Outcome::kOk;
  double latency_ms = 0;
  std::optional<double> round_trip_ms;  // If it was answered.
  bool shared_memory = false;
};

enum class Role : uint8_t { kWriter, kGateway };

// What has happened since the last news.
struct News {
  std::vector<Sample> samples;
  std::vector<std::string> notes;  // For standard error.
  Counts total;                    // Since the start, and without its latency.
};

// Keeps the score of a run that starts as it is made. It does no output, which could stall a tick.
//
// Threads: safe.
class Tally {
 public:
  explicit Tally(const Load& load);

  Clock::time_point At(double seconds) const { return start_ + FromSeconds(seconds); }
  double Now() const { return ToSeconds(Clock::now() - start_); }

  // Each world's come in the order in which they were due.
  void Add(const Sample& sample);
  void Add(const Findings& findings, Role role);
  // Counts an error other than a tick's, unless `status` is OK.
  void AddError(const absl::Status& status);
  // Says what is wrong with a tick whose outcome will be kError.
  void NoteError(const std::string& what);

  // A world has had no answer `since` then. Worlds whose outages overlap have had one between them.
  void BeginOutage(double since, const std::string& cause);
  void EndOutage();

  News TakeNews();
  // Without the figures that only the caller knows.
  Score Finish();

 private:
  Counts& SecondAt(double time) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void NoteFault(const std::string& what) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CloseSecondsBefore(double time) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock::time_point start_ = Clock::now();

  std::mutex mutex_;
  Score score_ ABSL_GUARDED_BY(mutex_);
  News news_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, size_t> faults_noted_ ABSL_GUARDED_BY(mutex_);  // By kind.

  Latencies latencies_ ABSL_GUARDED_BY(mutex_);
  Latencies round_trips_ ABSL_GUARDED_BY(mutex_);
  // The seconds that may get more ticks.
  std::map<size_t, Latencies> open_seconds_ ABSL_GUARDED_BY(mutex_);
  std::vector<double> last_due_ ABSL_GUARDED_BY(mutex_);  // By world.

  size_t worlds_in_outage_ ABSL_GUARDED_BY(mutex_) = 0;
  double outage_end_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace ambit::cli::loadtest
