// Reads the parameters of the view's data routes, which docs/live-view.md lists. An error starts
// with the parameter's name.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/picture/survey.h"
#include "core/world/settings.h"

namespace ambit::server {

// A request's query parameters, decoded.
using ViewParameters = std::map<std::string, std::string, std::less<>>;

// The value of the named parameter, which is empty if it is not given.
std::string_view ParameterText(const ViewParameters& parameters, std::string_view name);

absl::Status ReadWindow(const ViewParameters& parameters, core::Extent& window);

absl::StatusOr<core::Axes> ReadAxes(const ViewParameters& parameters,
                                    const core::WorldSettings& world);

// All but the selection.
absl::StatusOr<core::SurveyRequest> ReadSurveyRequest(const ViewParameters& parameters,
                                                      const core::WorldSettings& world);

}  // namespace ambit::server
