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
    return Checked(reply->version(), reply->events());
  }

  std::vector<Report> Read(const oracle::WatchChanges& changes) {
    const Status status = Apply(changes, subscription_->dimensions(), *subscription_);
    if (!status.ok()) return {{status.message()}};
    Follow(changes.follows);
    // What answers a request comes after every update before it.
    Watch marker;
    if (subscription_->in_flight() == 0) marker = subscription_->Follow(kUnusedKey).value();
    std::vector<Report> reports;
    while (subscription_->in_flight() > 0) {
      const Result<Update> update = subscription_->Wait(60s);
      if (!update.ok()) return {{update.status().message()}};
      reports.push_back(Checked(update->version(), update->events()));
      Locate(*update, reports.back());
    }
    for (const Key key : changes.drops) {
      if (followed_.erase(key) == 1) handles_.erase(key);
    }
    return reports;
  }

  // How many of the world's watches are its own. It catches up to tell.
  size_t CountOwn() {
    if (world_) Tick({}, {});
    if (subscription_) Read({});
    return std::ranges::count_if(handles_, [this](const auto& entry) {
      return entry.second.active() && !followed_.contains(entry.first);
    });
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

  Report Checked(uint64_t version, const Events& events) {
    Report report = {.version = version, .ended = {events.ended.begin(), events.ended.end()}};
    std::erase(report.ended, kUnusedKey);
    events.ForEach([&](auto... row) { report.events.push_back(EventOf(row...)); });
    for (const auto& [key, id, change, band] : report.events) {
      sums_[key][id] = band;
      if (change >= Change::kEnded) sums_[key].erase(id);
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
    return report;
  }

  void Locate(const Update& update, Report& report) {
    report.located_ids.assign(update.moved().begin(), update.moved().end());
    report.positions.assign(update.positions().begin(), update.positions().end());
    const size_t axes = subscription_->dimensions();
    for (size_t i = 0; i < update.moved().size(); ++i) {
      const auto position = update.positions().subspan(i * axes, axes);
      positions_[update.moved()[i]].assign(position.begin(), position.end());
    }
    for (const auto& [key, members] : sums_) {
      for (const auto& [id, band] : members) {
        if (std::ranges::equal(subscription_->position(id), positions_[id])) continue;
        report.error = "disagrees with the position kept for id " + std::to_string(id);
      }
    }
  }

  std::optional<World> world_;
  std::optional<Subscription> subscription_;
  std::map<Key, Watch> handles_;
  std::set<Key> followed_;
  std::map<Key, oracle::Members> sums_;  // Of the events so far.
  std::map<oracle::Id, oracle::Point> positions_;
  // What the callbacks have been given since the last report.
  std::vector<Event> called_;
  std::set<Key> called_ends_;
  bool miscalled_ = false;
};

SdkWatchSubject::SdkWatchSubject(Client client, std::string world)
    : client_(std::move(client)), world_(std::move(world)) {}

SdkWatchSubject::~SdkWatchSubject() = default;

Report SdkWatchSubject::Tick(size_t stream, const oracle::Writes& writes,
                             const oracle::WatchChanges& changes) {
  return Connect(stream).Tick(writes, changes);
}

std::vector<Report> SdkWatchSubject::Read(size_t subscriber, const oracle::WatchChanges& changes) {
  return Connect(subscriber).Read(changes);
}

void SdkWatchSubject::HangUp(size_t party) {
  if (parties_[party] == nullptr) return;
  const auto watches = [this] { return client_.GetWorldInfo(world_).value().watches; };
  const size_t own = parties_[party]->CountOwn();
  const size_t others = watches() - own;
  parties_[party].reset();
  for (int tries = 0; watches() != others; ++tries) {
    if (tries == 30'000) throw std::runtime_error("a party's watches outlive it");
    std::this_thread::sleep_for(1ms);
  }
}

SdkWatchSubject::Party& SdkWatchSubject::Connect(size_t party) {
  if (parties_[party] != nullptr) return *parties_[party];
  parties_[party] =
      party < kStreams
          ? std::make_unique<Party>(client_.OpenWorld(world_).value())
          : std::make_unique<Party>(client_.Subscribe(world_, {WantsPositions(party)}).value());
  return *parties_[party];
}

}  // namespace ambit::test
