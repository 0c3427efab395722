#include "server/monitor/exposition.h"

#include <algorithm>
#include <ctime>
#include <functional>
#include <limits>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "core/base/quoting.h"
#include "core/distance/kernel.h"
#include "prometheus/metric_family.h"
#include "prometheus/text_serializer.h"
#include "server/host/memory.h"
#include "server/limits/limit_table.h"
#include "server/monitor/log.h"
#include "server/session/engine.h"

namespace ambit::server {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;
using Families = std::vector<prometheus::MetricFamily>;
using enum prometheus::MetricType;

double InSeconds(std::chrono::duration<double> time) { return time.count(); }

// Starts a metric, to which the samples that are added next belong.
void AddFamily(Families& out, prometheus::MetricType type, const char* name, const char* help) {
  out.push_back({name, help, type});
}

template <typename Number>
void AddSample(Families& out, Number value, Labels labels = {}) {
  const auto real = static_cast<double>(value);
  out.back().metric.push_back({.label = std::move(labels), .counter = {real}, .gauge = {real}});
}

void AddSample(Families& out, const TimeHistogram& times, Labels labels = {}) {
  prometheus::ClientMetric::Histogram histogram{.sample_sum = InSeconds(times.sum)};
  const auto& bounds = TimeHistogram::kBoundsInMicroseconds;
  for (size_t i = 0; i < times.counts.size(); ++i) {
    histogram.sample_count += times.counts[i];
    histogram.bucket.push_back(
        {histogram.sample_count, i < bounds.size() ? InSeconds(std::chrono::microseconds(bounds[i]))
                                                   : std::numeric_limits<double>::infinity()});
  }
  out.back().metric.push_back({.label = std::move(labels), .histogram = std::move(histogram)});
}

template <typename Value>
void AddMetric(Families& out, prometheus::MetricType type, const char* name, const char* help,
               const Value& value, Labels labels = {}) {
  AddFamily(out, type, name, help);
  AddSample(out, value, std::move(labels));
}

void AddTicks(const ServerCounts& counts, Families& out) {
  AddMetric(out, Histogram, "ambit_tick_duration_seconds", "Time of a whole tick.", counts.ticks);
  AddFamily(out, Histogram, "ambit_tick_phase_duration_seconds", "Time of each phase of a tick.");
  for (size_t i = 0; i < kTickPhases.size(); ++i) {
    AddSample(out, counts.phases[i], {{"phase", kTickPhases[i].name}});
  }
  AddMetric(out, Counter, "ambit_slow_ticks_total", "Ticks that took longer than --slow-tick-ms.",
            counts.slow_ticks);
  AddMetric(out, Counter, "ambit_rows_written_total", "Rows that ticks wrote.",
            counts.rows_written);
  AddMetric(out, Counter, "ambit_questions_total", "Questions asked.", counts.questions);
  AddMetric(out, Counter, "ambit_rows_answered_total", "Rows in answers.", counts.rows_answered);
  AddMetric(out, Counter, "ambit_events_total", "Watch events sent in replies and to subscribers.",
            counts.events);
}

void AddLimitsAndRefusals(const ServerLimits& limits, ServerCounts& counts, Families& out) {
  AddFamily(out, Gauge, "ambit_limit", "The value of each --max-* flag.");
  for (const Limit& limit : kLimits) {
    AddSample(out, limits.*limit.member, {{"limit", std::string(limit.name)}});
  }
  // A series must be seen at zero for rate() to show its first refusal.
  using enum absl::StatusCode;
  for (const Limit& limit : kLimits) counts.refusals[{kResourceExhausted, std::string(limit.name)}];
  for (const auto code : {kInvalidArgument, kNotFound, kAlreadyExists, kPermissionDenied,
                          kResourceExhausted, kFailedPrecondition, kOutOfRange, kUnauthenticated}) {
    counts.refusals[{code, ""}];
  }
  AddFamily(out, Counter, "ambit_refusals_total",
            "Calls, ticks and queries refused, by status code and the limit that was passed.");
  for (const auto& [cause, count] : counts.refusals) {
    const auto& [code, limit] = cause;
    AddSample(
        out, count,
        {{"code", absl::StatusCodeToString(code)}, {"limit", limit.empty() ? "none" : limit}});
  }
}

// The format has escapes only for quotes, backslashes and line feeds. A name with other characters
// that are unsafe to print is escaped as in C, and a second label keeps it apart from its
// lookalike.
Labels LabelsOf(const std::string& world) {
  for (const absl::string_view line : absl::StrSplit(world, '\n')) {
    const std::string_view text(line.data(), line.size());
    if (core::Printable(text) != text) {
      return {{"world", absl::CEscape(world)}, {"escaped", "true"}};
    }
  }
  return {{"world", world}};
}

void AddWorlds(const Reading& reading, Families& out) {
  AddMetric(out, Gauge, "ambit_worlds", "Worlds.", reading.worlds);
  AddMetric(out, Gauge, "ambit_entities", "Entities in all worlds.", reading.entities);
  AddMetric(out, Gauge, "ambit_watches", "Watches in all worlds.", reading.watches);

  const auto add = [&](prometheus::MetricType type, const char* name, const char* help,
                       auto value) {
    AddFamily(out, type, name, help);
    for (const WorldReading& world : reading.named_worlds) {
      AddSample(out, value(world), LabelsOf(world.name));
    }
  };
  add(Gauge, "ambit_world_entities", "Entities in a world.",
      [](const WorldReading& world) { return world.entities; });
  add(Gauge, "ambit_world_watches", "Watches in a world.",
      [](const WorldReading& world) { return world.watches; });
  add(Counter, "ambit_world_ticks_total", "Ticks of a world.",
      [](const WorldReading& world) { return world.counts.ticks; });
  add(Counter, "ambit_world_tick_seconds_total", "Time spent in a world's ticks.",
      [](const WorldReading& world) { return InSeconds(world.counts.tick_time); });
  add(Counter, "ambit_world_slow_ticks_total", "Slow ticks of a world.",
      [](const WorldReading& world) { return world.counts.slow_ticks; });
  add(Counter, "ambit_world_events_total", "Watch events sent from a world.",
      [](const WorldReading& world) { return world.counts.events; });
}

void AddProcess(const Engine& engine, const Reading& reading, Families& out) {
  AddMetric(out, Gauge, "ambit_connections", "Connections to the gRPC port.", reading.connections);
  AddMetric(out, Gauge, "ambit_streams", "Open Tick and Subscribe calls.", engine.open_streams());
  AddMetric(out, Gauge, "ambit_shared_memory_streams", "Those of them that have shared memory.",
            engine.pipes.total());
  AddMetric(out, Gauge, "ambit_shared_memory_bytes", "Shared memory that streams may fill now.",
            engine.shared_bytes.total());
  AddMetric(out, Gauge, "process_resident_memory_bytes", "Resident memory.", ResidentMemory());
  AddMetric(out, Gauge, "ambit_memory_limit_bytes", "The value of --max-memory.",
            engine.limits.memory);
  AddMetric(out, Counter, "process_cpu_seconds_total", "User and system CPU time.",
            static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  AddMetric(out, Gauge, "process_start_time_seconds", "When the server started, in Unix time.",
            InSeconds(reading.started.time_since_epoch()));
  AddMetric(out, Counter, "ambit_log_lines_dropped_total",
            "Log lines lost because standard error was not read in time.", DroppedLogLines());
  AddMetric(out, Gauge, "ambit_build_info", "Always 1; the labels say what is running.", 1,
            {{"version", AMBIT_VERSION},
             {"simd", std::string(core::SimdTargetName())},
             {"kernel", std::string(core::KernelName(engine.tick.kernel))}});
}

}  // namespace

std::vector<WorldReading> NamedWorlds::Choose(std::vector<WorldReading> worlds,
                                              RateLimit::Clock::time_point now) {
  std::ranges::sort(worlds, std::greater<>(), [](const WorldReading& world) {
    return std::tie(world.counts.tick_time, world.name);
  });
  const auto busiest = static_cast<ptrdiff_t>(std::min(worlds.size(), kMostAtOnce / 2));
  std::ranges::sort(worlds.begin() + busiest, worlds.end(), std::greater<>(),
                    [](const WorldReading& world) {
                      return std::tie(world.entities, world.watches, world.name);
                    });

  const std::lock_guard lock(mutex_);
  const std::set<std::string> before = std::exchange(named_, {});
  std::vector<WorldReading> chosen;
  for (WorldReading& world : worlds) {
    if (chosen.size() == kMostAtOnce) break;
    if (!before.contains(world.name) && !new_names_.Take(now)) continue;
    named_.insert(world.name);
    chosen.push_back(std::move(world));
  }
  return chosen;
}

std::string Exposition(const Engine& engine, Reading reading) {
  Families families;
  AddTicks(reading.counts, families);
  AddWorlds(reading, families);
  AddLimitsAndRefusals(engine.limits, reading.counts, families);
  AddProcess(engine, reading, families);
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace ambit::server
