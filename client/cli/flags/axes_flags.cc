#include "client/cli/flags/axes_flags.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/flags/flag_values.h"
#include "core/base/checks.h"
#include "core/world/settings.h"

namespace ambit::cli {

core::Space SpaceOfSettings(const WorldSettings& settings) {
  // The SDK's Axes and the core's Convention both have the values of the protocol.
  return {settings.dimensions, settings.ground_axes, static_cast<core::Convention>(settings.axes)};
}

void AxesFlags::AddTo(Usage& usage) {
  const auto& names = core::kConventionNames;
  const ValueParser set_axes = [this](const std::string& name) {
    const auto& all = core::kConventionNames;
    axes_ = static_cast<Axes>(std::find(all.begin(), all.end(), name) - all.begin());
    return absl::OkStatus();
  };
  usage.flags.push_back({.name = "--axes",
                         .value = set_axes,
                         .value_name = "ENGINE",
                         .help = "Whose axes the files have: the ground, up, forward and right",
                         .choices = std::vector<std::string>(names.begin() + 1, names.end())});
  usage.flags.push_back({.name = "--ground-axes",
                         .value = AxesInto(ground_),
                         .value_name = "A,B",
                         .help = "Instead of --axes, the ground alone: x,z if y is up"});
}

const char* AxesFlags::given() const {
  if (axes_) return "--axes";
  return ground_ ? "--ground-axes" : nullptr;
}

absl::StatusOr<WorldSettings> AxesFlags::Apply(WorldSettings settings) const {
  settings.axes = axes_.value_or(settings.axes);
  const core::Convention convention = SpaceOfSettings(settings).convention;
  const bool named = settings.axes != Axes::kUnspecified;
  if (named) settings.ground_axes = core::GroundAxesOf(convention, settings.dimensions);
  if (named && ground_ && *ground_ != settings.ground_axes) {
    return core::FieldError(
        "--ground-axes",
        absl::StrCat("the ground of ", core::NameOf(convention), " is ",
                     settings.ground_axes[1] == 2 ? "x,z" : "x,y", ", so leave this flag out"));
  }
  settings.ground_axes = ground_.value_or(settings.ground_axes);
  return settings;
}

std::optional<std::array<int, 2>> AxesFlags::GroundOfFiles(const WorldSettings& settings) const {
  if (settings.axes != Axes::kUnspecified) {
    return core::GroundAxesOf(SpaceOfSettings(settings).convention, 3);
  }
  if (ground_ || settings.ground_axes != WorldSettings().ground_axes) return settings.ground_axes;
  return std::nullopt;
}

}  // namespace ambit::cli
