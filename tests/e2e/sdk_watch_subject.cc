#include "tests/e2e/sdk_watch_subject.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>

#include "tests/e2e/query_builder.h"
#include "tests/e2e/sdk_subject.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;
using oracle::Key;

// No history uses it.
constexpr Key kUnusedKey = Key{1} << 62;

Event EventOf(WatchKey key, EntityId id, ambit::Change change, uint8_t band) {
  return {key, id, static_cast<Change>(change), band};
}

}  // namespace

// A World or a Subscription, with its handles.
class SdkWatchSubject::Party {
 public:
  explicit Party(World world) : world_(std::move(world)) {}
  explicit Party(Subscription subscription) : subscription_(std::move(subscription)) {}

  Report Tick(const oracle::Writes& writes, const oracle::WatchChanges& changes) {
    ambit::Tick tick = world_->NewTick();
    Status status = AddWrites(writes, tick);
    if (status.ok()) status = Apply(changes, world_->dimensions(), tick);
    if (!status.ok()) throw std::invalid_argument(status.message());
    const Result<Reply> reply = world_->Run(tick);
    if (!reply.ok()) return {reply.status().message()};
    return Checked(*reply);
  }

  std::vector<Report> Read(const oracle::WatchChanges& changes) {
    const Status status = Apply(changes, subscription_->dimensions(), *subscription_);
    if (!status.ok()) return {{status.message()}};
    Follow(changes.follows);
    // What answers a request comes after every update before it.
    Watch marker;
    if (subscription_->in_flight() == 0) marker = subscription_->Follow(kUnusedKey).value();
    while (subscription_->in_flight() > 0) {
      const Result<Update> update = subscription_->Wait(60s);
      if (!update.ok()) return {{update.status().message()}};
      Take(*update);
    }
    for (const Key key : changes.drops) {
      if (followed_.erase(key) == 1) handles_.erase(key);
    }
    return std::exchange(reports_, {});
  }

  // Takes updates up to the first from a new server. The next Read() gives them.
  void AwaitReset() {
    for (bool reset = false; !reset;) {
      const Result<Update> update = subscription_->Wait(60s);
      if (update.status().code() == Code::kUnavailable) continue;
      if (!update.ok()) throw std::runtime_error(update.status().message());
      Take(*update);
      reset = update->reset();
    }
  }

 private:
  WatchCallbacks Callbacks() {
    const auto expecting = [this](ambit::Change low, ambit::Change high) {
      return [this, low, high](const WatchEvent& event) {
        const bool current = handles_.at(event.key).contains(event.id) != IsLeave(event.change);
        if (event.change < low || event.change > high || !current) miscalled_ = true;
        called_.push_back(EventOf(event.key, event.id, event.change, event.band));
      };
    };
    using enum ambit::Change;
    return {expecting(kEntered, kEntered), expecting(kLeftEnded, kLeftUnmatched),
            expecting(kBand, kBand), expecting(kReplaced, kReplaced),
            [this](WatchKey key) { called_ends_.insert(key); }};
  }

  void Keep(std::vector<Watch> watches) {
    for (Watch& watch : watches) {
      const Key key = watch.key();
      handles_[key] = std::move(watch);
    }
  }

  void Follow(std::vector<Key> keys) {
    std::erase_if(keys, [this](Key key) { return !followed_.insert(key).second; });
    for (const Key key : keys) handles_.erase(key);
    if (!keys.empty()) Keep(subscription_->FollowAll(keys, Callbacks()).value());
  }

  // `sink` is a Tick or a Subscription.
  template <typename Sink>
  Status Apply(const oracle::WatchChanges& changes, size_t dimensions, Sink& sink) {
    for (const Key key : changes.drops) {
      if (handles_.contains(key)) sink.DropWatch(handles_.at(key));
    }
    for (const oracle::Watches& watches : changes.sets) {
      if (Status status = Set(watches, dimensions, sink); !status.ok()) return status;
    }
    return {};
  }

  // A single watch that has ended starts again on its old handle; those of a template get new ones.
  template <typename Sink>
  Status Set(const oracle::Watches& watches, size_t dimensions, Sink& sink) {
    const WatchSpec spec = BuildWatches(watches, dimensions);
    std::vector<Key> keys;
    for (const oracle::Watch& watch : watches) keys.push_back(watch.key);
    if (keys.size() == 1 && handles_.contains(keys[0])) {
      return sink.ChangeWatch(handles_.at(keys[0]), spec);
    }
    const auto in_use = [this](Key key) {
      return handles_.contains(key) && !handles_.at(key).ended();
    };
    if (std::ranges::any_of(keys, in_use)) {
      for (const oracle::Watch& watch : watches) {
        if (Status status = Set({watch}, dimensions, sink); !status.ok()) return status;
      }
      return {};
    }
    Result<std::vector<Watch>> added = sink.AddWatches(keys, spec, Callbacks());
    if (!added.ok()) return added.status();
    Keep(std::move(*added));
    return {};
  }

  // `heard` is a Reply or an Update.
  template <typename Heard>
  Report Checked(const Heard& heard) {
    const Events events = heard.events();
    Report report = {.version = heard.version(),
                     .ended = {events.ended.begin(), events.ended.end()}};
    heard.due().ForEach([&](WatchKey key, EntityId id) { report.due.emplace_back(key, id); });
    std::erase(report.ended, kUnusedKey);
    events.ForEach([&](auto... row) { report.events.push_back(EventOf(row...)); });
    for (const auto& [key, id, change, band] : report.events) {
      sums_[key][id] = band;
      holders_[id].insert(key);
      if (change < Change::kEnded) continue;
      sums_[key].erase(id);
      holders_[id].erase(key);
    }
    if (std::exchange(miscalled_, false)) return {"ran the wrong callback, or ran one early"};
    std::vector<Event> rows = report.events;
    std::ranges::sort(rows);
    std::ranges::sort(called_);
    if (std::exchange(called_, {}) != rows) return {"disagrees with the callbacks"};
    const std::set<Key> called_ends = std::exchange(called_ends_, {});
    for (const Key key : report.ended) {
      if (!handles_.contains(key)) continue;
      if (!handles_.at(key).ended()) return {"does not end a handle"};
      if (!called_ends.contains(key) && !followed_.contains(key)) return {"does not call on_end"};
    }
    for (const auto& [key, handle] : handles_) {
      const oracle::Members& sum = sums_[key];
      if (!std::ranges::equal(handle.members(), std::views::keys(sum)) ||
          !std::ranges::equal(handle.bands(), std::views::values(sum)) ||
          (!sum.empty() && !handle.active())) {
        return {"disagrees with the handle of watch " + std::to_string(key)};
      }
    }
    // It is first asked when the watches have members, and then only now and then.
    if (report.version % 3 != 2) return report;
    for (const auto& [id, keys] : holders_) {
      if (std::ranges::equal(
              world_ ? world_->WatchesHolding(id) : subscription_->WatchesHolding(id), keys))
        continue;
      return {"disagrees with the watches that hold id " + std::to_string(id)};
    }
    return report;
  }

  void Take(const Update& update) {
    Report& report = reports_.emplace_back(Checked(update));
    report.teleported_ids.assign(update.teleported().begin(), update.teleported().end());
    const Answer changed = update.changed();
    report.changed = Observe(changed, false);
    report.located_ids.assign(update.moved().begin(), update.moved().end());
    report.positions.assign(update.positions().begin(), update.positions().end());
    const size_t axes = subscription_->dimensions();
    for (size_t i = 0; i < update.moved().size(); ++i) {
      const auto position = update.positions().subspan(i * axes, axes);
      positions_[update.moved()[i]].assign(position.begin(), position.end());
    }
    for (size_t i = 0; i < changed.ids.size(); ++i) {
      fields_[changed.ids[i]] = Observe(internal::RowsOf(changed, i, 1, axes), false);
    }
    for (const auto& [id, keys] : holders_) {
      if (keys.empty()) {
        positions_.erase(id);
        fields_.erase(id);
      }
      if (!std::ranges::equal(subscription_->position(id), positions_[id])) {
        report.error = "disagrees with the position kept for id " + std::to_string(id);
      }
      if (Observe(subscription_->fields(id), false) != fields_[id]) {
        report.error = "disagrees with the fields kept for id " + std::to_string(id);
      }
    }
  }

  std::optional<World> world_;
  std::optional<Subscription> subscription_;
  std::map<Key, Watch> handles_;
  std::set<Key> followed_;
  std::map<Key, oracle::Members> sums_;          // Of the events so far.
  std::map<oracle::Id, std::set<Key>> holders_;  // Of all that were ever members.
  std::map<oracle::Id, oracle::Point> positions_;
  std::map<oracle::Id, Observed> fields_;
  std::vector<Report> reports_;  // Of the updates that Read() has yet to give.
  // What the callbacks have been given since the last report.
  std::vector<Event> called_;
  std::set<Key> called_ends_;
  bool miscalled_ = false;
};

SdkWatchSubject::SdkWatchSubject(Client client, std::string world, std::function<void()> kill)
    : client_(std::move(client)), world_(std::move(world)), kill_(std::move(kill)) {}

SdkWatchSubject::~SdkWatchSubject() = default;

Report SdkWatchSubject::Tick(size_t stream, const oracle::Writes& writes,
                             const oracle::WatchChanges& changes) {
  std::unique_ptr<Party>& party = parties_[stream];
  if (party == nullptr) party = std::make_unique<Party>(client_.OpenWorld(world_).value());
  Report report = party->Tick(writes, changes);
  report.version += lost_versions_;
  return report;
}

void SdkWatchSubject::Subscribe(size_t subscriber, const oracle::Options& fields) {
  const SubscriptionOptions options = {.positions = WantsPositions(subscriber),
                                       .fields = BuildFields(fields)};
  parties_[subscriber] = std::make_unique<Party>(client_.Subscribe(world_, options).value());
}

std::vector<Report> SdkWatchSubject::Read(size_t subscriber, const oracle::WatchChanges& changes) {
  std::vector<Report> reports = parties_[subscriber]->Read(changes);
  for (Report& report : reports) report.version += lost_versions_;
  return reports;
}

void SdkWatchSubject::HangUp(size_t party, size_t watches) {
  parties_[party].reset();
  AwaitWatches(watches);
}

void SdkWatchSubject::Kill(uint64_t version, size_t watches) {
  kill_();
  for (size_t subscriber = kStreams; subscriber < kParties; ++subscriber) {
    parties_[subscriber]->AwaitReset();
  }
  lost_versions_ = version - AwaitWatches(watches).version;
}

WorldInfo SdkWatchSubject::AwaitWatches(size_t count) const {
  for (int tries = 0; tries < 30'000; ++tries) {
    const Result<WorldInfo> info = client_.GetWorldInfo(world_);
    if (info.ok() && info->watches == count) return *info;
    std::this_thread::sleep_for(1ms);
  }
  throw std::runtime_error("the world never has " + std::to_string(count) + " watches");
}

}  // namespace ambit::test
