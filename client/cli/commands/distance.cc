#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/cli/command.h"
#include "client/cli/csv/csv_splitter.h"
#include "client/cli/files.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"
#include "core/distance/sorted_distance.h"

namespace ambit::cli {
namespace {

constexpr const char* kDistanceFooter =
    R"(Each line of standard input is a vector of 1 to 16 comma-separated 32-bit integers.
The bound is never above the vector's true length.

Examples:
  echo 3000,4000,0 | ambit distance
  ambit distance --fine < vectors.txt)";

absl::StatusOr<std::vector<int32_t>> ParseVector(std::string_view line) {
  CsvSplitter row(line, ',', 1);
  AMBIT_RETURN_IF_ERROR(row.Next());
  if (row.cells().size() > sorted::kMaxDimensions) {
    return absl::InvalidArgumentError(absl::StrCat(
        "has ", row.cells().size(), " values, but the most is ", sorted::kMaxDimensions));
  }
  std::vector<int32_t> vector;
  for (const std::string_view cell : row.cells()) {
    if (!absl::SimpleAtoi({cell.data(), cell.size()}, &vector.emplace_back())) {
      return absl::InvalidArgumentError(core::Quoted(cell) + " is not a 32-bit integer");
    }
  }
  return vector;
}

class DistanceCommand : public Command {
 public:
  Usage Describe() override {
    return {.name = "distance",
            .summary = "Print the sorted kernel's lower bound on the length of integer vectors",
            .flags = {{.name = "--fine",
                       .value = &fine_,
                       .help = "Take the largest of several sums, which is tighter"}},
            .footer = kDistanceFooter};
  }

  absl::Status Run() override {
    const auto precision = fine_ ? sorted::Precision::kFine : sorted::Precision::kCoarse;
    std::string bounds;
    AMBIT_RETURN_IF_ERROR(ForEachLine(kStandardInput, [&](std::string_view line) {
      const absl::StatusOr<std::vector<int32_t>> vector = ParseVector(line);
      if (vector.ok()) absl::StrAppend(&bounds, sorted::LowerBound(*vector, precision), "\n");
      return vector.status();
    }));
    return Print(bounds);
  }

 private:
  bool fine_ = false;
};

}  // namespace

std::unique_ptr<Command> NewDistanceCommand() { return std::make_unique<DistanceCommand>(); }

}  // namespace ambit::cli
