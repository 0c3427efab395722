// Collision questions and writes that the server refuses, as a game sees them through the SDK.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "tests/e2e/live_server.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The world keeps two ticks of history. At time 10 it has id 1, a cart.
class CollisionTest : public ::testing::Test {
 protected:
  CollisionTest() {
    Tick tick = world_.NewTick();
    EXPECT_TRUE(tick.DefineBody(cart_).ok());
    EXPECT_TRUE(tick.Upsert({.id = 1, .position = {0, 0}, .body = "cart"}).ok());
    EXPECT_TRUE(tick.SetTime(10).ok());
    EXPECT_TRUE(world_.Run(tick).ok());
  }

  // The fault may be caught by the call itself or by the server.
  void ExpectRefused(const std::function<Status(Tick&)>& call, const std::string& word) {
    SCOPED_TRACE(word);
    Tick tick = world_.NewTick();
    ASSERT_TRUE(tick.Upsert({2, {5, 5}}).ok());
    ASSERT_TRUE(tick.DefineBody({"spare", {0, 0}, {1}}).ok());
    Status status = call(tick);
    if (status.ok()) status = world_.Run(tick).status();
    EXPECT_THAT(status.message(), HasSubstr(word));

    tick.Clear();
    const QueryTicket all = tick.Ask(Query(Everything()).WithBodies()).value();
    const Reply reply = world_.Run(tick).value();
    EXPECT_EQ(reply.version(), 1);
    EXPECT_THAT(Observe(reply[all][0], false).bodies, ElementsAre("cart"));
    EXPECT_THAT(server_.Connect().GetBodies("yard").value(), ElementsAre(cart_));
  }

  const Body cart_ = {"cart", {-1, 0, 1, 0}, {0.5, 0.25}};
  LiveServer server_{Transport::kUnix, {.limits = {.pairs = kSanitized ? 10'000 : 10'000'000}}};
  World world_ = server_.Open("yard", oracle::Settings{.dimensions = 2, .history = 2});
};

TEST_F(CollisionTest, BadInputIsNamedAndChangesNothing) {
  for (const double w : {0.0, std::numeric_limits<double>::quiet_NaN()}) {
    ExpectRefused([w](Tick& t) { return t.SetOrientation(1, Quaternion::FromWxyz(w, 0, 0, 0)); },
                  "orientation");
  }
  ExpectRefused([](Tick& t) { return t.SetBody(1, "van"); }, "van");
  ExpectRefused([](Tick& t) { return t.DefineBody({"cart", {}, {}}); }, "sphere");
  ExpectRefused([](Tick& t) { return t.RemoveBody("cart"); }, "cart");
  const std::vector<double> bow_tie = {0, 0, 2, 2, 2, 0, 0, 2};
  ExpectRefused([&](Tick& t) { return t.Ask(Polygon(bow_tie)).status(); }, "corners");
}

TEST_F(CollisionTest, QuestionsThatCannotBeAnsweredFailAlone) {
  Tick tick = world_.NewTick();
  for (EntityId id = 0; id < 100'000; ++id) ASSERT_TRUE(tick.Upsert({100 + id, {50, 50}}).ok());
  ASSERT_TRUE(tick.SetTime(12.5).ok());
  const QueryTicket pairs = tick.Ask(Pairs()).value();
  const QueryTicket past = tick.Ask(Query(Everything()).AtTime(9)).value();
  const QueryTicket van = tick.Ask(Fit("van", {0, 0})).value();
  const QueryTicket ray = tick.Ask(Cast({-2, 0}, {2, 0})).value();
  const Reply reply = world_.Run(tick).value();

  EXPECT_EQ(reply[pairs][0].status.code(), Code::kResourceExhausted);
  EXPECT_THAT(reply[pairs][0].status.message(), HasSubstr(kSanitized ? "10000" : "10000000"));
  EXPECT_EQ(reply[past][0].status.code(), Code::kOutOfRange);
  EXPECT_THAT(reply[past][0].status.message(), AllOf(HasSubstr("10"), HasSubstr("12.5")));
  EXPECT_THAT(reply[van][0].status.message(), HasSubstr("van"));
  EXPECT_THAT(Observe(reply[ray][0], false).fractions, ElementsAre(::testing::DoubleEq(0.125)));
}

}  // namespace
}  // namespace ambit::test
