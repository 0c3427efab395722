#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "client/cli/open_world.h"
#include "core/base/dimensions.h"
#include "core/schema/region.h"

namespace ambit::cli {

// core::ParseExpression(), with an error that goes on to show the text and a caret at the mistake.
absl::StatusOr<core::Region> ParseTypedExpression(std::string_view text, const core::Space& space,
                                                  bool has_anchor = true);

// An unknown track has no vehicles, so a slip in its name would otherwise pass for an empty answer.
absl::Status NoteUnknownTracks(const OpenWorld& open, const core::Region& region);

}  // namespace ambit::cli
