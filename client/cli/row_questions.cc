#include "client/cli/row_questions.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cli/files.h"
#include "client/cli/status.h"

namespace ambit::cli {

absl::Status PrintLineForEachRow(OpenWorld& open, const std::string& path, const PointRows& rows,
                                 const std::function<Query(size_t first, size_t count)>& ask,
                                 const std::function<void(const Answer&, std::string&)>& append) {
  constexpr size_t kFileRowsPerTick = 16'384;
  if (static_cast<int>(rows.dimensions) != open.world.dimensions()) {
    return core::FieldError(InputName(path), absl::StrCat("its points have ", rows.dimensions,
                                                          " coordinates, but the world's have ",
                                                          open.world.dimensions()));
  }
  for (size_t first = 0; first < rows.size(); first += kFileRowsPerTick) {
    const size_t count = std::min(kFileRowsPerTick, rows.size() - first);
    AMBIT_ASSIGN_OR_RETURN(const Answered answered, open.Ask({ask(first, count)}));
    std::string out;
    for (const Answer& answer : answered.answers) {
      append(answer, out);
      out += '\n';
    }
    AMBIT_RETURN_IF_ERROR(Print(out));
  }
  return absl::OkStatus();
}

}  // namespace ambit::cli
