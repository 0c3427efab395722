#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/commands/battle.h"
#include "client/cli/connection.h"
#include "client/cli/files.h"
#include "client/cli/open_world.h"
#include "client/cli/picture/level_image.h"
#include "client/cli/picture/picture.h"
#include "client/cli/status.h"
#include "client/cpp/src/tick/tick_data.h"

namespace ambit::cli {
namespace {

constexpr const char* kDemoFooter =
    R"(It needs no running server: it starts one, and talks to it over gRPC. It fails if an
answer differs from brute force.

Examples:
  ambit demo
  ambit demo --distance sorted --svg battle.svg)";

constexpr int kTicks = 180;
constexpr int kTicksPerReport = 30;
// Each tick checks one answer in this many, and a different set each time.
constexpr size_t kCheckStride = 50;
// The picture shows the scouts nearest to these.
constexpr std::array<Xy, 3> kLookouts = {{{16, 120}, {-22, -32}, {-14, -152}}};
// Obstacles take ids from the soldiers' space.
constexpr EntityId kFirstWallId = 1'000'000;
constexpr EntityId kFirstGateId = 2'000'000;

absl::Status PlaceWalls(std::span<const Battle::Wall> walls, EntityId id, Tick& tick) {
  for (const Battle::Wall& wall : walls) {
    AMBIT_RETURN_IF_ERROR(
        FromSdk(tick.UpsertObstacle({.id = id++,
                                     .geometry = "wall",
                                     .position = wall.center,
                                     .orientation = Quaternion::FromHeading(wall.heading)})));
  }
  return absl::OkStatus();
}

// What each scout would see if there were no walls, and that also passes `lines`.
Query SightQuery(const Battle& battle, const Region& lines) {
  std::vector<uint64_t> enemy_tags;
  for (const EntityId scout : battle.scouts()) enemy_tags.push_back(battle.EnemyTag(scout));
  Region sight = Around(Battle::kSight) && AnyTag(Each(enemy_tags));
  for (const Battle::Cloud& cloud : battle.smoke()) {
    sight = sight && !Sphere(cloud.center, cloud.radius);
  }
  return Query(sight && lines).ForEach(battle.scouts());
}

// The index among the scouts of the one nearest to `spot`.
size_t NearestScout(const Battle& battle, Xy spot) {
  const auto distance = [&](EntityId scout) {
    const Xy at = core::Flatten(battle.soldiers().position(scout));
    return std::hypot(at.x - spot.x, at.y - spot.y);
  };
  const std::span<const EntityId> scouts = battle.scouts();
  return std::ranges::min_element(scouts, {}, distance) - scouts.begin();
}

Picture PictureOf(const Battle& battle, const Answers& answers) {
  const EntityTable& soldiers = battle.soldiers();
  Group west{.label = "west", .color = kMutedColor};
  Group east{.label = "east", .color = kSecondMutedColor};
  Group seen{.label = "seen", .color = kHighlightColor, .emphasized = true};
  Group scouts{.label = "scouts", .color = kInkColor, .emphasized = true};
  for (const EntityId id : soldiers.rows.ids) {
    (soldiers.rows.tags[id] == Battle::kWestTag ? west : east).rows.push_back(id);
  }
  std::vector<Outline> outlines;
  for (const Xy lookout : kLookouts) {
    const size_t question = NearestScout(battle, lookout);
    const EntityId scout = battle.scouts()[question];
    const Answer answer = answers[question];
    scouts.rows.push_back(scout);
    seen.rows.insert(seen.rows.end(), answer.ids.begin(), answer.ids.end());
    outlines.push_back(
        {.extent = Extent::Around(core::Flatten(soldiers.position(scout)), Battle::kSight)});
  }
  std::ranges::sort(seen.rows);
  for (const Battle::Cloud& cloud : battle.smoke()) {
    outlines.push_back(
        {.extent = Extent::Around(core::Flatten(cloud.center), cloud.radius), .excluded = true});
  }
  return {
      .title =
          "What three scouts see: enemies within sight, not in the smoke and not behind the wall",
      .groups = {west, east, seen, scouts},
      .outlines = outlines};
}

// Plays the battle against a world, and keeps score.
class Match {
 public:
  Match(Battle& battle, World& world) : battle_(battle), world_(world), tick_(world.NewTick()) {}

  absl::Status PlayTick(int number) {
    battle_.MoveTo(static_cast<double>(number) / kTicks);
    const core::Upserts& soldiers = battle_.soldiers().rows;

    const auto start = std::chrono::steady_clock::now();
    tick_.Clear();
    AMBIT_RETURN_IF_ERROR(FromSdk(tick_.MoveAll(soldiers.ids, soldiers.positions)));
    if (battle_.gate_is_open()) {
      AMBIT_RETURN_IF_ERROR(PlaceWalls(battle_.gate(), kFirstGateId, tick_));
    }
    AMBIT_ASSIGN_OR_RETURN(const QueryTicket ticket,
                           FromSdk(tick_.Ask(SightQuery(battle_, Unblocked()))));
    reply_ = FromSdk(world_.Run(tick_));
    AMBIT_RETURN_IF_ERROR(reply_.status());
    milliseconds_.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());

    ticket_ = ticket;
    return CheckAnswers(number);
  }

  // How many more sightings the last tick would have had without the walls.
  absl::StatusOr<size_t> CountHidden() {
    Tick tick = world_.NewTick();
    AMBIT_ASSIGN_OR_RETURN(const QueryTicket ticket,
                           FromSdk(tick.Ask(SightQuery(battle_, !Unblocked()).CountOnly())));
    AMBIT_ASSIGN_OR_RETURN(const Reply reply, FromSdk(world_.Run(tick)));
    const Answers hidden = reply[ticket];
    AMBIT_RETURN_IF_ERROR(FromSdk(hidden.status()));
    size_t count = 0;
    for (size_t question = 0; question < hidden.size(); ++question) count += hidden[question].count;
    return count;
  }

  // Of the last tick.
  Answers answers() const { return (*reply_)[ticket_]; }
  size_t sightings() const { return sightings_; }

  size_t checked() const { return checked_; }

  // The median time of the last `ticks` ticks.
  double MedianMilliseconds(int ticks) const {
    std::vector<double> recent(milliseconds_.end() - ticks, milliseconds_.end());
    std::ranges::sort(recent);
    return recent[recent.size() / 2];
  }

 private:
  absl::Status CheckAnswers(int number) {
    AMBIT_RETURN_IF_ERROR(FromSdk(answers().status()));
    sightings_ = 0;
    for (size_t question = 0; question < battle_.scouts().size(); ++question) {
      const Answer answer = answers()[question];
      AMBIT_RETURN_IF_ERROR(FromSdk(answer.status));
      sightings_ += answer.count;
      if ((question + number) % kCheckStride != 0) continue;
      std::vector<EntityId> ids(answer.ids.begin(), answer.ids.end());
      std::ranges::sort(ids);
      const EntityId scout = battle_.scouts()[question];
      if (ids != battle_.SeenBy(scout)) {
        return absl::InternalError(absl::StrFormat(
            "tick %d: the answer for scout %d differs from brute force", number, scout));
      }
      ++checked_;
    }
    return absl::OkStatus();
  }

  Battle& battle_;
  World& world_;
  Tick tick_;
  QueryTicket ticket_;
  absl::StatusOr<Reply> reply_;
  std::vector<double> milliseconds_;
  size_t sightings_ = 0;
  size_t checked_ = 0;
};

std::string Introduction(const Battle& battle, const ServerInfo& server) {
  return absl::StrFormat(
      "Two armies meet at a broken wall, and its gate opens.\n"
      "A C++ client streams the battle to a gRPC server on a Unix socket.\n"
      "Server: ambit %s, SIMD target %s, %s kernel, threads: %d\n\n"
      "Each tick moves %d soldiers, then asks what each of %d scouts can see:\n"
      "  Around(%g) && AnyTag(enemy) && Unblocked() && !Sphere(smoke, radius) for %d clouds of "
      "smoke\n\n"
      "  tick   gate   sightings   behind walls   round trip\n",
      server.version, server.simd_target, server.distance_kernel, server.threads,
      battle.soldiers().size(), battle.scouts().size(), Battle::kSight, battle.smoke().size());
}

class DemoCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "demo",
                .summary = "Stream a short battle to a server, check the answers and draw them",
                .flags = {{.name = "--svg",
                           .value = &svg_,
                           .value_name = "FILE",
                           .help = "Where to write the picture"}},
                .footer = kDemoFooter};
    server_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    AMBIT_RETURN_IF_ERROR(CheckOutputPath("--svg", svg_));
    AMBIT_ASSIGN_OR_RETURN(const Connection connection, Connection::ToEmbedded(server_));
    Battle battle;
    AMBIT_ASSIGN_OR_RETURN(World world,
                           FromSdk(connection.client.CreateWorld(
                               "battle", {.dimensions = Battle::kDimensions}, {.recover = false})));
    Tick muster = world.NewTick();
    AMBIT_RETURN_IF_ERROR(FromSdk(internal::UpsertAll(muster, battle.soldiers().rows)));
    AMBIT_RETURN_IF_ERROR(
        FromSdk(muster.DefineGeometry(Geometry::Box("wall", Battle::kWallHalfExtents))));
    AMBIT_RETURN_IF_ERROR(PlaceWalls(battle.walls(), kFirstWallId, muster));
    AMBIT_RETURN_IF_ERROR(PlaceWalls(battle.gate(), kFirstGateId, muster));
    AMBIT_RETURN_IF_ERROR(FromSdk(world.Run(muster, kPatientCall).status()));
    AMBIT_RETURN_IF_ERROR(Print(Introduction(battle, connection.info)));

    Match match(battle, world);
    for (int tick = 1; tick <= kTicks; ++tick) {
      AMBIT_RETURN_IF_ERROR(match.PlayTick(tick));
      if (tick % kTicksPerReport != 0) continue;
      AMBIT_ASSIGN_OR_RETURN(const size_t hidden, match.CountHidden());
      AMBIT_RETURN_IF_ERROR(Print(absl::StrFormat(
          "%6d %6s %11d %14d %9.2f ms\n", tick, battle.gate_is_open() ? "open" : "shut",
          match.sightings(), hidden, match.MedianMilliseconds(kTicksPerReport))));
    }
    AMBIT_RETURN_IF_ERROR(Print(
        absl::StrFormat("\nAnswered %d questions in %d ticks, at a median of %.2f ms a tick.\n"
                        "Checked %d of the answers against brute force: all equal.\n",
                        kTicks * battle.scouts().size(), kTicks, match.MedianMilliseconds(kTicks),
                        match.checked())));
    const core::Space space = {Battle::kDimensions};
    Picture picture = PictureOf(battle, match.answers());
    AMBIT_ASSIGN_OR_RETURN(picture.level, FetchLevelToDraw(connection.client, world.name(), space));
    AMBIT_RETURN_IF_ERROR(WriteFile(svg_, DrawSvg(battle.soldiers(), space, {}, picture)));
    return Print("Drew the last tick in " + svg_ + "\n");
  }

 private:
  std::string svg_ = "ambit-demo.svg";
  ServerFlags server_;
};

}  // namespace

std::unique_ptr<Command> NewDemoCommand() { return std::make_unique<DemoCommand>(); }

}  // namespace ambit::cli
