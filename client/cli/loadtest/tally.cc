#include "client/cli/loadtest/tally.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/quoting.h"

namespace ambit::cli::loadtest {
namespace {

// Bucket b of a histogram ends at this to the power of b.
constexpr double kBucketRatio = 1.005;
constexpr double kLeastMs = 1e-3;
constexpr size_t kNotesPerKindOfFault = 3;

}  // namespace

void Latencies::Add(double ms) {
  ++buckets_[static_cast<int>(
      std::ceil(std::log(std::max(ms, kLeastMs)) / std::log(kBucketRatio)))];
  ++count_;
  sum_ms_ += ms;
  max_ms_ = std::max(max_ms_, ms);
}

LatencySummary Latencies::Summarize() const {
  if (count_ == 0) return {};
  return {.mean_ms = sum_ms_ / static_cast<double>(count_),
          .p50_ms = Percentile(50),
          .p99_ms = Percentile(99),
          .max_ms = max_ms_};
}

double Latencies::Percentile(uint64_t percent) const {
  uint64_t so_far = 0;
  for (const auto& [bucket, count] : buckets_) {
    so_far += count;
    if (so_far * 100 >= count_ * percent) return std::min(std::pow(kBucketRatio, bucket), max_ms_);
  }
  return max_ms_;
}

Tally::Tally(const Load& load) : last_due_(load.worlds) {
  score_.load = load;
  score_.started_at = ToSeconds(std::chrono::system_clock::now().time_since_epoch());
}

void Tally::Add(const Sample& sample) {
  const std::lock_guard lock(mutex_);
  for (Counts* counts : {&score_.total, &SecondAt(sample.due)}) {
    ++counts->ticks;
    counts->late_ticks += sample.outcome != Outcome::kOk;
    counts->unanswered_ticks += !sample.round_trip_ms;
    counts->errors += sample.outcome == Outcome::kError;
  }
  score_.shared_memory_ticks += sample.shared_memory;
  latencies_.Add(sample.latency_ms);
  open_seconds_[static_cast<size_t>(sample.due)].Add(sample.latency_ms);
  if (sample.round_trip_ms) round_trips_.Add(*sample.round_trip_ms);
  last_due_[sample.world] = sample.due;
  news_.samples.push_back(sample);
}

void Tally::Add(const Findings& findings, Role role) {
  const std::lock_guard lock(mutex_);
  for (Counts* counts : {&score_.total, &SecondAt(Now())}) {
    counts->checked_answers += findings.checked;
    counts->wrong_answers += findings.wrong.size();
    if (role == Role::kGateway) counts->gateway_answers += findings.checked;
  }
  if (worlds_in_outage_ == 0) score_.checked_after_outage += findings.checked;
  for (const std::string& what : findings.wrong) {
    NoteFault(
        absl::StrCat("wrong answer", role == Role::kGateway ? " at a gateway: " : ": ", what));
  }
}

void Tally::AddError(const absl::Status& status) {
  if (status.ok()) return;
  NoteError(std::string(status.message()));
  const std::lock_guard lock(mutex_);
  ++score_.total.errors;
  ++SecondAt(Now()).errors;
}

void Tally::NoteError(const std::string& what) {
  const std::lock_guard lock(mutex_);
  NoteFault(absl::StrCat("error: ", core::Printable(what)));
}

void Tally::BeginOutage(double since, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  score_.checked_after_outage = 0;
  if (worlds_in_outage_++ > 0 || (score_.outages > 0 && since < outage_end_)) return;
  ++score_.outages;
  news_.notes.push_back(absl::StrCat("outage: ", core::Printable(cause)));
}

void Tally::EndOutage() {
  const std::lock_guard lock(mutex_);
  --worlds_in_outage_;
  outage_end_ = Now();
}

News Tally::TakeNews() {
  const std::lock_guard lock(mutex_);
  CloseSecondsBefore(std::ranges::min(last_due_));
  news_.total = score_.total;
  return std::exchange(news_, {});
}

Score Tally::Finish() {
  const std::lock_guard lock(mutex_);
  CloseSecondsBefore(std::numeric_limits<double>::infinity());
  score_.total.latency = latencies_.Summarize();
  score_.round_trip = round_trips_.Summarize();
  return score_;
}

// What comes after the measured time belongs to its last second.
Counts& Tally::SecondAt(double time) {
  const Load& load = score_.load;
  const double last_due = load.Due(load.worlds - 1, load.ticks_per_world() - 1);
  const auto second = static_cast<size_t>(std::min(time, last_due));
  if (score_.timeline.size() <= second) score_.timeline.resize(second + 1);
  return score_.timeline[second];
}

void Tally::NoteFault(const std::string& what) {
  // Faults that differ only after their first digit are of one kind.
  const std::string kind = what.substr(0, what.find_first_of("0123456789"));
  if (faults_noted_[kind]++ < kNotesPerKindOfFault) news_.notes.push_back(what);
}

void Tally::CloseSecondsBefore(double time) {
  auto open = open_seconds_.begin();
  for (; open != open_seconds_.end() && static_cast<double>(open->first + 1) <= time; ++open) {
    score_.timeline[open->first].latency = open->second.Summarize();
  }
  open_seconds_.erase(open_seconds_.begin(), open);
}

}  // namespace ambit::cli::loadtest
