// Runs the real `ambit` binary.
#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/process.h"

namespace ambit::test {

using Arguments = std::vector<std::string>;

inline Arguments Join(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline ProcessResult Ambit(const Arguments& arguments, const ProcessOptions& options = {}) {
  return RunProcess(Join({AMBIT_BINARY}, arguments), options);
}

// `ambit serve`, once it is listening.
class ServeProcess : public Process {
 public:
  explicit ServeProcess(const Arguments& flags, const ProcessOptions& options = {})
      : Process(Join({AMBIT_BINARY, "serve"}, flags), options) {
    EXPECT_TRUE(WaitForOutput(kListening)) << err();
  }

  std::string address() const {
    const std::string log = err();
    const size_t start = log.find(kListening) + kListening.size();
    return log.substr(start, log.find(' ', start) - start);
  }

 private:
  static constexpr std::string_view kListening = "listening on ";
};

using Rows = std::vector<std::vector<double>>;

// Lines of numbers between commas.
inline Rows ParseRows(const std::string& text) {
  Rows rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(std::stod(cell));
  }
  return rows;
}

inline void PrintTo(const ProcessResult& result, std::ostream* out) {
  *out << "exit " << result.exit_code << "\nout: " << result.out.substr(0, 2000)
       << "\nerr: " << result.err;
}

// It succeeded, with `out` on standard output and nothing on standard error.
inline testing::Matcher<ProcessResult> Prints(const testing::Matcher<std::string>& out) {
  return testing::FieldsAre(0, out, "");
}

// It failed without crashing, with nothing on standard output and `cause` on standard error.
inline testing::Matcher<ProcessResult> FailsWith(const std::string& cause) {
  return testing::FieldsAre(testing::AnyOf(1, 2), "", testing::HasSubstr(cause));
}

}  // namespace ambit::test
