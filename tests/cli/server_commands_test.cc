// serve, load and dump.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cctype>
#include <csignal>
#include <filesystem>
#include <string>

#include "tests/cli/ambit_process.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using testing::HasSubstr;

constexpr const char* kOneEntity = "id,x,radius,tags\n7,1.5,0,0\n";

int Load(const std::string& address, const std::string& world, const std::string& file) {
  return Ambit({"load", "--server", address, "--world", world, "-"}, {.input = file}).exit_code;
}

class ServerCommandsTest : public testing::Test {
 protected:
  ProcessResult Dump(const std::string& world) const {
    return Ambit({"dump", "--server", address_, "--world", world});
  }

  TempDir folder_;
  std::string address_ = "unix:" + folder_.File("socket");
};

TEST_F(ServerCommandsTest, ASignalStopsTheServerCleanly) {
  for (const int signal : {SIGTERM, SIGINT}) {
    ServeProcess server({"--listen", address_});
    EXPECT_EQ(Load(address_, "w", kOneEntity), 0);
    server.Signal(signal);
    EXPECT_THAT(server.Wait(), testing::FieldsAre(0, "", HasSubstr("stopped")));
    EXPECT_FALSE(std::filesystem::exists(folder_.File("socket")));
  }
}

TEST_F(ServerCommandsTest, ASecondServerOnAnAddressInUseFailsAndHarmsNothing) {
  for (const std::string& listen : {address_, std::string("127.0.0.1:0")}) {
    const ServeProcess first({"--listen", listen});
    const ProcessResult second = Ambit({"serve", "--listen", first.address()});
    EXPECT_THAT(second, FailsWith("cannot listen on " + first.address()));
    EXPECT_THAT(second.err, HasSubstr("in use"));
    EXPECT_EQ(Load(first.address(), "w", kOneEntity), 0);
  }
}

TEST_F(ServerCommandsTest, TheSocketOfAKilledServerDoesNoHarm) {
  ServeProcess killed({"--listen", address_});
  killed.Signal(SIGKILL);
  killed.Wait();
  ASSERT_TRUE(std::filesystem::exists(folder_.File("socket")));
  EXPECT_THAT(Dump("w"), FailsWith(address_));
  const ServeProcess next({"--listen", address_});
  EXPECT_EQ(Load(address_, "w", kOneEntity), 0);
}

TEST_F(ServerCommandsTest, DumpPrintsExactlyWhatWasLoaded) {
  const ServeProcess server({"--listen", address_});
  const std::string reals[] = {
      "0.1",    "-0",     "5e-324",        "1000000000000000",  "0.30000000000000004",
      "-1e-07", "100000", "1000000000.25", "-999999999999999.9"};
  for (const int dimensions : {1, 2, 3, 4, 16}) {
    std::string file = "id";
    for (int axis = 0; axis < dimensions; ++axis) {
      file += "," + (dimensions <= 3 ? std::string(1, "xyz"[axis]) : "x" + std::to_string(axis));
    }
    file += ",radius,tags\n";
    size_t next = 0;
    for (const std::string id : {"0", "9007199254740993", "18446744073709551615"}) {
      file += id;
      for (int axis = 0; axis < dimensions; ++axis) file += "," + reals[next++ % std::size(reals)];
      file += ",0.7000000000000001," + id + "\n";
    }
    const std::string world = std::to_string(dimensions);
    ASSERT_EQ(Load(address_, world, file), 0);
    EXPECT_THAT(Dump(world), Prints(file));
  }
}

TEST_F(ServerCommandsTest, LoadUpsertsAllOfAFileOrNoneOfIt) {
  const ServeProcess server({"--listen", address_});
  const auto load = [&](const std::string& file) {
    return Ambit({"load", "--server", address_, folder_.Write("map.csv", file)});
  };
  EXPECT_THAT(load("id,x\n1,nan\n"), FailsWith("map.csv: line 2: x: nan"));
  EXPECT_THAT(Dump("default"), FailsWith("default"));
  EXPECT_EQ(load("id,x\n").exit_code, 0);
  EXPECT_THAT(Dump("default"), Prints("id,x,radius,tags\n"));
  EXPECT_EQ(load("id,x\n2,5\n1,4\n").exit_code, 0);
  EXPECT_THAT(load("id,x\n3,0\n3,1\n"), FailsWith("line 3: id 3 is already on line 2"));
  EXPECT_THAT(load("id,x,y\n3,0,0\n"), FailsWith("dimension"));
  EXPECT_THAT(load("id,x\n2,6\n").err, "Loaded 1 entity into the 1D world \"default\"\n");
  EXPECT_THAT(Dump("default"), Prints("id,x,radius,tags\n1,4,0,0\n2,6,0,0\n"));
}

TEST_F(ServerCommandsTest, MessagesSpeakOfWhatWasTyped) {
  const ServeProcess server({"--listen", address_});
  EXPECT_THAT(Dump("w"), FailsWith("ambit: there is no world named"));
  ASSERT_EQ(Load(address_, "default", kOneEntity), 0);
  EXPECT_THAT(server.err(), HasSubstr("1D, entities: 0"));
  const Arguments dump = {"dump", "--server", address_};
  EXPECT_THAT(Ambit(Join(dump, {"--threads", "2"})),
              FailsWith("--threads goes with an embedded server"));
  EXPECT_THAT(Ambit(dump, {.environment = {{"AMBIT_THREADS", "2"}}}), Prints(kOneEntity));
  EXPECT_THAT(
      Ambit({"query", "oriented_box(0,0; 1,1; 0,0,0,0)", "--entities", "-"}, {.input = "id,x,y\n"}),
      FailsWith("the quaternion is zero\n"));
  EXPECT_THAT(Ambit({"load", "--server", address_, "-"}, {.input = "id,x,rad\n"}).err,
              HasSubstr(R"(note: standard input: columns not read: "rad")"));
}

TEST_F(ServerCommandsTest, AMalformedAddressIsRefusedBeforeAnyLookUp) {
  for (const std::string& address :
       Arguments{folder_.File("socket"), folder_.File("socket:1"),
                 "unix:", "127.0.0.1:", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:1x"}) {
    EXPECT_THAT(Ambit({"dump", "--server", address}), FailsWith("is neither host:port")) << address;
  }
}

TEST_F(ServerCommandsTest, TheEnvironmentStandsInForFlags) {
  const ServeProcess server(
      {}, {.environment = {
               {"AMBIT_LISTEN", address_}, {"AMBIT_THREADS", "3"}, {"AMBIT_DISTANCE", "sorted"}}});
  EXPECT_EQ(server.address(), address_);
  EXPECT_THAT(server.err(), HasSubstr("threads: 3, kernel: sorted"));
  ASSERT_EQ(Load(address_, "arena", kOneEntity), 0);
  EXPECT_THAT(
      Ambit({"dump"}, {.environment = {{"AMBIT_SERVER", address_}, {"AMBIT_WORLD", "arena"}}}),
      Prints(kOneEntity));
  EXPECT_THAT(
      Ambit({"serve", "--listen", address_}, {.environment = {{"AMBIT_LOG_LEVEL", "loud"}}}),
      FailsWith("set by AMBIT_LOG_LEVEL"));
}

TEST_F(ServerCommandsTest, ServeKeepsToTheInstructionSetThatItIsGiven) {
  const ProcessResult refusal = Ambit({"serve", "--listen", address_, "--simd", "mmx"});
  ASSERT_THAT(refusal, FailsWith("--simd: mmx not in {"));
  // The refusal lists this CPU's sets, the narrowest last.
  const std::string sets = refusal.err.substr(0, refusal.err.find('}'));
  std::string narrowest = sets.substr(sets.find_last_of(",{") + 1);

  const ServeProcess server({"--listen", address_, "--simd", narrowest});
  for (char& letter : narrowest) letter = static_cast<char>(std::toupper(letter));
  EXPECT_THAT(server.err(), HasSubstr(std::string("SIMD: ").append(narrowest)));
}

TEST_F(ServerCommandsTest, ServeUsesAvx512OnlyIfAsked) {
  EXPECT_THAT(ServeProcess({"--listen", address_}).err(),
              ::testing::ContainsRegex("SIMD: (AVX2|SSE4|NEON|EMU128|SCALAR)"));
  if (Ambit({"serve", "--simd", "mmx"}).err.find("avx512") == std::string::npos) return;
  EXPECT_THAT(ServeProcess({"--listen", address_, "--simd", "avx512"}).err(),
              HasSubstr("SIMD: AVX3"));
}

TEST_F(ServerCommandsTest, TheEnvironmentNeverConflictsWithAFlag) {
  const ProcessOptions options = {.input = kOneEntity,
                                  .environment = {{"AMBIT_LISTEN", address_ + "-other"},
                                                  {"AMBIT_SERVER", address_ + "-other"},
                                                  {"AMBIT_DISTANCE", "squared"}}};
  const ServeProcess server({"--listen", address_, "--distance", "sorted"}, options);
  ASSERT_EQ(Load(address_, "default", kOneEntity), 0);
  const Arguments query = {"query", "all", "--server", address_};
  EXPECT_THAT(Ambit(query, options), Prints("7\n"));
  EXPECT_THAT(Ambit({"query", "all", "--entities", "-"}, options), Prints("7\n"));

  EXPECT_THAT(Ambit(Join(query, {"--distance", "sorted"}), options), Prints("7\n"));
  EXPECT_THAT(Ambit(Join(query, {"--distance", "squared"})), FailsWith("started with sorted"));
  EXPECT_THAT(Ambit(Join(query, {"--entities", "-"})), FailsWith("not both"));
}

}  // namespace
}  // namespace ambit::test
