// The core's watches against the oracle's.
#include "tests/cases/watch_properties.h"

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "core/tick/subscription.h"
#include "tests/core/core_subject.h"
#include "tests/core/property_setups.h"

namespace ambit::test {
namespace {

using oracle::Watch;

core::Watches TemplateOf(const oracle::Watches& watches) {
  core::Watches columns = {
      .region = ToCore(RegionsOf(watches)),
      .anchors = AnchorsOf(watches),
      .include_anchor = watches[0].include_anchor,
      .leave_margin = ColumnOf(watches, &Watch::leave_margin),
      .cap = ColumnOf(watches, &Watch::cap),
      .bands = watches[0].bands,
      .distance_from = ColumnOf(watches, &Watch::distance_from),
      .always = ToCore(ColumnOf(watches, &Watch::always)),
      .budget = ColumnOf(watches, &Watch::budget),
  };
  if (watches[0].stay) columns.stay = ToCore(StaysOf(watches));
  for (const Watch& watch : watches) {
    columns.keys.push_back(watch.key);
    columns.members.counts.push_back(watch.members.size());
    for (const auto& [id, band] : watch.members) {
      columns.members.ids.push_back(id);
      columns.member_bands.push_back(band);
    }
  }
  OmitIfAllZero(columns.leave_margin);
  OmitIfAllZero(columns.cap);
  OmitIfAllZero(columns.budget);
  OmitIfAllZero(columns.members.counts);
  OmitIfAllZero(columns.member_bands);
  return columns;
}

std::vector<core::Watches> TemplatesOf(const oracle::WatchChanges& changes) {
  std::vector<core::Watches> templates;
  templates.reserve(changes.sets.size());
  for (const oracle::Watches& watches : changes.sets) templates.push_back(TemplateOf(watches));
  return templates;
}

Report ReportOf(const absl::Status& status, uint64_t version, const core::Events& events) {
  if (!status.ok()) return {status.ToString()};
  const size_t rows = std::reduce(events.counts.begin(), events.counts.end(), size_t{0});
  if (events.keys.size() != events.counts.size() || events.ids.size() != rows ||
      events.changes.size() != rows || (!events.bands.empty() && events.bands.size() != rows)) {
    return {"has columns of the wrong lengths"};
  }
  Report report = {"", version, {}, events.ended, events.located_ids, events.positions};
  for (size_t watch = 0, row = 0; watch < events.keys.size(); ++watch) {
    if (events.counts[watch] == 0) return {"lists a watch that has no rows"};
    for (const size_t end = row + events.counts[watch]; row < end; ++row) {
      report.events.push_back({events.keys[watch], events.ids[row],
                               static_cast<Change>(events.changes[row]),
                               events.bands.empty() ? 0U : events.bands[row]});
    }
  }
  const auto& due = events.due;
  if (due.keys.size() != due.counts.size() ||
      due.ids.size() != std::reduce(due.counts.begin(), due.counts.end(), size_t{0})) {
    return {"has columns of the wrong lengths for what is due"};
  }
  for (size_t watch = 0, row = 0; watch < due.keys.size(); ++watch) {
    if (due.counts[watch] == 0) return {"lists a watch that has nobody due"};
    for (const size_t end = row + due.counts[watch]; row < end; ++row) {
      report.due.emplace_back(due.keys[watch], due.ids[row]);
    }
  }
  report.teleported_ids = events.teleported_ids;
  report.changed = Observe(events.changed, false);
  return report;
}

class CoreWatchSubject : public WatchSubject {
 public:
  CoreWatchSubject(const oracle::Settings& settings, const CoreSetup& setup)
      : setup_(setup),
        pool_(setup.threads),
        world_(std::make_shared<core::World>(
            core::WorldSettings{settings.dimensions, settings.history, settings.ground})) {}

  Report Tick(size_t stream, const oracle::Writes& writes,
              const oracle::WatchChanges& changes) override {
    if (!runners_[stream]) runners_[stream].emplace(pool_, options_);
    const core::Tick tick = {
        .writes = ToCore(writes), .drop_watches = changes.drops, .watches = TemplatesOf(changes)};
    const ForcedTarget target(setup_.target);
    const absl::Status status = runners_[stream]->Run(*world_, tick, result_);
    // Nothing that is reported later may be kept in working memory.
    if (result_.version % 7 == 0) runners_[stream]->ReleaseMemory();
    return ReportOf(status, result_.version, result_.events);
  }

  void Subscribe(size_t subscriber, const oracle::Options& fields) override {
    subscriptions_[subscriber].emplace(*world_, pool_, options_, WantsPositions(subscriber),
                                       FieldsOf(fields));
  }

  std::vector<Report> Read(size_t subscriber, const oracle::WatchChanges& changes) override {
    std::optional<core::Subscription>& subscription = subscriptions_[subscriber];
    const ForcedTarget target(setup_.target);
    const bool asks = !(changes.drops.empty() && changes.sets.empty() && changes.follows.empty());
    if (asks)
      subscription->Request({++sequence_, changes.drops, TemplatesOf(changes), changes.follows});
    std::vector<Report> reports;
    while (subscription->TryNext(update_)) {
      reports.push_back(ReportOf(update_.error, update_.version, update_.events));
    }
    if (asks && update_.sequence != sequence_) reports.push_back({"does not echo its request"});
    return reports;
  }

  void HangUp(size_t party, size_t /*watches*/) override {
    if (party < kStreams) runners_[party].reset();
    subscriptions_[party].reset();
  }

  std::string Name() const override { return setup_.Name(); }
  bool IsDirect() const override { return true; }

 private:
  const CoreSetup setup_;
  const core::TickOptions options_ = {.kernel = setup_.kernel};
  core::ThreadPool pool_;
  const std::shared_ptr<core::World> world_;
  std::array<std::optional<core::TickRunner>, kStreams> runners_;
  std::array<std::optional<core::Subscription>, kParties> subscriptions_;
  uint64_t sequence_ = 0;
  // Both are reused, as a server would, so that anything stale in them shows.
  core::TickResult result_;
  core::Update update_;
};

class WatchPropertyTest : public ::testing::TestWithParam<WatchProperty> {};

TEST_P(WatchPropertyTest, MatchesTheOracle) {
  GetParam().run([](const oracle::Settings& settings) {
    WatchSubjects subjects;
    for (const CoreSetup& setup : PropertySetups(settings.dimensions)) {
      subjects.push_back(std::make_unique<CoreWatchSubject>(settings, setup));
    }
    return subjects;
  });
}

INSTANTIATE_TEST_SUITE_P(Cases, WatchPropertyTest, ::testing::ValuesIn(WatchCases()),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Histories, WatchPropertyTest, ::testing::ValuesIn(WatchHistories()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
