#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/oracle.h"
#include "tests/support/subject.h"

namespace ambit::test {

// The right answer to one question, worked out once and held against any number of observed ones.
class Verdict {
 public:
  // The arguments must outlive the verdict, unchanged.
  Verdict(const oracle::World& world, const oracle::Question& question,
          const oracle::Options& options);

  // What is wrong with `observed`; empty if nothing is. `stretch` bounds a conservative answer.
  std::string Fault(const Observed& observed, double stretch);

 private:
  using Ids = std::vector<oracle::Id>;

  std::string MembersFault(const Observed& observed, double stretch);
  std::string ColumnsFault(const Observed& observed) const;
  const Ids& Allowed(double stretch);
  std::string Describe(oracle::Id id) const;

  const oracle::World& world_;
  const oracle::Question& question_;
  const oracle::Options& options_;
  const std::optional<Ids> exact_;
  std::map<double, Ids> allowed_;  // By stretch; ascending, and before any limit.
};

}  // namespace ambit::test
