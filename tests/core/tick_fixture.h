#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/tick/tick.h"

namespace ambit::test {

// For tests that write the core's ticks by hand. The world is 2D and at version 1, with the ids 0
// to 9, each at (id, 0).
class TickFixture : public ::testing::Test {
 protected:
  using Ids = std::vector<core::EntityId>;

  TickFixture() {
    SetLimits({});
    core::Tick tick;
    for (core::EntityId id = 0; id < 10; ++id) Add(tick, id, static_cast<double>(id));
    EXPECT_EQ(Run(tick), absl::OkStatus());
  }

  static void Add(core::Tick& tick, core::EntityId id, double x) {
    core::Upserts& upserts = tick.writes.upserts;
    upserts.ids.push_back(id);
    upserts.positions.insert(upserts.positions.end(), {x, 0});
  }

  // A question for each radius, about the origin, ordered by id.
  static core::Query Within(const std::vector<double>& radii) {
    return {.region = {core::Sphere{{0, 0}, radii}},
            .questions = radii.size(),
            .order = core::Order::kId};
  }

  void SetLimits(const core::Limits& limits) {
    runner_.emplace(pool_, core::TickOptions{.limits = limits});
  }

  absl::Status Run(const core::Tick& tick) { return runner_->Run(world_, tick, result_); }

  // From the last tick's result.
  Ids IdsOf(size_t query, size_t question = 0) const {
    const auto ids = result_.answers.at(query)[question].ids;
    return {ids.begin(), ids.end()};
  }

  // Everything that the world holds, for comparing.
  std::vector<double> State() {
    core::TickRunner unlimited(pool_);
    core::TickResult result;
    const core::Query all = {.order = core::Order::kId,
                             .fields = {true, true, true, false, true, true, true}};
    EXPECT_EQ(unlimited.Run(world_, {.queries = {all}}, result), absl::OkStatus());
    const core::Answer answer = result.answers.at(0)[0];
    std::vector<double> state = {static_cast<double>(result.version)};
    const auto append = [&state](auto column) {
      state.insert(state.end(), column.begin(), column.end());
    };
    append(answer.ids);
    append(answer.positions);
    append(answer.radii);
    append(answer.tags);
    append(answer.velocities);
    append(answer.orientations);
    for (const std::string& body : answer.bodies) append(body + ";");
    for (const core::BodyDefinition& body : world_.Bodies()) {
      append(body.name);
      append(body.centers);
      append(body.radii);
    }
    return state;
  }

  core::ThreadPool pool_{4};
  core::World world_{{.dimensions = 2}};
  std::optional<core::TickRunner> runner_;
  core::TickResult result_;
};

}  // namespace ambit::test
