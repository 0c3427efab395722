// The gateway of zone.cc, which says how to run the two. It never talks to the zone: it follows
// each player's watch by its key, and keeps what that player's client would be told.

#include <chrono>
#include <cstddef>
#include <iostream>
#include <map>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "example.h"
#include "zone.h"

namespace example {
namespace {

using ambit::EntityId;
using ambit::WatchEvent;

class Gateway {
 public:
  explicit Gateway(ambit::Subscription subscription)
      : subscription_(std::move(subscription)),
        views_(Checked(subscription_.FollowAll(
            kPlayers, {.on_enter = [this](const WatchEvent& event) { Show(event); },
                       .on_leave = [this](const WatchEvent& event) { Hide(event); },
                       .on_band = [this](const WatchEvent& event) { SetBand(event); }}))),
        everyone_(Checked(subscription_.AddWatch(ambit::Everything()))) {}

  void Serve() {
    ambit::Update update = Next();
    std::cerr << "The gateway is following " << views_.size() << " players.\n";
    while (update.frame() != kLastFrame || everyone_.members().empty() ||
           subscription_.in_flight() > 0) {
      update = Next();
    }
    for (const auto& [sighting, band] : bands_) {
      PrintSighting(sighting.first, sighting.second, band, positions_.at(sighting.second));
    }
    std::cout.flush();
    std::cerr << "The gateway has the last frame, with " << everyone_.members().size()
              << " entities.\n";

    // When the zone dies, its watches end at once, and its entities are removed after its grace.
    while (!everyone_.members().empty()) Next();
    Require(bands_.empty(), "a player still sees a ghost");
    std::cerr << "The zone has gone, and left no ghosts.\n";
  }

 private:
  // Runs the callbacks of one update. A slow gateway would get several frames merged into one.
  ambit::Update Next() {
    ambit::Update update = Checked(subscription_.Wait(std::chrono::minutes(15)));
    for (size_t i = 0; i < update.moved().size(); ++i) {
      positions_[update.moved()[i]] = {update.positions()[2 * i], update.positions()[2 * i + 1]};
    }
    return update;
  }

  void Show(const WatchEvent& event) {
    Require(bands_.emplace(std::pair(event.key, event.id), event.band).second, "one entered twice");
  }
  void Hide(const WatchEvent& event) {
    Require(bands_.erase({event.key, event.id}) == 1, "one left that had not entered");
  }
  void SetBand(const WatchEvent& event) { bands_.at({event.key, event.id}) = event.band; }

  ambit::Subscription subscription_;
  std::vector<ambit::Watch> views_;
  ambit::Watch everyone_;                                      // A watch of the gateway's own.
  std::map<std::pair<ambit::WatchKey, EntityId>, int> bands_;  // By player, and whom that one sees.
  std::map<EntityId, Vec2> positions_;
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
    Gateway(Checked(client.Subscribe(kZoneWorld, {.positions = true}))).Serve();
  });
}
