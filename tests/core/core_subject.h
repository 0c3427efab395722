// The core, as a subject of trials.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/tick/tick.h"
#include "tests/harness/columns.h"
#include "tests/harness/subject.h"
#include "tests/harness/trial.h"

namespace ambit::test {

core::Match ToCore(oracle::Match match);
core::Placement ToCore(oracle::Placement placement);
core::IdLists ToCore(const std::vector<std::vector<oracle::Id>>& lists);
core::Region ToCore(const Parts& parts);
core::Writes ToCore(const oracle::Writes& writes);
core::Fields FieldsOf(const oracle::Options& options);
core::Query ToCore(const oracle::Query& query);

struct CoreSetup {
  core::Kernel kernel = core::Kernel::kSquared;
  int threads = 1;
  // A Highway target, forced on the whole process during each tick; 0 leaves the choice alone.
  int64_t target = 0;

  std::string Name() const;
};

// Forces a target, as in CoreSetup, for as long as it lives.
class ForcedTarget {
 public:
  explicit ForcedTarget(int64_t target);
  ~ForcedTarget();

  bool Obeyed() const;

 private:
  const int64_t target_;
};

class CoreSubject : public Subject {
 public:
  // Subjects that are given one pool share it.
  CoreSubject(std::shared_ptr<core::World> world, const CoreSetup& setup,
              std::shared_ptr<core::ThreadPool> pool = nullptr);

  ObservedTick Run(const oracle::Writes& writes,
                   const std::vector<oracle::Query>& queries) override;
  std::string Name() const override;
  double Stretch() const override;

 private:
  const std::shared_ptr<core::World> world_;
  const CoreSetup setup_;
  const std::shared_ptr<core::ThreadPool> pool_;
  core::TickRunner runner_;
  core::TickResult result_;  // Reused, as a server would, so that anything stale in it shows.
  size_t ticks_ = 0;
};

std::shared_ptr<core::World> NewWorld(int dimensions);

// Every SIMD target that this machine runs, with each kernel, on 1 and 4 threads.
std::vector<CoreSetup> EverySetup();

// Fewer, for large worlds: still every target, kernel and thread count, but not in every pairing.
std::vector<CoreSetup> SomeSetups();

// A new world for each setup.
Subjects NewSubjects(const oracle::Settings& settings, const std::vector<CoreSetup>& setups);
Subjects NewSubjects(int dimensions, const std::vector<CoreSetup>& setups);

}  // namespace ambit::test
