#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "client/cli/command.h"
#include "client/cli/csv/space_files.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/flags/world_flags.h"
#include "client/cli/row_questions.h"
#include "client/cli/status.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

constexpr const char* kGroundFooter =
    R"(The ground is the highest surface that faces up, at or below the point. A point
with none gets an empty line. z is up, unless --axes or --ground-axes says otherwise.

Examples:
  ambit ground --level dungeon.obj --ground-axes x,z --step 0.5 feet.csv
  printf 'x,y,z\n40,60,500\n' | ambit ground --terrain map.png --cell 4 --height-scale 0.01 -)";

class GroundCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "ground",
                .summary = "Print the height of the ground below each point of a file",
                .flags = {{.name = "POINTS.csv",
                           .value = &path_,
                           .help = "The columns x,y,z",
                           .required = true},
                          {.name = "--step",
                           .value = RealInto(step_, core::Sign::kNonNegative),
                           .value_name = "S",
                           .help = "A surface this far above a point counts too"},
                          ObstacleMaskFlag(mask_)},
                .footer = kGroundFooter};
    world_.AddTo(usage);
    moment_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    AMBIT_RETURN_IF_ERROR(moment_.Check());
    AMBIT_ASSIGN_OR_RETURN(const PointRows points, world_.files().Read(path_, ParseSpacePointFile));
    AMBIT_ASSIGN_OR_RETURN(OpenWorld open, world_.Open());
    if (open.world.dimensions() != 3) {
      return absl::InvalidArgumentError("only a world of 3 dimensions has a ground with a height");
    }
    const auto ask = [&](size_t first, size_t count) {
      Ground ground(Each(points.Slice(first, count)));
      if (step_) ground.Step(*step_);
      if (mask_) ground.Obstacles(*mask_);
      return moment_.Apply(Query(ground));
    };
    return PrintLineForEachRow(open, path_, points, ask,
                               [](const Answer& answer, std::string& out) {
                                 // Adding 0 turns -0 into 0.
                                 if (answer.count > 0)
                                   core::AppendReal(answer.ground_heights[0] + 0.0, out);
                               });
  }

 private:
  std::string path_;
  std::optional<double> step_;
  std::optional<uint64_t> mask_;
  WorldFlags world_;
  MomentFlags moment_;
};

}  // namespace

std::unique_ptr<Command> NewGroundCommand() { return std::make_unique<GroundCommand>(); }

}  // namespace ambit::cli
