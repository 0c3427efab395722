// A server that is filled until it refuses, and then killed, takes everything back.
//
// If AMBIT_IMAGE and AMBIT_CONTAINER_MIB are set, the server runs in a container with that much
// memory.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ambit/client.h"
#include "ambit/v1/ambit.grpc.pb.h"
#include "grpcpp/create_channel.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

class FullServerTest : public ::testing::Test {
 protected:
  // Adds the items from `first` up to `end` to a tick.
  using Adder = std::function<void(Tick& tick, size_t first, size_t end)>;

  static constexpr std::chrono::minutes kLong{2};

  ~FullServerTest() override { Kill(); }

  void Start(const std::vector<std::string>& flags = {}) {
    std::vector<std::string> command = {AMBIT_BINARY};
    if (in_container_) {
      command = {"/usr/bin/env",
                 "docker",
                 "run",
                 "--network=none",
                 "--no-healthcheck",
                 "--cidfile=" + directory_.File("id"),
                 absl::StrCat("--memory=", mib_, "m"),
                 absl::StrCat("--memory-swap=", mib_, "m"),
                 absl::StrCat("--user=", getuid()),
                 absl::StrCat("--volume=", directory_.File(""), ":", directory_.File("")),
                 std::getenv("AMBIT_IMAGE")};
    }
    command.insert(command.end(), {"serve", "--listen", address_});
    if (!in_container_) command.insert(command.end(), {"--max-memory", absl::StrCat(mib_, "MiB")});
    command.insert(command.end(), flags.begin(), flags.end());
    server_.emplace(command);
    ASSERT_TRUE(server_->WaitForOutput("listening")) << server_->err();
  }

  // Checks that the server has stayed within its memory, which a container sees to by itself.
  void Kill() {
    if (!server_) return;
    EXPECT_TRUE(server_->Running()) << server_->err();
    if (std::string id; std::ifstream(directory_.File("id")) >> id) {
      EXPECT_EQ(RunProcess({"/usr/bin/env", "docker", "rm", "--force", id}).exit_code, 0);
      unlink(directory_.File("id").c_str());
    } else {
      std::ifstream status(absl::StrCat("/proc/", server_->pid(), "/status"));
      for (std::string word; status >> word && word != "VmHWM:";) {
      }
      size_t peak_kib = 0;
      status >> peak_kib;
      EXPECT_LT(peak_kib, mib_ * 1024);
    }
    server_.reset();
  }

  void Open(size_t writers) {
    while (worlds_.size() < writers) {
      const Client client(address_, {.timeout = kLong, .writer_patience = kLong});
      worlds_.push_back(client.CreateWorld("w", {.dimensions = 3}).value());
    }
    Tick tick(3);
    ASSERT_TRUE(tick.DefineBody({body_, {0, 0, 0, 1, 0, 0}, {1, 1}}).ok());
    ASSERT_TRUE(tick.DefineTrack(Ring()).ok());
    ASSERT_TRUE(worlds_[0].Run(tick).ok());
  }

  // The writers take turns, with ever smaller ticks, until even the smallest is refused or there
  // are `most` items. Returns how many were admitted.
  size_t Fill(size_t step, const Adder& add, size_t most = 100'000'000) {
    size_t count = 0;
    const size_t smallest = std::max<size_t>(step / 64, 1);
    for (size_t turn = 0; step >= smallest && count < most; ++turn) {
      const size_t end = std::min(count + step, most);
      Tick tick(3);
      add(tick, count, end);
      const Status status = worlds_[turn % worlds_.size()].Run(tick).status();
      if (status.ok()) {
        count = end;
        continue;
      }
      EXPECT_THAT(status.message(), ::testing::HasSubstr("(--max-"));
      step /= 4;
    }
    return count;
  }

  static void AddPlain(Tick& tick, size_t first, size_t end) {
    for (EntityId id = first; id < end; ++id) {
      const EntityId row = id / 1000;
      ASSERT_TRUE(
          tick.Upsert({.id = id * kIdStep,
                       .position = {static_cast<double>(id % 1000), static_cast<double>(row), 1},
                       .radius = 0.25,
                       .tags = id + 1})
              .ok());
    }
  }
  void AddUsualFields(Tick& tick, size_t first, size_t end) const {
    for (EntityId id = first * kIdStep; id < end * kIdStep; id += kIdStep) {
      ASSERT_TRUE(tick.SetBody(id, body_).ok());
      ASSERT_TRUE(tick.SetVelocity(id, {1, 2, 3}).ok());
      ASSERT_TRUE(tick.SetOrientation(id, Quaternion::FromHeading(1)).ok());
      tick.SetGroup(id, id / kIdStep / 4 + 1);
      ASSERT_TRUE(tick.SetSight(id, 5).ok());
    }
  }
  void AddEveryField(Tick& tick, size_t first, size_t end) const {
    AddUsualFields(tick, first, end);
    for (EntityId id = first * kIdStep; id < end * kIdStep; id += kIdStep) {
      tick.SetPhase(id, 3);
      ASSERT_TRUE(tick.SetVisibleRange(id, 2).ok());
      ASSERT_TRUE(tick.PutOnTrack(id, "ring", 2).ok());
    }
  }
  void FillWithVehicles(size_t most = 100'000'000) {
    Fill(
        8192,
        [this](Tick& tick, size_t first, size_t end) {
          AddPlain(tick, first, end);
          AddEveryField(tick, first, end);
        },
        most);
  }
  size_t FillWithWatches(size_t step, double radius, size_t most = 100'000'000) {
    return Fill(
        step,
        [&](Tick& tick, size_t first, size_t end) {
          std::vector<EntityId> anchors;
          for (size_t i = first; i < end; ++i) anchors.push_back(i * 7 % 10'000 * kIdStep);
          auto added = tick.AddWatches(WatchSpec(Around(radius)).ForEach(anchors)).value();
          std::ranges::move(added, std::back_inserter(watches_));
        },
        most);
  }
  size_t FillWithBodies() {
    return Fill(16, [](Tick& tick, size_t first, size_t end) {
      Body body{.centers = std::vector<double>(3 * 2048), .radii = std::vector<double>(2048, 1)};
      std::iota(body.centers.begin(), body.centers.end(), 0);
      for (size_t i = first; i < end; ++i) {
        body.name = absl::StrCat("body ", i);
        ASSERT_TRUE(tick.DefineBody(body).ok());
      }
    });
  }

  // Nobody may see a part of a writer's entities, and no watch may have an event.
  void ExpectToSurviveAKill(const std::vector<std::string>& flags = {}) {
    for (World& world : worlds_) ASSERT_TRUE(world.Run(Tick(3)).ok());
    const WorldInfo before = Client(address_).GetWorldInfo("w").value();
    Kill();
    Start(flags);
    const Client client(address_, {.timeout = kLong});
    std::set<uint64_t> counts = {0};
    ASSERT_TRUE(Eventually([&] {
      const Result<WorldInfo> info = client.GetWorldInfo("w");
      if (info.ok()) counts.insert(info->entities);
      return info.ok() && info->entities == before.entities;
    })) << worlds_.back().Run(Tick(3)).status().message();
    EXPECT_LE(counts.size(), worlds_.size() + 1);
    for (World& world : worlds_) {
      const Result<Reply> reply = RunWhenWhole(world, Tick(3));
      ASSERT_TRUE(reply.ok()) << reply.status().message();
      EXPECT_EQ(reply->events().ids.size(), 0);
    }
    const WorldInfo after = client.GetWorldInfo("w").value();
    EXPECT_EQ(after.watches, before.watches);
    EXPECT_EQ(after.tracks.size(), before.tracks.size());
  }

  // Ids that count up by one would need no index.
  static constexpr EntityId kIdStep = 0x1'0000'0003;

  const bool in_container_ = std::getenv("AMBIT_CONTAINER_MIB") != nullptr;
  size_t mib_ = in_container_ ? std::stoul(std::getenv("AMBIT_CONTAINER_MIB")) : 96;
  const TempDir directory_;
  const std::string address_ = "unix:" + directory_.File("s");
  std::optional<Process> server_;
  std::string body_ = "car";
  std::vector<World> worlds_;
  std::vector<Watch> watches_;
};

TEST_F(FullServerTest, EntitiesWithTheUsualFields) {
  Start();
  Open(1);
  const size_t count = Fill(8192, [this](Tick& tick, size_t first, size_t end) {
    AddPlain(tick, first, end);
    AddUsualFields(tick, first, end);
  });
  // 260,000 in 256 MiB, of which an empty server takes about 16.
  EXPECT_GT(count, (mib_ - 16) * 1084);
  ExpectToSurviveAKill();
}

TEST_F(FullServerTest, VehiclesWithEveryFieldAndThenWatchesFromThreeWriters) {
  Start();
  Open(3);
  FillWithVehicles();
  FillWithWatches(1024, 0.5);
  // What it has can still be placed and patched, however often.
  Tick tick(3);
  AddEveryField(tick, 0, 1000);
  for (int i = 0; i < 10; ++i) ASSERT_TRUE(worlds_[0].Run(tick).ok());
  ExpectToSurviveAKill();
}

TEST_F(FullServerTest, FieldsThatComeLaterWithALongName) {
  body_.assign(256, 'b');
  Start();
  Open(1);
  const size_t count = Fill(8192, AddPlain, mib_ * 900);
  Fill(
      4096, [this](Tick& tick, size_t first, size_t end) { AddEveryField(tick, first, end); },
      count);
  FillWithBodies();
  ExpectToSurviveAKill();
}

TEST_F(FullServerTest, WatchesWithManyMembers) {
  Start();
  Open(1);
  Fill(8192, AddPlain);
  FillWithWatches(256, 6, mib_ * 30);
  FillWithBodies();
  ExpectToSurviveAKill();
}

TEST_F(FullServerTest, SmallWatchesOfTwoWriters) {
  Start();
  Open(2);
  Fill(8192, AddPlain, 10'000);
  FillWithWatches(4096, 1);
  ExpectToSurviveAKill();
}

TEST_F(FullServerTest, WatchesThatEachHaveTheirOwnSettings) {
  Start();
  Open(2);
  Fill(8192, AddPlain, 10'000);
  Fill(1024, [this](Tick& tick, size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) {
      watches_.push_back(tick.AddWatch(WatchSpec(Around(1)).For(i % 10'000 * kIdStep)).value());
    }
  });
  FillWithBodies();
  ExpectToSurviveAKill();
}

TEST_F(FullServerTest, TracksAndBodies) {
  Start();
  Open(2);
  Fill(8192, AddPlain, 10'000);
  Fill(
      1,
      [](Tick& tick, size_t first, size_t /*end*/) {
        Track track = Ring();
        track.name = absl::StrCat("track ", first);
        track.spacing = 0.02;
        ASSERT_TRUE(tick.DefineTrack(track).ok());
      },
      mib_ / 8);
  const size_t bodies = FillWithBodies();
  ExpectToSurviveAKill();
  Tick tick(3);
  for (size_t i = 0; i < bodies; ++i)
    ASSERT_TRUE(tick.SetBody(i * kIdStep, absl::StrCat("body ", i)).ok());
  EXPECT_TRUE(worlds_[0].Run(tick).ok());
}

TEST_F(FullServerTest, MoreThanATickMayHave) {
  const std::vector<std::string> flags = {"--max-tick-bytes", "64KiB", "--max-messages", "8"};
  Start(flags);
  Open(1);
  EXPECT_EQ(Fill(500, AddPlain, 10'000), 10'000);
  EXPECT_EQ(FillWithWatches(1, 3, 20), 20);
  ExpectToSurviveAKill(flags);
}

TEST_F(FullServerTest, EveryTickOfAWorldThatNoLongerFitsSaysWhy) {
  Start();
  Open(1);
  Fill(8192, AddPlain, 10'000);
  Kill();
  Start({"--max-entities", "1"});
  const auto says_why = [&] {
    return worlds_[0].Run(Tick(3)).status().message().find("--max-entities") != std::string::npos;
  };
  ASSERT_TRUE(Eventually(says_why));
  for (int i = 0; i < 300; ++i) {
    ASSERT_TRUE(says_why());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

TEST_F(FullServerTest, WatchesThatNoLongerFitWaitForAServerWithRoom) {
  mib_ = 256;
  Start();
  Open(1);
  Fill(8192, AddPlain, 10'000);
  const size_t count = FillWithWatches(4096, 0.1, 140'000);
  Kill();
  mib_ = 64;
  Start();
  ASSERT_TRUE(Eventually([&] {
    const Status status = worlds_[0].Run(Tick(3)).status();
    return status.message().find("--max-memory") != std::string::npos;
  }));
  Kill();
  mib_ = 256;
  Start();
  ASSERT_TRUE(RunWhenWhole(worlds_[0], Tick(3)).ok());
  EXPECT_EQ(Client(address_).GetWorldInfo("w")->watches, count);
}

TEST_F(FullServerTest, AClaimToRestoreIsNoWayPastTheLimit) {
  Start();
  Open(1);
  FillWithBodies();
  v1::Ambit::Stub stub(grpc::CreateChannel(address_, grpc::InsecureChannelCredentials()));
  v1::TickRequest heading;
  heading.set_more(true);
  heading.set_world("w");
  heading.mutable_recovery()->set_instance(Client(address_).GetWorldInfo("w")->instance);
  heading.mutable_recovery()->set_kind(v1::Recovery::KIND_RESTORE);
  heading.set_sequence(1);
  constexpr int kRows = 32'768;  // 1 MiB.
  EntityId next = 0;
  const auto restore = [&](size_t parts) {
    grpc::ClientContext context;
    const auto stream = stub.Tick(&context);
    heading.set_writer(heading.writer() + 1);
    stream->Write(heading);
    for (size_t i = 0; i < parts; ++i) {
      v1::TickRequest part;
      part.set_more(i + 1 < parts);
      for (int row = 0; row < kRows; ++row) part.mutable_upserts()->add_ids(next += kIdStep);
      part.mutable_upserts()->mutable_positions()->Resize(3 * kRows, 1);
      if (!part.more()) part.mutable_upserts()->mutable_orientations()->Resize(4 * kRows, 1);
      stream->Write(part);
    }
    stream->WritesDone();
    for (v1::TickReply part; stream->Read(&part);) {
    }
    return stream->Finish().error_message();
  };
  EXPECT_THAT(restore(2 * mib_), ::testing::HasSubstr("--max-memory"));
  std::string refusal;
  for (size_t i = 0; i < mib_ && refusal.empty(); ++i) refusal = restore(1);
  EXPECT_THAT(refusal, ::testing::HasSubstr("--max-memory"));
}

}  // namespace
}  // namespace ambit::test
