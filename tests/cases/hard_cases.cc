#include "tests/cases/hard_cases.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace ambit::test {
namespace {

// The band excuses nothing here.
bool IsAsStated(const HardCase::Step& step, Observed observed) {
  if (!IsRanked(step.question, step.options)) std::ranges::sort(observed.ids);
  const auto same = [&](auto column) {
    const auto close = [](double a, double b) { return std::abs(a - b) <= oracle::kRelativeError; };
    return (step.details.*column).empty() ||
           std::ranges::equal(observed.*column, step.details.*column, close);
  };
  return observed.ids == step.answer && observed.out_of_range == step.details.out_of_range &&
         same(&Observed::fractions) && same(&Observed::times) && same(&Observed::other_ids) &&
         same(&Observed::first_spheres) && same(&Observed::second_spheres) &&
         same(&Observed::contact_points) && same(&Observed::normals) && same(&Observed::depths);
}

}  // namespace

::testing::AssertionResult HardCase::RunOn(Subjects subjects) const {
  Trial trial(std::move(subjects), settings);
  size_t index = 0;
  for (const Step& step : steps()) {
    ::testing::AssertionResult result = trial.Run(step.writes, {{{step.question}, step.options}});
    if (!result) return result << "\n  in step " << index;
    for (const ObservedTick& tick : trial.observed()) {
      if (IsAsStated(step, tick.answers[0][0])) continue;
      return ::testing::AssertionFailure()
             << "step " << index
             << " is not answered as stated: " << ::testing::PrintToString(tick.answers[0][0].ids);
    }
    ++index;
  }
  return trial.Audit();
}

}  // namespace ambit::test
