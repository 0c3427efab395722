// Events that have been through the server, a socket and the SDK, against the oracle.
#include "tests/support/watch_drills.h"

#include <gtest/gtest.h>

#include <memory>

#include "tests/e2e/live_server.h"
#include "tests/e2e/sdk_watch_subject.h"

namespace ambit::test {
namespace {

class WatchDrillTest : public ::testing::TestWithParam<WatchDrill> {};

TEST_P(WatchDrillTest, MatchesTheOracle) {
  const LiveServer server(GetParam().name.size() % 2 == 0 ? Transport::kUnix : Transport::kTcp);
  GetParam().run([&server](const oracle::Settings& settings) {
    server.Open("watched", settings);
    WatchSubjects subjects;
    subjects.push_back(std::make_unique<SdkWatchSubject>(server.Connect(), "watched"));
    return subjects;
  });
}

INSTANTIATE_TEST_SUITE_P(Cases, WatchDrillTest, ::testing::ValuesIn(WatchCases()),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Histories, WatchDrillTest, ::testing::ValuesIn(WatchHistories()),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Traces, WatchDrillTest, ::testing::ValuesIn(WatchTraces()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
