#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/harness/subject.h"
#include "tests/oracle/oracle.h"

namespace ambit::test {

// Whether two quaternions turn things alike, but for rounding.
bool SameTurn(const oracle::Point& a, const oracle::Point& b);

// The sum of one subject's reports under one standing key.
struct Ledger {
  uint64_t reports = 0;
  std::set<oracle::RowKey> pairs;
};

// The right answer to one question, worked out once and held against any number of observed ones.
class Verdict {
 public:
  // The question and the options must outlive the verdict, unchanged.
  Verdict(oracle::Stage stage, const oracle::Question& question, const oracle::Options& options);

  // What is wrong with `observed`; empty if nothing is. `stretch` bounds a conservative answer.
  std::string Fault(const Observed& observed, double stretch);

  // The same for a report of a standing question, which it adds to `ledger`.
  std::string ReportFault(const Observed& observed, Ledger& ledger);

  size_t RowsThatAre(oracle::Truth truth) const;

 private:
  using Rows = std::vector<oracle::Row>;
  using Keys = std::vector<oracle::RowKey>;

  std::string FailureFault(Observed observed) const;
  std::string LayoutFault(const Observed& observed) const;
  std::string MembersFault(const Keys& keys, const std::vector<double>& values,
                           const Rows& rows) const;
  std::string RowsFault(const Observed& observed, const Rows& rows) const;
  std::string FieldsFault(const Observed& observed, size_t row) const;
  bool Precedes(const oracle::Row& a, const oracle::Row& b) const;
  const Rows& Stretched(double stretch);
  std::string Describe(const oracle::RowKey& key) const;

  const oracle::Stage stage_;
  const oracle::Question& question_;
  const oracle::Options& options_;
  const std::optional<Rows> rows_;
  std::map<double, Rows> stretched_;  // With what a conservative answer may add.
};

}  // namespace ambit::test
