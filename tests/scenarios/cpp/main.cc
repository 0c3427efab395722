// Runs a scenario through the C++ SDK, as ../README.md describes.
#include <chrono>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "tests/scenarios/cpp/builders.h"
#include "tests/scenarios/cpp/command.h"
#include "tests/scenarios/cpp/print.h"

namespace ambit::scenarios {
namespace {

constexpr std::chrono::seconds kPatience(60);

using Tickets = std::vector<QueryTicket>;

// A world with its tick, or a subscription.
struct Handle {
  std::optional<World> world;
  std::optional<Tick> tick;
  Tickets tickets;
  std::deque<Tickets> sent;
  std::optional<Subscription> subscription;
  std::map<WatchKey, Watch> watches;
};

template <typename T>
Status IfOk(Result<T> result, auto use) {
  if (!result.ok()) return result.status();
  use(std::move(result).value());
  return {};
}

auto PollUntilReady(auto& source) {
  while (true) {
    if (auto result = source.Poll()) return *std::move(result);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Status KeepWatch(Result<Watch> added, Handle& handle) {
  return IfOk(std::move(added), [&](Watch watch) {
    const WatchKey key = watch.key();
    handle.watches[key] = std::move(watch);
  });
}

Status KeepWatches(Result<std::vector<Watch>> added, Handle& handle) {
  return IfOk(std::move(added), [&](std::vector<Watch> watches) {
    for (Watch& watch : watches) std::ignore = KeepWatch(std::move(watch), handle);
  });
}

// `owner` is the handle's tick or subscription.
Status EditWatches(const Command& c, const Regions& regions, Handle& handle, auto& owner) {
  const auto keys = c.List<WatchKey>("key");
  if (c.words()[0] == "drop") {
    for (const WatchKey key : keys) owner.DropWatch(handle.watches.at(key));
    return {};
  }
  const WatchSpec spec = MakeWatchSpec(c, regions);
  if (c.words()[0] == "watch") {
    return keys.size() == 1 ? KeepWatch(owner.AddWatch(keys[0], spec), handle)
                            : KeepWatches(owner.AddWatches(keys, spec), handle);
  }
  if (keys.size() == 1) return owner.ChangeWatch(handle.watches.at(keys[0]), spec);
  std::vector<Watch> watches;
  watches.reserve(keys.size());
  for (const WatchKey key : keys) watches.push_back(std::move(handle.watches.at(key)));
  Status status = owner.ChangeWatches(watches, spec);
  std::ignore = KeepWatches(std::move(watches), handle);
  return status;
}

Status Time(Handle& handle) {
  const auto start = std::chrono::steady_clock::now();
  const Result<Reply> reply = handle.world->Run(*handle.tick);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (!reply.ok()) return reply.status();
  size_t rows = reply->events().ids.size() + reply->due().ids.size();
  for (const QueryTicket ticket : handle.tickets) {
    const Answers answers = reply.value()[ticket];
    if (!answers.status().ok()) return answers.status();
    for (size_t i = 0; i < answers.size(); ++i) rows += answers[i].count;
  }
  std::cout << "timed seconds=" << time.count() << " rows=" << rows << "\n";
  return {};
}

class Runner {
 public:
  explicit Runner(const std::string& address) : client_(address, {.timeout = kPatience}) {}

  Status Do(const Command& c) {
    const std::string& verb = c.words().at(0);
    if (verb == "create" || verb == "open") return Open(c);
    if (verb == "subscribe") return Subscribe(c);
    if (verb == "delete") return client_.DeleteWorld(c.Text("name"));
    if (verb == "describe") return Describe(c.words().at(1), c.Text("name"));
    if (verb == "use") {
      current_ = c.words().at(1);
    } else if (verb == "close") {
      handles_.erase(c.words().at(1));
    } else if (verb == "region") {
      regions_.Define(c);
    } else if (verb == "tracker") {
      trackers_.insert_or_assign(c.words().at(1), ContactTracker(MakePairs(c, regions_)));
    } else if (Handle& handle = handles_.at(current_); verb == "members") {
      Print(handle.watches.at(c.One<WatchKey>("key")));
    } else if (verb == "holding") {
      const auto id = c.One<EntityId>("id");
      PrintHolding(handle.world ? handle.world->WatchesHolding(id)
                                : handle.subscription.value().WatchesHolding(id));
    } else if (verb == "free") {
      for (const WatchKey key : c.List<WatchKey>("key")) handle.watches.erase(key);
    } else {
      return handle.world ? OnWorld(c, handle) : OnSubscription(c, handle);
    }
    return {};
  }

 private:
  Handle& NewHandle(const Command& c) { return handles_[current_ = c.words().at(1)]; }

  Status Open(const Command& c) {
    WorldSettings settings = {.history = c.One<int>("history")};
    if (c.Has("dimensions")) settings.dimensions = c.One<int>("dimensions");
    if (const auto axes = c.List<int>("ground_axes"); !axes.empty()) {
      settings.ground_axes = {axes.at(0), axes.at(1)};
    }
    if (c.Has("axes")) {
      const std::map<std::string, Axes> engines = {{"z-up", Axes::kZUp},
                                                   {"unity", Axes::kUnity},
                                                   {"unreal", Axes::kUnreal},
                                                   {"godot", Axes::kGodot}};
      settings.axes = engines.at(c.Text("axes"));
    }
    WorldOptions options;
    if (c.Has("grace_ms")) options.grace = std::chrono::milliseconds(c.One<int>("grace_ms"));
    return IfOk(c.words()[0] == "open" ? client_.OpenWorld(c.Text("name"), options)
                                       : client_.CreateWorld(c.Text("name"), settings, options),
                [&](World world) {
                  Handle& handle = NewHandle(c);
                  handle.tick = world.NewTick();
                  handle.world = std::move(world);
                });
  }

  Status Subscribe(const Command& c) {
    return IfOk(client_.Subscribe(c.Text("name"),
                                  {.positions = c.Has("keep_positions"), .fields = MakeFields(c)}),
                [&](Subscription opened) { NewHandle(c).subscription = std::move(opened); });
  }

  Status Describe(const std::string& kind, const std::string& name) const {
    const auto print_all = [](const auto& all) {
      for (const auto& one : all) Print(one);
    };
    if (kind == "worlds") return IfOk(client_.ListWorlds(), print_all);
    if (kind == "bodies") return IfOk(client_.GetBodies(name), print_all);
    if (kind == "tracks") return IfOk(client_.GetTracks(name), print_all);
    if (kind == "level") return IfOk(client_.GetLevel(name), [](const Level& all) { Print(all); });
    return IfOk(client_.GetWorldInfo(name), [](const WorldInfo& info) { Print(info); });
  }

  static bool EditsWatches(const std::string& verb) {
    return verb == "watch" || verb == "change" || verb == "drop";
  }

  Status OnWorld(const Command& c, Handle& handle) {
    const std::string& verb = c.words()[0];
    Tick& tick = handle.tick.value();
    const auto keep = [&](QueryTicket ticket) { handle.tickets.push_back(ticket); };
    if (verb == "ask") return IfOk(tick.Ask(MakeQuery(c, regions_)), keep);
    if (verb == "ask_tracker") return IfOk(tick.Ask(TrackerOf(c).NextQuery()), keep);
    if (verb == "apply") {
      Status status = TrackerOf(c).Apply(reply_.value()[tickets_.at(c.One<int>("query"))]);
      if (status.ok()) Print(TrackerOf(c));
      return status;
    }
    if (EditsWatches(verb)) return EditWatches(c, regions_, handle, tick);
    if (verb == "run" || verb == "send" || verb == "time") {
      Status status = verb == "time"  ? Time(handle)
                      : verb == "run" ? Take(handle.world->Run(tick), handle.tickets)
                                      : handle.world->Send(tick);
      if (verb == "send" && status.ok()) handle.sent.push_back(handle.tickets);
      tick.Clear();
      handle.tickets.clear();
      return status;
    }
    if (verb != "wait" && verb != "poll") return Write(c, tick);
    if (handle.sent.empty()) return handle.world->Wait().status();
    const Tickets tickets = handle.sent.front();
    handle.sent.pop_front();
    return Take(verb == "wait" ? handle.world->Wait() : PollUntilReady(*handle.world), tickets);
  }

  Status OnSubscription(const Command& c, Handle& handle) const {
    const std::string& verb = c.words()[0];
    Subscription& subscription = handle.subscription.value();
    if (EditsWatches(verb)) return EditWatches(c, regions_, handle, subscription);
    if (verb == "follow") {
      const auto keys = c.List<WatchKey>("key");
      return keys.size() == 1 ? KeepWatch(subscription.Follow(keys[0]), handle)
                              : KeepWatches(subscription.FollowAll(keys), handle);
    }
    if (verb == "position") {
      PrintPosition(subscription.position(c.One<EntityId>("id")));
      return {};
    }
    if (verb == "fields") {
      PrintAnswer("fields", subscription.fields(c.One<EntityId>("id")));
      return {};
    }
    if (verb != "wait" && verb != "poll") throw std::invalid_argument(verb);
    return IfOk(verb == "wait" ? subscription.Wait(kPatience) : PollUntilReady(subscription),
                [](const Update& update) { Print(update); });
  }

  ContactTracker& TrackerOf(const Command& c) { return trackers_.at(c.words().at(1)); }

  Status Take(Result<Reply> result, const Tickets& tickets) {
    return IfOk(std::move(result), [&](const Reply& reply) {
      Print(reply, tickets);
      reply_ = reply;
      tickets_ = tickets;
    });
  }

  Client client_;
  Regions regions_;
  std::map<std::string, Handle> handles_;
  std::string current_;
  std::map<std::string, ContactTracker> trackers_;
  std::optional<Reply> reply_;  // The last one taken, and its tickets.
  Tickets tickets_;
};

void RunScenario(const std::string& address) {
  const std::set<std::string> with_messages = {"create", "open", "subscribe", "delete", "describe",
                                               "run",    "time", "wait",      "poll",   "apply"};
  Runner runner(address);
  for (std::string line; std::getline(std::cin, line); std::cout << ".\n") {
    const Command command(line);
    const Status status = runner.Do(command);
    if (status.ok()) continue;
    if (with_messages.contains(command.words()[0])) {
      PrintFailure("error", status);
    } else {
      std::cout << "refused\n";
    }
  }
}

}  // namespace
}  // namespace ambit::scenarios

int main() {
  std::ios::sync_with_stdio(false);
  const char* address = std::getenv("AMBIT_SERVER");
  if (address == nullptr) {
    std::cerr << "AMBIT_SERVER is not set. Run this through tests/scenarios/check.py.\n";
    return EXIT_FAILURE;
  }
  ambit::scenarios::RunScenario(address);
}
