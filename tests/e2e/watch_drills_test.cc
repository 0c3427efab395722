// Events that have been through the server, a socket and the SDK, against the oracle.
#include "tests/cases/watch_drills.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "tests/e2e/live_server.h"
#include "tests/e2e/sdk_watch_subject.h"

namespace ambit::test {
namespace {

// The core's tests run them all.
std::vector<WatchDrill> SomeHistories() {
  std::vector<WatchDrill> histories = WatchHistories();
  std::erase_if(histories, [](const WatchDrill& drill) { return !drill.name.ends_with("3d"); });
  return histories;
}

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
INSTANTIATE_TEST_SUITE_P(Histories, WatchDrillTest, ::testing::ValuesIn(SomeHistories()),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Traces, WatchDrillTest, ::testing::ValuesIn(WatchTraces()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
