#include "client/cli/load_flags.h"

#include <utility>
#include <vector>

#include "client/cli/files.h"
#include "client/cli/flag_values.h"
#include "core/base/checks.h"

namespace ambit::cli {

void LoadFlags::AddTo(Usage& usage, std::string bodies_help) {
  usage.flags.push_back({.name = "--bodies",
                         .value = &bodies_path,
                         .value_name = "FILE.csv",
                         .help = std::move(bodies_help),
                         .given = &bodies_given});
  usage.flags.push_back({.name = "--ground-axes",
                         .value = AxesInto(options.ground_axes),
                         .value_name = "A,B",
                         .help = "The ground of a world made from a file: x,z if y is up"});
}

absl::StatusOr<LoadOptions> LoadFlags::Read(int dimensions) const {
  if (!bodies_given) return options;
  absl::StatusOr<std::vector<core::BodyDefinition>> bodies = ReadBodyFile(bodies_path, dimensions);
  AMBIT_RETURN_IF_ERROR(bodies.status());
  LoadOptions result = options;
  result.bodies = *std::move(bodies);
  return result;
}

}  // namespace ambit::cli
