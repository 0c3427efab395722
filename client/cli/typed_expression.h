#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "core/region/region.h"

namespace ambit::cli {

// core::ParseExpression(), with an error that goes on to show the text and a caret at the mistake.
absl::StatusOr<core::Region> ParseTypedExpression(std::string_view text, int dimensions);

}  // namespace ambit::cli
