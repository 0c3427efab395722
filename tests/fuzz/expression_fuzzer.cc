// Any text is refused with a column, or is a region on which both kernels agree and which parts a
// world in two with its negation.
#include "core/expression/expression.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "core/tick/tick.h"
#include "tests/fuzz/require.h"

namespace ambit::fuzz {
namespace {

constexpr size_t kEntities = 80;

// Whole coordinates, so that small numbers in an expression make tangents.
class Lattice {
 public:
  explicit Lattice(int dimensions) : world_({.dimensions = dimensions}) {
    std::mt19937 random(1);
    core::Tick tick;
    core::Upserts& rows = tick.writes.upserts;
    for (size_t id = 0; id < kEntities; ++id) {
      rows.ids.push_back(id);
      for (int axis = 0; axis < dimensions; ++axis) rows.positions.push_back(random() % 19 - 9.0);
      rows.radii.push_back(random() % 3);
      rows.tags.push_back(random() % 8);
      rows.extras.groups.push_back(random() % 3);
      rows.extras.phases.push_back(id % 3);  // The anchor, 0, shares a phase with everyone.
      rows.extras.sights.push_back(random() % 4);
    }
    RequireOk(squared_.Run(world_, tick, result_));
  }

  void Try(std::string_view text) {
    const auto region = core::ParseExpression(text, world_.settings().space());
    if (!region.ok()) {
      return Require(absl::StartsWith(region.status().message(), "column "),
                     "an error has a column");
    }
    core::Tick tick;
    tick.queries.push_back(
        {.region = *region, .anchors = {0}, .include_anchor = true, .order = core::Order::kId});
    RequireOk(sorted_.Run(world_, tick, result_));
    const std::vector<core::EntityId> selected = Ids();
    RequireOk(squared_.Run(world_, tick, result_));
    Require(Ids() == selected, "the kernels agree");

    tick.queries[0].region = {core::Not{{*region}}};
    // The negation may be one level or one part too many.
    if (!squared_.Run(world_, tick, result_).ok() || !Answered()) return;
    std::vector<core::EntityId> both = Ids();
    both.insert(both.end(), selected.begin(), selected.end());
    std::ranges::sort(both);
    Require(both.size() == kEntities && std::ranges::adjacent_find(both) == both.end(),
            "each entity is in the region or in its negation");
  }

 private:
  bool Answered() const {
    const core::Answers& answers = result_.answers[0];
    return answers.status().ok() && answers[0].outcome == core::Outcome::kAnswered;
  }

  std::vector<core::EntityId> Ids() const {
    if (!Answered()) return {};
    const auto ids = result_.answers[0][0].ids;
    return {ids.begin(), ids.end()};
  }

  core::World world_;
  core::ThreadPool pool_{1};
  core::TickRunner squared_{pool_, {.kernel = core::Kernel::kSquared}};
  core::TickRunner sorted_{pool_, {.kernel = core::Kernel::kSorted}};
  core::TickResult result_;
};

}  // namespace
}  // namespace ambit::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static ambit::fuzz::Lattice plane(2);
  static ambit::fuzz::Lattice space(3);
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  plane.Try(text);
  space.Try(text);
  return 0;
}
