#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/flags/flag_values.h"
#include "client/cli/question_command.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

constexpr const char* kNearestFooter =
    R"(Distance is to an entity's surface, and 0 inside it. Ties go by id. --where filters
before the nearest are chosen.

Examples:
  ambit nearest --entities map.csv -k 5 --at -20,40,0
  ambit nearest --server 127.0.0.1:7420 -k 1 --at 0,0,0 --within 30 --where 'any_tag(2)')";

class NearestCommand : public QuestionCommand {
  Usage DescribeQuestion() override {
    return {.name = "nearest",
            .summary = "Print id,distance for the entities nearest to a point",
            .flags = {{.name = "-k",
                       .value = UnsignedInto(count_, UINT32_MAX),
                       .value_name = "K",
                       .help = "How many, at most",
                       .required = true},
                      {.name = "--at",
                       .value = PointInto(point_),
                       .value_name = "X,Y,Z",
                       .help = "The point",
                       .required = true},
                      {.name = "--within",
                       .value = RealInto(range_, core::Sign::kNonNegative),
                       .value_name = "R",
                       .help = "Only those at most this far away"}},
            .footer = kNearestFooter};
  }

  absl::StatusOr<Query> MakeQuery(int dimensions) const override {
    AMBIT_RETURN_IF_ERROR(CheckPoint("--at", point_, dimensions));
    Query query = Nearest(count_.value_or(0)).From(point_).WithDistances();
    if (range_) query.Within(*range_);
    return query;
  }

  void AppendCells(const Answer& answer, size_t row, std::string& out) const override {
    core::AppendReal(answer.distances[row], out += ',');
  }

  std::optional<uint64_t> count_;
  std::vector<double> point_;
  std::optional<double> range_;
};

}  // namespace

std::unique_ptr<Command> NewNearestCommand() { return std::make_unique<NearestCommand>(); }

}  // namespace ambit::cli
