#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/question_command.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

constexpr const char* kCastFooter =
    R"(A fraction is how much of the way the cast has gone when it first touches the entity:
0 if it does at the start. The first hit comes first, and ties go by id.

Examples:
  ambit cast --entities map.csv --from -5,0,1 --to 200,80,1
  ambit cast --entities map.csv --from 0,0,1 --to 9,9,1 --radius 0.5 --first --ignore 7)";

class CastCommand : public QuestionCommand {
  Usage DescribeQuestion() override {
    return {.name = "cast",
            .summary = "Print id,fraction for what a ray or a moving sphere hits",
            .flags = {{.name = "--from",
                       .value = PointInto(from_),
                       .value_name = "X,Y,Z",
                       .help = "Where it starts",
                       .required = true},
                      {.name = "--to",
                       .value = PointInto(to_),
                       .value_name = "X,Y,Z",
                       .help = "Where it ends",
                       .required = true},
                      {.name = "--radius",
                       .value = RealInto(radius_, core::Sign::kNonNegative),
                       .value_name = "R",
                       .help = "Move a sphere of this radius, instead of a point"},
                      {.name = "--first", .value = &first_, .help = "Print the first hit alone"},
                      {.name = "--ignore",
                       .value = UnsignedInto(ignored_),
                       .value_name = "ID",
                       .help = "Leave out this entity, such as the shooter; it must exist"}},
            .footer = kCastFooter};
  }

  absl::StatusOr<Query> MakeQuery(int dimensions) const override {
    AMBIT_RETURN_IF_ERROR(CheckPoint("--from", from_, dimensions));
    AMBIT_RETURN_IF_ERROR(CheckPoint("--to", to_, dimensions));
    Cast cast(from_, to_);
    if (radius_) cast.Radius(*radius_);
    if (first_) cast.FirstHit();
    if (ignored_) cast.For(*ignored_);
    return Query(cast);
  }

  void AppendCells(const Answer& answer, size_t row, std::string& out) const override {
    core::AppendReal(answer.fractions[row], out += ',');
  }

  absl::Status Explain(const absl::Status& status) const override {
    if (!ignored_ || !absl::StartsWith(status.message(), "anchors:")) return status;
    return absl::NotFoundError(absl::StrCat("--ignore: there is no entity ", *ignored_));
  }

  std::vector<double> from_;
  std::vector<double> to_;
  std::optional<double> radius_;
  bool first_ = false;
  std::optional<uint64_t> ignored_;
};

}  // namespace

std::unique_ptr<Command> NewCastCommand() { return std::make_unique<CastCommand>(); }

}  // namespace ambit::cli
