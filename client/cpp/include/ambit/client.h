// The C++ SDK. Including this header is enough.
//
//   ambit::Client client("unix:/run/ambit.sock");
//   ambit::World world = client.CreateWorld("arena", {.dimensions = 3}).value();
//   ambit::Tick tick = world.NewTick();
//   ambit::Status added = tick.Upsert({.id = 7, .position = {1, 2, 0}, .radius = 0.5});
//   ambit::QueryTicket seen = tick.Ask(ambit::Sphere({0, 0, 0}, 30)).value();
//   ambit::Reply reply = world.Run(tick).value();
//   for (ambit::EntityId id : reply[seen][0].ids) ...
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ambit/body.h"
#include "ambit/collision.h"
#include "ambit/contact_tracker.h"
#include "ambit/events.h"
#include "ambit/level.h"
#include "ambit/parameter.h"
#include "ambit/point.h"
#include "ambit/quaternion.h"
#include "ambit/query.h"
#include "ambit/race.h"
#include "ambit/region.h"
#include "ambit/reply.h"
#include "ambit/status.h"
#include "ambit/subscription.h"
#include "ambit/tick.h"
#include "ambit/track.h"
#include "ambit/track_distance.h"
#include "ambit/watch.h"
#include "ambit/world.h"
#include "ambit/world_settings.h"

namespace ambit {

namespace internal {
struct Access;
struct Connection;
}  // namespace internal

inline constexpr const char* kDefaultAddress = "127.0.0.1:7420";

// Files are in PEM form, and are read when the Client is made.
struct TlsOptions {
  // The authorities that may vouch for the server. If empty, the system's.
  std::string ca_file = {};
  // The client's own certificate chain and private key, for mutual TLS.
  std::string cert_file = {};
  std::string key_file = {};
  // The name that the server's certificate must have. If empty, the address's host, or "localhost"
  // for a Unix socket.
  std::string server_name = {};

  friend bool operator==(const TlsOptions&, const TlsOptions&) = default;
};

struct ClientOptions {
  // The deadline of each call that does not give its own.
  std::chrono::milliseconds timeout{10'000};
  // If no server is listening, keep trying until the deadline rather than fail with kUnavailable.
  bool wait_for_server = false;
  // How many ticks one World may have outstanding.
  size_t max_in_flight = 64;
  // After a restart, how long a world waits for the other writers that this client knew of.
  std::chrono::milliseconds writer_patience{5'000};
  // Turns TLS on. See docs/access.md.
  std::optional<TlsOptions> tls = {};
  // For a server that requires a token: that, or a file that holds it. The file is read again for
  // each call and stream, but not each tick, so it can be replaced while the game runs.
  std::string token = {};
  std::string token_file = {};
  // Lets a token go without TLS to an address beyond loopback, where others could read it.
  bool allow_insecure = false;
  // With a server on this machine, ticks and updates go through shared memory if it can be had.
  bool shared_memory = true;
};

// How one World writes. These are not the world's own, so each writer may have others.
struct WorldOptions {
  // Makes the World own the entities that it upserts. They are removed once it has been destroyed
  // or cut off for this long, up to a day. Being idle does not count. See Reply::ownership_begun().
  std::optional<std::chrono::milliseconds> grace = {};
  // Keeps a copy of what the World has written, and sends it again when the server has lost it.
  bool recover = true;
  // With `recover`: if no server is listening, CreateWorld() succeeds at once, and the World starts
  // as it would be in an outage.
  bool start_offline = false;
};

struct WorldInfo {
  std::string name;
  WorldSettings settings;
  uint64_t epoch = 0;
  uint64_t version = 0;
  uint64_t entities = 0;
  // By name, with only `name`, `open` and `parent` of each definition. Not from ListWorlds().
  std::vector<TrackInfo> tracks = {};
  uint64_t watches = 0;   // Those of every stream.
  uint64_t instance = 0;  // New each time the server starts.
  uint64_t obstacles = 0;
};

struct ServerInfo {
  std::string version;
  std::string simd_target;
  std::string distance_kernel;
  int threads = 0;
};

// A connection to a server, made on first use. Copies share it, and a World keeps it alive.
//
// Threads: safe.
class Client {
 public:
  // `address` is "host:port" or "unix:PATH". With any other, or with a token or a TLS file that
  // is unusable, every call is kInvalidArgument.
  explicit Client(const std::string& address = kDefaultAddress, const ClientOptions& options = {});

  // Creates the world, or opens it if it exists with the same settings. If no other writer is
  // connected, it removes the entities of recovering writers that were killed and have no grace.
  Result<World> CreateWorld(const std::string& name, const WorldSettings& settings,
                            const WorldOptions& options = {}) const;
  // kNotFound if there is no such world.
  Result<World> OpenWorld(const std::string& name, const WorldOptions& options = {}) const;
  // Opens a world only to watch it. kNotFound if there is no such world, though with
  // ClientOptions::wait_for_server it waits for one until the deadline.
  Result<Subscription> Subscribe(const std::string& world,
                                 const SubscriptionOptions& options = {}) const;
  Status DeleteWorld(const std::string& name) const;

  Result<WorldInfo> GetWorldInfo(const std::string& name) const;
  // The bodies that a world has, by name.
  Result<std::vector<Body>> GetBodies(const std::string& world) const;
  // Its tracks, by name, with their whole definitions.
  Result<std::vector<TrackInfo>> GetTracks(const std::string& world) const;
  Result<Level> GetLevel(const std::string& world) const;
  Result<std::vector<WorldInfo>> ListWorlds() const;
  Result<ServerInfo> GetServerInfo() const;

 private:
  friend struct internal::Access;

  std::shared_ptr<const internal::Connection> connection_;
};

}  // namespace ambit
