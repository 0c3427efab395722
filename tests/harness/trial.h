#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/subject.h"
#include "tests/harness/verdict.h"
#include "tests/oracle/oracle.h"

namespace ambit::test {

using Subjects = std::vector<std::unique_ptr<Subject>>;

// Gives subjects that each have a new, empty world with these settings.
using SubjectMaker = std::function<Subjects(const oracle::Settings&)>;

// How searching some questions were.
struct Tally {
  size_t questions = 0;
  size_t with_rows = 0;   // Had a row that must be given.
  size_t with_doubt = 0;  // Had a row within the band, where either answer passes.
};

// Runs the same ticks on the oracle and on subjects, and compares everything that they return.
class Trial {
 public:
  // Each subject starts with a new, empty world, whose history and ground axes are as given.
  explicit Trial(Subjects subjects, const oracle::Settings& settings = {});
  explicit Trial(std::unique_ptr<Subject> subject);

  // The state that the subjects should be in.
  const oracle::World& world() const { return timeline_.world(); }

  ::testing::AssertionResult Run(const oracle::Writes& writes,
                                 const std::vector<oracle::Query>& queries = {});

  // Compares every field of every entity.
  ::testing::AssertionResult Audit();

  // What each subject returned for the last tick.
  const std::vector<ObservedTick>& observed() const { return observed_; }

  // By kind of question.
  const std::map<std::string, Tally>& tallies() const { return tallies_; }

 private:
  ::testing::AssertionResult Failure(size_t subject) const;
  ::testing::AssertionResult Judge(const oracle::Query& query, size_t index);

  Subjects subjects_;
  oracle::Timeline timeline_;
  std::vector<ObservedTick> observed_;
  std::map<std::pair<size_t, uint64_t>, Ledger> ledgers_;  // By subject and standing key.
  std::map<std::string, Tally> tallies_;
};

// A query of one question.
oracle::Query Asking(oracle::Region region, const oracle::Options& options = {});

}  // namespace ambit::test
