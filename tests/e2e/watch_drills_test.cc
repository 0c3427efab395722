// Events that have been through the server, a socket and the SDK, against the oracle.
#include "tests/cases/watch_properties.h"

#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <vector>

#include "tests/e2e/live_server.h"
#include "tests/e2e/sdk_watch_subject.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

// The core's tests run them all.
std::vector<WatchProperty> SomeHistories() {
  std::vector<WatchProperty> histories = WatchHistories();
  std::erase_if(histories,
                [](const WatchProperty& property) { return !property.name.ends_with("3d"); });
  return histories;
}

class WatchPropertyTest : public ::testing::TestWithParam<WatchProperty> {};

TEST_P(WatchPropertyTest, MatchesTheOracle) {
  const LiveServer server(GetParam().name.size() % 2 == 0 ? Transport::kUnix : Transport::kTcp);
  GetParam().run([&server](const oracle::Settings& settings) {
    server.Open("watched", settings);
    WatchSubjects subjects;
    subjects.push_back(std::make_unique<SdkWatchSubject>(server.Connect(), "watched"));
    return subjects;
  });
}

TEST(KilledServerTest, WatchesMatchTheOracle) {
  Sidecar server;
  server.Start();
  RunKilledHistory([&server](const oracle::Settings& settings) {
    const Client client(server.address(),
                        {.timeout = std::chrono::minutes(1), .wait_for_server = true});
    EXPECT_TRUE(client.CreateWorld("watched", {settings.dimensions}).ok());
    WatchSubjects subjects;
    subjects.push_back(
        std::make_unique<SdkWatchSubject>(client, "watched", [&server] { server.Restart(); }));
    return subjects;
  });
}

INSTANTIATE_TEST_SUITE_P(Cases, WatchPropertyTest, ::testing::ValuesIn(WatchCases()),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Histories, WatchPropertyTest, ::testing::ValuesIn(SomeHistories()),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Traces, WatchPropertyTest, ::testing::ValuesIn(WatchTraces()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
