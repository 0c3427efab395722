#include "core/world/settings.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {

absl::Status CheckSettings(const WorldSettings& settings) {
  if (settings.dimensions < 1 || settings.dimensions > kMaxDimensions) {
    return FieldError("dimensions", absl::StrCat("must be from 1 to ", kMaxDimensions));
  }
  if (settings.history > kMaxHistory) {
    return FieldError("history", absl::StrCat("must be at most ", kMaxHistory));
  }
  const auto [first, second] = settings.ground_axes;
  const std::array<int, 2> usual = GroundAxesOf(settings.convention, settings.dimensions);
  if (settings.convention != Convention::kUnnamed) {
    const char* name = NameOf(settings.convention);
    if (settings.dimensions != 2 && settings.dimensions != 3) {
      return FieldError("axes",
                        absl::StrCat(name, " needs 2 or 3 dimensions, not ", settings.dimensions));
    }
    if (settings.ground_axes != usual) {
      return FieldError("ground_axes", absl::StrCat("are ", first, " and ", second, ", but ", name,
                                                    " has ", usual[0], " and ", usual[1]));
    }
  }
  if (settings.ground_axes != usual && (first == second || std::min(first, second) < 0 ||
                                        std::max(first, second) >= settings.dimensions)) {
    return FieldError("ground_axes",
                      absl::StrCat("must be two different axes below ", settings.dimensions));
  }
  return absl::OkStatus();
}

}  // namespace ambit::core
