// One scene in each engine's coordinates has the same answers. The properties hold those of z-up,
// as a world with no engine named, to the oracle.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cmath>
#include <string>
#include <thread>
#include <vector>

#include "tests/e2e/live_server.h"
#include "tests/generators/random.h"

namespace ambit::test {
namespace {

using Vector = std::array<double, 3>;
using Found = std::vector<std::vector<EntityId>>;

// Writes what is given as forward, left and up in one engine's coordinates.
struct Engine {
  Vector Of(const Vector& v) const {
    Vector out{};
    for (size_t i = 0; i < 3; ++i) out[axis[i]] = sign[i] * v[i];
    return out;
  }
  Vector SizeOf(const Vector& v) const {
    const Vector out = Of(v);
    return {std::abs(out[0]), std::abs(out[1]), std::abs(out[2])};
  }
  std::array<double, 2> OnGround(double forward, double left) const {
    const Vector v = Of({forward, left, 0});
    return {v[0], v[axis[2] == 1 ? 2 : 1]};
  }
  // A mirror reverses the sense of a turn.
  Quaternion Of(double w, const Vector& v) const {
    const Vector out = Of(v);
    return Quaternion::FromWxyz(left_handed ? -w : w, out[0], out[1], out[2]);
  }

  Axes axes;
  std::array<size_t, 3> axis;
  Vector sign;
  bool left_handed;
};

const Engine kPlain = {Axes::kUnspecified, {0, 1, 2}, {1, 1, 1}, false};
const std::array<Engine, 4> kEngines = {{{Axes::kZUp, {0, 1, 2}, {1, 1, 1}, false},
                                         {Axes::kUnity, {2, 0, 1}, {1, -1, 1}, true},
                                         {Axes::kUnreal, {0, 1, 2}, {1, -1, 1}, true},
                                         {Axes::kGodot, {2, 0, 1}, {-1, -1, 1}, false}}};

// Every shape, turned with anchors that have a heading, or any tilt at all.
Found AskOfScene(const LiveServer& server, const Engine& engine) {
  const std::string name = std::to_string(static_cast<int>(engine.axes));
  World world = server.Connect().CreateWorld(name, {.axes = engine.axes}).value();
  Random random(1);
  const auto any = [&random](double size) {
    return Vector{random.Real(-size, size), random.Real(-size, size), random.Real(-size, size)};
  };
  Tick tick = world.NewTick();
  const Vector tip = engine.Of({3, 1, 0});
  EXPECT_TRUE(tick.DefineBody({"arm", {tip[0], tip[1], tip[2]}, {1}}).ok());
  std::vector<EntityId> ids;
  for (EntityId id = 0; id < 300; ++id) {
    const double angle = random.Real(-4, 4);
    const Quaternion tilted = engine.Of(angle, any(4));
    EXPECT_TRUE(tick.Upsert({.id = ids.emplace_back(id),
                             .position = engine.Of(any(12)),
                             .radius = 0.5,
                             .orientation = id % 2 == 0 ? Quaternion::FromHeading(angle) : tilted,
                             .body = id % 5 == 0 ? "arm" : ""})
                    .ok());
  }
  const Vector origin{};
  const Vector ahead = engine.Of({6, 2, 1});
  const Quaternion veer = Quaternion::FromHeading(0.5);
  std::vector<Query> queries;
  for (const Shape& shape : std::initializer_list<Shape>{
           Sphere(ahead, 3), Capsule(origin, ahead, 2), Cone(origin, ahead, 0.5, 9),
           OrientedBox(ahead, engine.SizeOf({6, 1, 2}), veer), Circle(engine.OnGround(6, 2), 2),
           Sector({0, 0}, engine.OnGround(6, 2), 0.5, 9).Height({-1, 4}),
           Polygon({engine.OnGround(0, 0), engine.OnGround(9, 1), engine.OnGround(5, 4)})}) {
    queries.push_back(Query(Turned(shape)).OrderById());
  }
  queries.emplace_back(Cast(origin, ahead).Body("arm", veer).Turned());
  queries.emplace_back(Fit("arm", ahead, veer).Turned());
  for (Query& query : queries) EXPECT_TRUE(tick.Ask(query.ForEach(ids)).ok());

  const Reply reply = world.Run(tick).value();
  Found found;
  for (uint32_t query = 0; query < queries.size(); ++query) {
    size_t rows = 0;
    for (size_t i = 0; i < ids.size(); ++i) {
      const Answer answer = reply[QueryTicket{query}][i];
      rows += found.emplace_back(answer.ids.begin(), answer.ids.end()).size();
    }
    EXPECT_GT(rows, 20) << "query " << query;
  }
  return found;
}

TEST(AxesTest, OneSceneInEachEngineHasTheSameAnswers) {
  const LiveServer server;
  const Found plain = AskOfScene(server, kPlain);
  for (const Engine& engine : kEngines) {
    EXPECT_TRUE(AskOfScene(server, engine) == plain) << static_cast<int>(engine.axes);
  }
}

TEST(AxesTest, AHeadingTurnsLeftOnFlatGroundToo) {
  const LiveServer server;
  for (const Engine& engine : kEngines) {
    const std::string name = std::to_string(static_cast<int>(engine.axes));
    World world =
        server.Connect().CreateWorld(name, {.dimensions = 2, .axes = engine.axes}).value();
    Tick tick = world.NewTick();
    ASSERT_TRUE(
        tick.Upsert({.id = 1, .position = {0, 0}, .orientation = Quaternion::FromHeading(1.57)})
            .ok());
    ASSERT_TRUE(tick.Upsert({2, engine.OnGround(0, 5)}).ok());
    ASSERT_TRUE(tick.Upsert({3, engine.OnGround(0, -5)}).ok());
    const QueryTicket ahead =
        tick.Ask(Query(Turned(Circle(engine.OnGround(5, 0), 1))).For(1)).value();
    const Reply reply = world.Run(tick).value();
    EXPECT_THAT(reply[ahead][0].ids, testing::ElementsAre(2)) << name;
  }
}

TEST(AxesTest, AWorldIsRestoredWithItsAxesAndHeadings) {
  LiveServer server;
  World world = server.Connect().CreateWorld("w", {.axes = Axes::kGodot}).value();
  Tick tick = world.NewTick();
  ASSERT_TRUE(
      tick.Upsert({.id = 1, .position = {0, 0, 0}, .orientation = Quaternion::FromHeading(1)})
          .ok());
  ASSERT_TRUE(world.Run(tick).ok());
  server.Restart();
  tick.Clear();
  const QueryTicket all = tick.Ask(Query(Everything()).WithOrientations()).value();
  Result<Reply> reply = world.Run(tick);
  for (int tries = 0; !reply.ok() && tries < 1000; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    reply = world.Run(tick);
  }
  EXPECT_THAT(reply.value()[all][0].orientations,
              testing::ElementsAre(Quaternion::FromWxyz(std::cos(0.5), 0, std::sin(0.5), 0)));
  const WorldSettings settings = server.Connect().GetWorldInfo("w").value().settings;
  EXPECT_EQ(settings.axes, Axes::kGodot);
  EXPECT_THAT(settings.ground_axes, testing::ElementsAre(0, 2));
}

}  // namespace
}  // namespace ambit::test
