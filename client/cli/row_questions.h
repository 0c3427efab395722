// Asking a question for each row of a file.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "ambit/client.h"
#include "client/cli/csv/space_files.h"
#include "client/cli/open_world.h"

namespace ambit::cli {

// Prints a line for each of the `rows` of the file at `path`, which must have the world's
// dimensions. `ask` makes one query for a run of rows, and `append` writes one answer.
absl::Status PrintLineForEachRow(OpenWorld& open, const std::string& path, const PointRows& rows,
                                 const std::function<Query(size_t first, size_t count)>& ask,
                                 const std::function<void(const Answer&, std::string&)>& append);

}  // namespace ambit::cli
