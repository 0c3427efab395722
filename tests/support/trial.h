#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "tests/support/oracle.h"
#include "tests/support/subject.h"

namespace ambit::test {

using Subjects = std::vector<std::unique_ptr<Subject>>;

// Runs the same ticks on the oracle and on subjects, and compares everything that they return.
class Trial {
 public:
  // Each subject starts with a new, empty world.
  explicit Trial(Subjects subjects);
  explicit Trial(std::unique_ptr<Subject> subject);

  // The state that the subjects should be in.
  const oracle::World& world() const { return world_; }

  ::testing::AssertionResult Run(const oracle::Writes& writes,
                                 const std::vector<oracle::Query>& queries = {});

  // Compares every field of every entity.
  ::testing::AssertionResult Audit();

 private:
  Subjects subjects_;
  oracle::World world_;
  uint64_t version_ = 0;
};

// A query of one question.
oracle::Query Asking(oracle::Region region, const oracle::Options& options = {});

}  // namespace ambit::test
