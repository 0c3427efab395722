#include "client/cli/flags/moment_flags.h"

#include "client/cli/flags/flag_values.h"

namespace ambit::cli {

void MomentFlags::AddTo(Usage& usage) {
  usage.flags.push_back({.name = "--at-version",
                         .value = UnsignedInto(version_),
                         .value_name = "N",
                         .help = "Rewind a world that keeps history to this version"});
  usage.flags.push_back({.name = "--at-frame",
                         .value = UnsignedInto(frame_),
                         .value_name = "N",
                         .help = "Rewind to the last tick that gave this frame number"});
  usage.flags.push_back({.name = "--at-time",
                         .value = RealInto(time_, core::Sign::kAny),
                         .value_name = "T",
                         .help = "Rewind to this game time, which may lie between two ticks"});
  usage.flags.push_back({.name = "--ahead",
                         .value = RealInto(ahead_, core::Sign::kNonNegative),
                         .value_name = "SECONDS",
                         .help = "Ask as if every entity had moved on at its velocity"});
}

absl::Status MomentFlags::Check() const {
  if (version_.has_value() + frame_.has_value() + time_.has_value() <= 1) return absl::OkStatus();
  return absl::InvalidArgumentError("give only one of --at-version, --at-frame and --at-time");
}

Query MomentFlags::Apply(Query query) const {
  if (version_) query.AtVersion(*version_);
  if (frame_) query.AtFrame(*frame_);
  if (time_) query.AtTime(*time_);
  if (ahead_) query.Ahead(*ahead_);
  return query;
}

}  // namespace ambit::cli
