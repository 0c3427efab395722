#include "server/monitor/monitor.h"

#include <utility>
#include <vector>

#include "core/tick/population.h"
#include "server/monitor/slow_tick.h"
#include "server/session/engine.h"
#include "server/view/view.h"

namespace ambit::server {

Monitor::Monitor(const MonitorOptions& options, Engine& engine)
    : engine_(engine),
      slow_tick_(options.slow_tick.count() > 0 ? std::chrono::nanoseconds(options.slow_tick)
                                               : std::chrono::nanoseconds::max()),
      view_(options.view ? std::make_unique<LiveView>(engine) : nullptr) {
  engine_.observer = this;
}

Monitor::~Monitor() { engine_.observer = nullptr; }

void Monitor::OnTick(const TickReport& report) {
  if (view_ != nullptr) view_->OnTick(report.world);
  const std::chrono::nanoseconds total = report.total();
  {
    const std::lock_guard lock(mutex_);
    counts_.ticks.Add(total);
    for (size_t i = 0; i < kTickPhases.size(); ++i) {
      counts_.phases[i].Add(report.*kTickPhases[i].time);
    }
    counts_.rows_written += report.rows_written;
    counts_.questions += report.questions;
    counts_.rows_answered += report.rows_answered;
    counts_.events += report.events;
    if (WorldRecord* world = RecordOf(report.world)) {
      ++world->counts.ticks;
      world->counts.tick_time += total;
      world->counts.events += report.events;
    }
  }
  if (total > slow_tick_) OnSlowTick(report);
}

void Monitor::OnSlowTick(const TickReport& report) {
  const auto now = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  ++counts_.slow_ticks;
  WorldRecord* record = RecordOf(report.world);
  if (record == nullptr) return;
  ++record->counts.slow_ticks;
  if (!record->slow_lines.Take(now) || !slow_lines_.Take(now)) {
    ++record->slow_ticks_unlogged;
    return;
  }
  const uint64_t unlogged = std::exchange(record->slow_ticks_unlogged, 0);
  lock.unlock();
  if (const auto world = engine_.worlds.Find(report.world); world.ok()) {
    LogSlowTick(report, (*world)->settings().dimensions, unlogged);
  }
}

void Monitor::OnEventsSent(std::string_view world, size_t events) {
  const std::lock_guard lock(mutex_);
  counts_.events += events;
  if (WorldRecord* record = RecordOf(world)) record->counts.events += events;
}

void Monitor::OnRefusal(absl::StatusCode code, std::string_view limit) {
  const std::lock_guard lock(mutex_);
  ++counts_.refusals[{code, std::string(limit)}];
}

void Monitor::OnWorldDeleted(std::string_view world) {
  const std::lock_guard lock(mutex_);
  if (const auto found = worlds_.find(world); found != worlds_.end()) worlds_.erase(found);
}

Monitor::WorldRecord* Monitor::RecordOf(std::string_view world) {
  if (const auto found = worlds_.find(world); found != worlds_.end()) return &found->second;
  // Asked under the lock, so that OnWorldDeleted() is still to come for any record that is made.
  return engine_.worlds.Find(world).ok() ? &worlds_[std::string(world)] : nullptr;
}

WorldCounts Monitor::CountsOf(std::string_view world) const {
  const std::lock_guard lock(mutex_);
  const auto found = worlds_.find(world);
  return found == worlds_.end() ? WorldCounts() : found->second.counts;
}

std::string Monitor::Scrape() const {
  Reading reading{.started = started_, .connections = health_.connections.Count()};
  std::vector<WorldReading> worlds;
  for (const auto& [name, world] : engine_.worlds.List()) {
    worlds.push_back({name, core::EntitiesIn(*world), core::WatchesIn(*world), CountsOf(name)});
    reading.entities += worlds.back().entities;
    reading.watches += worlds.back().watches;
  }
  reading.worlds = worlds.size();
  reading.named_worlds = named_worlds_.Choose(std::move(worlds), RateLimit::Clock::now());
  {
    const std::lock_guard lock(mutex_);
    reading.counts = counts_;
  }
  return Exposition(engine_, std::move(reading));
}

}  // namespace ambit::server
