#pragma once

#include <optional>

#include "absl/status/status.h"
#include "core/base/limits.h"
#include "core/world/snapshot.h"
#include "core/world/writes.h"

namespace ambit::core {

// The checks on well-formed writes that depend on the world: every body and track named exists,
// each track can be built, none that is removed stays in use, and the entities stay within
// `limits`. An error starts with the field.
//
// If the writes define tracks, `tracks` is given the world's with those built, for
// Snapshot::Apply().
absl::Status CheckAdmission(const Snapshot& world, const Writes& writes, const Limits& limits,
                            std::optional<TrackSet>& tracks);

}  // namespace ambit::core
