// The SDK's bodies, contact tracking and cancellation, against the real service.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "ambit/client.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "server/access/gate.h"
#include "server/grpc/service.h"
#include "server/session/session.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;
using PairList = std::vector<Pair>;

constexpr CallOptions kLoseTheReply = {.timeout = 0ms};

PairList ToList(std::span<const Pair> pairs) { return {pairs.begin(), pairs.end()}; }

PairList Without(const PairList& all, const PairList& some) {
  PairList rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

template <typename Condition>
bool Eventually(Condition condition) {
  for (int attempt = 0; attempt < 3000 && !condition(); ++attempt)
    std::this_thread::sleep_for(10ms);
  return condition();
}

class CollisionTest : public ::testing::Test {
 protected:
  ~CollisionTest() override { server_->Shutdown(std::chrono::system_clock::now()); }

  Status Track(ContactTracker& tracker, const Pairs& query) {
    const QueryTicket ticket = tick_.Ask(query).value();
    const Reply reply = world_.Run(tick_).value();
    tick_.Clear();
    return tracker.Apply(reply[ticket]);
  }

  void Lose(const Pairs& query) {
    ASSERT_TRUE(tick_.Ask(query).ok());
    ASSERT_EQ(world_.Run(tick_, kLoseTheReply).status().code(), Code::kDeadlineExceeded);
    tick_.Clear();
  }

  void Place(EntityId id, double x) {
    ASSERT_TRUE(tick_.Upsert({.id = id, .position = {x, 0}, .radius = 0.5}).ok());
  }

  // Starts a tick of 20 billion hits, far more than any test waits for, and returns once it runs.
  void StartLongWork(World& world) {
    for (EntityId id = 0; id < 20'000; ++id) Place(id, static_cast<double>(id));
    const std::vector<double> radii(1'000'000, 1);
    ASSERT_TRUE(tick_.Ask(Cast({0, 0}, {20'000, 0}).Radius(Each(radii)).CountOnly()).ok());
    ASSERT_TRUE(world.Send(tick_).ok());
    ASSERT_TRUE(Eventually([this] { return client_.GetWorldInfo("w")->version == 1; }));
    ASSERT_TRUE(TickIsRunning());
  }

  // A running tick holds its world, beside the registry and this call.
  bool TickIsRunning() const { return engine_.worlds.Find("w")->use_count() > 2; }

  const TempDir directory_;
  const std::string address_ = "unix:" + directory_.File("s");
  // Replies come in small parts, so that cuts fall within rows.
  server::Engine engine_{2, {}, {.reply_part_bytes = 150}};
  const std::unique_ptr<grpc::Service> service_ = server::MakeService(engine_);
  const std::unique_ptr<grpc::Server> server_ =
      grpc::ServerBuilder()
          .AddListeningPort(address_, grpc::InsecureServerCredentials())
          .SetMaxReceiveMessageSize(-1)
          .RegisterService(service_.get())
          .BuildAndStart();
  const Client client_{address_, {.timeout = 120s}};
  World world_ = client_.CreateWorld("w", {.dimensions = 2}).value();
  Tick tick_ = world_.NewTick();
};

TEST_F(CollisionTest, SettingsAndLargeBodiesAreReadBack) {
  World world =
      client_.CreateWorld("y", {.dimensions = 16, .history = 3, .ground_axes = {0, 2}}).value();
  const WorldSettings settings = client_.GetWorldInfo("y")->settings;
  EXPECT_EQ(settings.history, 3);
  EXPECT_THAT(settings.ground_axes, ::testing::ElementsAre(0, 2));

  constexpr size_t kSpheres = 32'000;
  const std::vector<Body> bodies = {
      {"large", std::vector(16 * kSpheres, 0.25), std::vector(kSpheres, 1.0)},
      {"small", std::vector(16, 0.5), {2}}};
  Tick tick = world.NewTick();
  for (const Body& body : bodies) ASSERT_TRUE(tick.DefineBody(body).ok());
  ASSERT_TRUE(world.Run(tick).ok());
  EXPECT_TRUE(client_.GetBodies("y").value() == bodies);
}

TEST_F(CollisionTest, ExtrasActAsIfInTheOrderOfTheCalls) {
  using Extras = std::tuple<double, Quaternion, std::string>;
  const std::vector<std::string> names = {"", "a", "b"};
  const std::vector<Quaternion> turns = {{}, Quaternion::FromWxyz(0, 0, 0, 1)};
  ASSERT_TRUE(tick_.DefineBody({"a", {0, 0}, {1}}).ok() &&
              tick_.DefineBody({"b", {0, 0}, {2}}).ok());
  std::map<EntityId, Extras> model;
  std::mt19937 random(12);
  for (int step = 0; step < 400; ++step, tick_.Clear()) {
    for (size_t calls = random() % 14; calls > 0; --calls) {
      const EntityId id = random() % 5;
      const Extras next{random() % 3, turns[random() % 2], names[random() % 3]};
      const auto& [speed, turn, name] = next;
      Extras ignored;
      Extras& held = model.contains(id) ? model[id] : ignored;
      Status status;
      switch (random() % 6) {
        case 0:
          tick_.Remove(id);
          model.erase(id);
          break;
        case 1:
          status = tick_.SetVelocity(id, {0, std::get<0>(held) = speed});
          break;
        case 2:
          status = tick_.SetOrientation(id, std::get<1>(held) = turn);
          break;
        case 3:
          status = tick_.SetBody(id, std::get<2>(held) = name);
          break;
        default:
          model[id] = next;
          status = tick_.Upsert({.id = id,
                                 .position = {0, 0},
                                 .velocity = {0, speed},
                                 .orientation = turn,
                                 .body = name});
      }
      ASSERT_TRUE(status.ok());
    }
    const auto all = tick_.Ask(Query().WithVelocities().WithOrientations().WithBodies()).value();
    const Reply reply = world_.Run(tick_).value();
    const Answer answer = reply[all][0];
    std::map<EntityId, Extras> got;
    for (size_t i = 0; i < answer.count; ++i) {
      got[answer.ids[i]] = {answer.velocities[2 * i + 1], answer.orientations[i], answer.bodies[i]};
    }
    ASSERT_EQ(got, model) << "step " << step;
  }
}

TEST_F(CollisionTest, ATrackerGivesTrueDifferencesAcrossLostRepliesAndStreams) {
  ContactTracker tracker;
  std::vector<int> xs(8, 0);
  PairList known;
  std::map<Code, int> outcomes;
  std::mt19937 random(13);
  for (int step = 0; step < 400; ++step) {
    PairList touching;
    for (EntityId id = 0; id < xs.size(); ++id) {
      if (random() % 3 == 0) xs[id] = static_cast<int>(random() % 12);
      Place(id, xs[id]);
      for (EntityId lower = 0; lower < id; ++lower) {
        if (std::abs(xs[lower] - xs[id]) <= 1) touching.push_back({lower, id});
      }
    }
    std::ranges::sort(touching);
    if (random() % 5 == 0) {
      Lose(tracker.NextQuery());
      continue;
    }
    const Status status = Track(tracker, tracker.NextQuery());
    ++outcomes[status.code()];
    if (!status.ok()) touching = known;
    ASSERT_EQ(ToList(tracker.touching()), touching) << "step " << step;
    ASSERT_EQ(ToList(tracker.begun()), Without(touching, known)) << "step " << step;
    ASSERT_EQ(ToList(tracker.ended()), Without(known, touching)) << "step " << step;
    ASSERT_EQ(tracker.begun_rows().size(), tracker.begun().size());
    known = touching;
    if (random() % 20 == 0) world_ = client_.OpenWorld("w").value();
  }
  EXPECT_EQ(outcomes.size(), 2);
  EXPECT_GT(outcomes[Code::kOk], 200);
  EXPECT_GT(outcomes[Code::kAborted], 20);
}

TEST_F(CollisionTest, ATrackerNoticesALostRestartThatLeavesNoGap) {
  ContactTracker tracker;
  Lose(tracker.NextQuery());
  ASSERT_EQ(Track(tracker, tracker.NextQuery()).code(), Code::kAborted);
  const Pairs restart = tracker.NextQuery();
  ASSERT_TRUE(Track(tracker, restart).ok());
  Place(1, 0);
  Place(2, 0);
  Lose(restart);
  EXPECT_EQ(Track(tracker, tracker.NextQuery()).code(), Code::kAborted);
  EXPECT_TRUE(Track(tracker, tracker.NextQuery()).ok());
  EXPECT_EQ(ToList(tracker.begun()), (PairList{{1, 2}}));
}

TEST_F(CollisionTest, ATrackerRefusesOtherAnswers) {
  ContactTracker tracker;
  EXPECT_EQ(Track(tracker, Pairs()).code(), Code::kInvalidArgument);
  EXPECT_EQ(Track(tracker, tracker.NextQuery().AtVersion(9)).code(), Code::kOutOfRange);
}

TEST_F(CollisionTest, AClientThatGoesStopsItsWork) {
  std::optional<World> world = client_.OpenWorld("w").value();
  ASSERT_NO_FATAL_FAILURE(StartLongWork(*world));
  world.reset();
  EXPECT_TRUE(Eventually([this] { return !TickIsRunning(); }));
}

TEST_F(CollisionTest, AShutdownStopsWork) {
  ASSERT_NO_FATAL_FAILURE(StartLongWork(world_));
  const std::jthread shutdown([this] { server_->Shutdown(std::chrono::system_clock::now()); });
  EXPECT_TRUE(Eventually([this] { return !TickIsRunning(); }));
  EXPECT_EQ(world_.Wait().status().code(), Code::kUnavailable);
}

}  // namespace
}  // namespace ambit::test
