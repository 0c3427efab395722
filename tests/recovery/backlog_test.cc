// The writes and watches of an outage, which no server checks as they are made.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ambit/client.h"
#include "tests/generators/random.h"
#include "tests/recovery/cutting_proxy.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

// The parameter is whether the server restarts. If not, only the connection is cut.
class BacklogTest : public ::testing::TestWithParam<bool> {
 protected:
  using Step = std::function<void(Tick&)>;

  BacklogTest() {
    sidecar_.Start();
    world_ = Open(proxy_.address());
  }

  static World Open(const std::string& address) {
    return Client(address,
                  {.timeout = std::chrono::minutes(1), .writer_patience = std::chrono::minutes(1)})
        .CreateWorld("w", {.dimensions = 2})
        .value();
  }
  static void Ok(const Status& status) { EXPECT_TRUE(status.ok()) << status.message(); }
  static Code Run(World& world, const Step& step) {
    Tick tick(2);
    step(tick);
    return world.Run(tick).status().code();
  }
  static Track Scaled(Track track, double factor) {
    for (double& value : track.points) value *= factor;
    return track;
  }

  void Apply(const Step& step) { ASSERT_EQ(Run(*world_, step), Code::kOk); }
  void Defer(const Step& step) { ASSERT_EQ(Run(*world_, step), Code::kUnavailable); }
  void Break() {
    proxy_.Block();
    if (GetParam()) sidecar_.Kill();
  }
  // Returns what the first reply says was left out.
  std::vector<std::string> Mend(const std::vector<std::string>& flags = {}) {
    if (GetParam()) sidecar_.Start(flags);
    proxy_.Unblock();
    Result<Reply> first = Status(Code::kUnavailable, "");
    EXPECT_TRUE(Eventually(
        [&] { return (first = world_->Run(Tick(2))).status().code() != Code::kUnavailable; }));
    EXPECT_THAT(RunWhenWhole(*world_, Tick(2)).value().left_out(), IsEmpty());
    return {first.value().left_out().begin(), first.value().left_out().end()};
  }
  // Every entity, by id. It lasts until the next call with that world.
  Answer All(World& world) {
    Tick tick(2);
    const QueryTicket all =
        tick.Ask(Query().OrderById().WithPositions().WithBodies().WithTracks().WithPlaces())
            .value();
    return replies_.insert_or_assign(&world, RunWhenWhole(world, tick).value())
        .first->second[all][0];
  }
  double Laps(size_t row = 0) { return All(*world_).place(row).distance / 65536.0; }
  void Drive(double from, double to, double radius = 50) {
    for (int step = 1; step <= std::round((to - from) * 20); ++step) {
      Defer([&](Tick& tick) { Ok(tick.Move(1, OnRing(from + step / 20.0, radius))); });
    }
  }
  static void AddCar(Tick& tick) {
    Ok(tick.Upsert({1, OnRing(0)}));
    Ok(tick.PutOnTrack(1, "ring", 0));
  }

  Sidecar sidecar_;
  CuttingProxy proxy_{sidecar_.address()};
  std::optional<World> world_;
  std::map<World*, Reply> replies_;
};

INSTANTIATE_TEST_SUITE_P(, BacklogTest, ::testing::Bool(),
                         [](const auto& each) { return each.param ? "Restart" : "Cut"; });

TEST_P(BacklogTest, AnEntityThatIsGivenAMistypedBodyKeepsItsOwn) {
  World other = Open(sidecar_.address());
  ASSERT_EQ(Run(other, [](Tick& tick) { Ok(tick.DefineBody({"wing", {0, 0}, {2}})); }), Code::kOk);
  Apply([](Tick& tick) {
    Ok(tick.DefineBody({"hull", {0, 0}, {1}}));
    for (const EntityId id : {1, 2, 3})
      Ok(tick.Upsert({.id = id, .position = {0, 0}, .body = "hull"}));
  });
  Break();
  Defer([](Tick& tick) {
    Ok(tick.SetBody(1, "hul"));
    Ok(tick.SetBody(3, "wing"));
  });
  Defer([](Tick& tick) {
    Ok(tick.Upsert({.id = 2, .position = {7, 0}, .body = "hul"}));
    Ok(tick.SetBody(3, "wnig"));
  });
  EXPECT_THAT(Mend(), UnorderedElementsAre(AllOf(HasSubstr("hul"), HasSubstr("(id 1)")),
                                           AllOf(HasSubstr("hul"), HasSubstr("(id 2)")),
                                           AllOf(HasSubstr("wnig"), HasSubstr("(id 3)"))));
  for (int outages = 0; outages < 2; ++outages) {
    const Answer all = All(*world_);
    EXPECT_THAT(all.bodies, ElementsAre("hull", "hull", "wing"));
    EXPECT_EQ(all.positions[2], 7);
    Break();
    Defer([](Tick&) {});
    EXPECT_THAT(Mend(), IsEmpty());
  }
}

TEST_P(BacklogTest, ABadTrackAndAMistypedOneLeaveAVehicleAsItWas) {
  Apply([](Tick& tick) {
    Ok(tick.DefineTrack(Ring()));
    AddCar(tick);
  });
  Break();
  Drive(0, 2);
  Defer([](Tick& tick) {
    Track too_fine = Ring();
    too_fine.spacing = 1e-9;
    Ok(tick.DefineTrack(too_fine));
    Ok(tick.DefineTrack(
        {.name = "pit", .points = {0, 0, 9, 0}, .left = {1}, .right = {1}, .parent = "rign"}));
    Ok(tick.PutOnTrack(1, "rign", 9));
  });
  Drive(2, 3.25);
  Defer([](Tick& tick) { Ok(tick.MoveOnTrack(1, "rnig", AtDistance(0))); });
  Defer([](Tick& tick) { Ok(tick.MoveOnTrack(1, "ring", AtDistance(0, 1e15))); });
  EXPECT_THAT(Mend(), UnorderedElementsAre(HasSubstr("spacing"), HasSubstr("pit"),
                                           AllOf(HasSubstr("rign"), HasSubstr("(id 1)")),
                                           HasSubstr("rnig"), HasSubstr("1e15")));
  EXPECT_NEAR(Laps(), 3.25, 1e-3);
  EXPECT_NEAR(All(*world_).positions[1], 50, 1e-9);
}

TEST_P(BacklogTest, OnlyWhatIsInUseOutlivesItsRemoval) {
  World other = Open(sidecar_.address());
  Apply([](Tick& tick) {
    for (const char* name : {"lent", "spare"}) Ok(tick.DefineBody({name, {0, 0}, {1}}));
  });
  const Step borrow = [](Tick& tick) {
    Ok(tick.Upsert({.id = 2, .position = {0, 0}, .body = "lent"}));
  };
  ASSERT_EQ(Run(other, borrow), Code::kOk);
  Apply([](Tick&) {});
  Break();
  Defer([](Tick& tick) {
    Ok(tick.DefineBody({"new", {0, 0}, {1}}));
    Ok(tick.DefineTrack(Ring()));
    AddCar(tick);
    Ok(tick.SetBody(1, "new"));
  });
  Defer([](Tick& tick) {
    for (const char* name : {"lent", "new", "spare"}) Ok(tick.RemoveBody(name));
    Ok(tick.RemoveTrack("ring"));
  });
  EXPECT_THAT(Mend(), UnorderedElementsAre(HasSubstr("lent"), HasSubstr("new"), HasSubstr("ring")));
  const Answer all = All(*world_);
  EXPECT_THAT(all.bodies, ElementsAre("new", "lent"));
  EXPECT_THAT(all.tracks, ElementsAre("ring", ""));
  EXPECT_EQ(Client(sidecar_.address()).GetBodies("w").value().size(), 2);
}

TEST_P(BacklogTest, ABadWatchFailsAlone) {
  const std::vector<std::string> flags = {"--max-watches", "5", "--max-listed-ids", "2"};
  world_.reset();
  sidecar_.Restart(flags);
  world_ = Open(proxy_.address());
  World other = Open(sidecar_.address());
  Watch taken;
  ASSERT_EQ(Run(other, [&](Tick& tick) { taken = tick.AddWatch(7, Everything()).value(); }),
            Code::kOk);
  Watch old;
  Apply([&](Tick& tick) {
    Ok(tick.Upsert({1, {0, 0}}));
    old = tick.AddWatch(Everything()).value();
  });
  Break();
  Watch mistyped;
  Watch large;
  std::vector<Watch> pair;
  std::vector<Watch> many;
  Defer([&](Tick& tick) {
    mistyped = tick.AddWatch(Expression("nonsense")).value();
    large = tick.AddWatch(OneOf(std::vector<EntityId>{1, 2, 3})).value();
    pair = tick.AddWatches(std::vector<WatchKey>{7, 8}, Everything()).value();
    many = tick.AddWatches(std::vector<WatchKey>{11, 12, 13}, Everything()).value();
  });
  if (GetParam()) {
    // The other writer is back first, and so keeps its key.
    sidecar_.Start(flags);
    ASSERT_TRUE(Eventually([&] { return other.Run(Tick(2)).ok(); }));
  }
  proxy_.Unblock();
  EXPECT_THAT(RunWhenWhole(*world_, Tick(2)).status().message(), IsEmpty());
  Apply([](Tick&) {});
  EXPECT_THAT(mistyped.status().message(), HasSubstr("expression"));
  EXPECT_THAT(large.status().message(), HasSubstr("--max-listed-ids"));
  EXPECT_EQ(pair[0].status().code(), Code::kAlreadyExists);
  EXPECT_THAT(many[2].status().message(), HasSubstr("--max-watches"));
  for (const Watch* bad : {&mistyped, &large, &pair[0], &many[2]}) EXPECT_TRUE(bad->ended());
  for (const Watch* good : {&old, &pair[1], &many[0], &many[1]}) {
    EXPECT_THAT(good->members(), ElementsAre(1));
  }
}

TEST_P(BacklogTest, LapsAreCountedThroughANewTrackAndAPlacingWithNoLap) {
  Apply([](Tick& tick) {
    Ok(tick.DefineTrack(Ring()));
    AddCar(tick);
  });
  Break();
  Drive(0, 20.1);
  EXPECT_THAT(Mend(), IsEmpty());
  EXPECT_NEAR(Laps(), 20.1, 1e-3);
  Break();
  Drive(20.1, 1000);
  Defer([](Tick& tick) { Ok(tick.DefineTrack(Scaled(Ring(), 2))); });
  Drive(1000, 1500, 100);
  Defer([](Tick& tick) { Ok(tick.PutOnTrack(1, "ring")); });
  Drive(1500, 2020.1, 100);
  EXPECT_THAT(Mend(), IsEmpty());
  EXPECT_NEAR(Laps(), 2020.1, 1e-3);
}

TEST_P(BacklogTest, LapsAreCountedOnAnotherWritersTrack) {
  World other = Open(sidecar_.address());
  ASSERT_EQ(Run(other, [](Tick& tick) { Ok(tick.DefineTrack(Ring())); }), Code::kOk);
  Apply(AddCar);
  Break();
  Drive(0, 1000);
  Defer([](Tick& tick) { Ok(tick.PutOnTrack(1, "ring")); });
  Defer([](Tick& tick) { Ok(tick.PutOnTrack(1, "rign", 0)); });
  Drive(1000, 2000.1);
  EXPECT_THAT(Mend(), ElementsAre(HasSubstr("rign")));
  EXPECT_NEAR(Laps(), 2000.1, 1e-3);
}

TEST_P(BacklogTest, VehiclesEndAsOnAServerThatNeverWentAway) {
  constexpr EntityId kCars = 12;
  Sidecar steady;
  steady.Start();
  World twin = Open(steady.address());
  Track inner = Scaled(Ring(), 0.5);
  inner.name = "inner";
  Track pit{.name = "pit", .left = {3}, .right = {3}, .parent = "ring"};
  for (int i = 0; i <= 16; ++i) {
    for (const double value : OnRing(i / 64.0, 62)) pit.points.push_back(value);
  }
  const Step start = [&](Tick& tick) {
    for (const Track& track : {Ring(), inner, pit}) Ok(tick.DefineTrack(track));
    for (EntityId id = 0; id < kCars; ++id) {
      Ok(tick.Upsert({id, OnRing(0)}));
      Ok(tick.PutOnTrack(id, "ring"));
    }
  };
  Apply(start);
  ASSERT_EQ(Run(twin, start), Code::kOk);

  Random random(5);
  std::vector<double> turns(kCars);
  const auto write = [&](EntityId id, Tick& tick) {
    const std::string track = std::array{"ring", "ring", "inner", "pit"}[random.Below(4)];
    const auto lap = static_cast<int32_t>(random.Below(9));
    const size_t choice = random.Below(400);
    const Point point = OnRing(turns[id] += 0.0013 * random.Below(20), id % 3 == 0 ? 61 : 51);
    if (choice == 0) return Ok(tick.PutOnTrack(id, track));
    if (choice == 1) return Ok(tick.PutOnTrack(id, track, lap));
    if (choice == 2) return tick.TakeOffTrack(id);
    if (choice == 3) return Ok(tick.MoveOnTrack(id, track, AtDistance(lap * 0x10100, 0.5)));
    if (choice == 4) return Ok(tick.Teleport(id, OnRing(turns[id] += 0.3)));
    if (choice == 5) Ok(tick.Upsert({id, point}));
    if (choice <= 6) Ok(tick.PutOnTrack(id, track));
    if (choice < 350) Ok(tick.Move(id, point));
  };
  for (int outage = 0; outage < 18; ++outage) {
    Break();
    for (int ticks = std::array{2, 40, 400}[outage % 3]; ticks > 0; --ticks) {
      Tick tick(2);
      if (random.OneIn(150)) Ok(tick.DefineTrack(Scaled(Ring(), 0.95 + 0.01 * random.Below(10))));
      for (EntityId id = 0; id < kCars; ++id) write(id, tick);
      ASSERT_EQ(world_->Run(tick).status().code(), Code::kUnavailable);
      ASSERT_TRUE(twin.Run(tick).ok());
    }
    EXPECT_THAT(Mend(), IsEmpty());
    const Answer got = All(*world_);
    const Answer want = All(twin);
    for (size_t car = 0; car < kCars; ++car) {
      SCOPED_TRACE(testing::Message() << "outage " << outage << ", car " << car);
      ASSERT_EQ(got.tracks[car], want.tracks[car]);
      ASSERT_NEAR(got.place(car).along, want.place(car).along, 1e-6);
      ASSERT_NEAR(got.place(car).offset, want.place(car).offset, 1e-6);
      ASSERT_NEAR(got.positions[2 * car], want.positions[2 * car], 1e-9);
    }
  }
}

}  // namespace
}  // namespace ambit::test
