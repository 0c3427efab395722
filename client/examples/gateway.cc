// The gateway of zone.cc, which says how to run the two. It never talks to the zone: it follows
// each player's watch by its key, and builds that player's packets from what ambit tells it.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "example.h"
#include "zone.h"

namespace example {
namespace {

using ambit::EntityId;
using ambit::WatchKey;

struct Message {
  enum Kind : uint8_t { kShow, kHide, kGlide, kSnap, kRoar };

  Kind kind;
  EntityId id;
  Motion motion;
};
using Packet = std::vector<Message>;

// Stands for a player's own machine, which knows only what its packets have said.
struct Screen {
  void Receive(EntityId player, const Packet& packet) {
    for (const auto& [kind, id, motion] : packet) {
      Require(shown.contains(id) != (kind == Message::kShow), "a packet does not fit the screen");
      shown[id] = motion;
      if (kind == Message::kHide) shown.erase(id);
      if (kind == Message::kSnap) std::cerr << "Player " << player << " sees " << id << " jump.\n";
      if (kind == Message::kRoar) std::cerr << "Player " << player << " hears " << id << " roar.\n";
    }
  }

  std::map<EntityId, Motion> shown;
};

class Gateway {
 public:
  explicit Gateway(const ambit::Client& client)
      : subscription_(Checked(client.Subscribe(
            kZoneWorld, {.fields = ambit::Fields().WithPositions().WithVelocities().WithTags()}))),
        views_(Checked(subscription_.FollowAll(kPlayers))) {}

  void Serve() {
    ambit::Update update = Relay();
    std::cerr << "The gateway is following " << views_.size() << " players.\n";
    while (update.frame() != kLastFrame || screens_.empty()) update = Relay();
    for (const auto& [player, screen] : screens_) {
      for (const auto& [id, motion] : screen.shown) PrintSighting(player, id, motion);
    }
    std::cout.flush();
    std::cerr << "The gateway has the last frame.\n";

    // When the zone dies, its watches end.
    while (!std::ranges::all_of(views_, &ambit::Watch::ended)) Relay();
    for (const auto& [player, screen] : screens_) Require(screen.shown.empty(), "there is a ghost");
    std::cerr << "The zone has gone, and left no ghosts.\n";
  }

 private:
  // Sends the packets of one update. A slow gateway gets several frames merged into one.
  ambit::Update Relay() {
    ambit::Update update = Checked(subscription_.Wait(std::chrono::minutes(15)));
    for (const auto& [player, packet] : PacketsOf(update)) screens_[player].Receive(player, packet);
    return update;
  }

  std::map<WatchKey, Packet> PacketsOf(const ambit::Update& update) {
    std::map<WatchKey, Packet> packets;
    const auto tell = [&](WatchKey player, Message::Kind kind, EntityId id) {
      packets[player].push_back({kind, id, kind == Message::kHide ? Motion() : MotionOf(id)});
    };
    const auto broadcast = [&](Message::Kind kind, EntityId id) {
      for (const WatchKey player : subscription_.WatchesHolding(id)) tell(player, kind, id);
    };

    // One that was replaced is hidden, and shown afresh.
    update.events().ForEach([&](WatchKey player, EntityId id, ambit::Change change, int /*band*/) {
      if (change != ambit::Change::kEntered) tell(player, Message::kHide, id);
      if (!ambit::IsLeave(change)) tell(player, Message::kShow, id);
    });
    // A move waits for its turn in the budget. A teleport and a roar cannot wait.
    update.due().ForEach([&](WatchKey player, EntityId id) { tell(player, Message::kGlide, id); });
    for (const EntityId id : update.teleported()) broadcast(Message::kSnap, id);
    const ambit::Answer changed = update.changed();
    for (size_t row = 0; row < changed.count; ++row) {
      const EntityId id = changed.ids[row];
      if ((changed.tags[row] & kEnraged) == 0) {
        enraged_.erase(id);
      } else if (enraged_.insert(id).second) {
        broadcast(Message::kRoar, id);
      }
    }
    return packets;
  }

  Motion MotionOf(EntityId member) const {
    const ambit::Answer row = subscription_.fields(member);
    return {{row.positions[0], row.positions[1]}, {row.velocities[0], row.velocities[1]}};
  }

  ambit::Subscription subscription_;
  std::vector<ambit::Watch> views_;
  std::set<EntityId> enraged_;
  std::map<EntityId, Screen> screens_;  // By player.
};

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  using namespace example;
  if (argc != 2) return ShowUsage("ambit_gateway ADDR");
  return Run("ambit_gateway", [&] {
    const ambit::Client client(argv[1]);
    // Whichever of the two programs starts first creates the world.
    Checked(client.CreateWorld(kZoneWorld, kZoneSettings));
    Gateway(client).Serve();
  });
}
