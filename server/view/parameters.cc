#include "server/view/parameters.h"

#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/base/checks.h"
#include "core/base/numbers.h"

namespace ambit::server {
namespace {

// Keeps the grid's scale finite.
constexpr double kLeastWindowSide = 1e-12;

std::vector<std::string> ListIn(const ViewParameters& parameters, std::string_view name) {
  const std::string text(ParameterText(parameters, name));
  if (text.empty()) return {};
  return absl::StrSplit(text, ',');
}

// `parse` turns text into a StatusOr<T>.
template <typename T, size_t Count, typename Parse>
absl::Status ReadValues(const ViewParameters& parameters, const char* name, Parse parse,
                        std::array<T, Count>& values) {
  const std::vector<std::string> texts = ListIn(parameters, name);
  if (texts.size() != Count) {
    return core::FieldError(name, absl::StrCat("needs ", Count, Count == 1 ? " value" : " values",
                                               ", but has ", texts.size()));
  }
  for (size_t i = 0; i < Count; ++i) {
    const auto value = parse(texts[i]);
    if (!value.ok()) return core::Prefixed(absl::StrCat(name, ": "), value.status());
    values[i] = static_cast<T>(*value);
  }
  return absl::OkStatus();
}

absl::StatusOr<double> AnyReal(std::string_view text) {
  return core::ParseReal(text, core::Sign::kAny);
}

auto IntegerIn(int64_t least, int64_t most) {
  return [=](std::string_view text) { return core::ParseInteger(text, least, most); };
}

absl::Status ReadLayers(const ViewParameters& parameters, core::Layers& layers) {
  for (const std::string& name : ListIn(parameters, "layers")) {
    if (name == "entities") {
      layers.entities = true;
    } else if (name == "cells") {
      layers.cells = true;
    } else if (name == "watches") {
      layers.watches = true;
    } else if (name == "tracks") {
      layers.tracks = true;
    } else if (name == "level") {
      layers.level = true;
    } else {
      return core::FieldError("layers",
                              absl::StrCat(core::QuotedName(name),
                                           " is not entities, cells, watches, tracks or level"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string_view ParameterText(const ViewParameters& parameters, std::string_view name) {
  const auto found = parameters.find(name);
  return found == parameters.end() ? std::string_view() : found->second;
}

absl::Status ReadWindow(const ViewParameters& parameters, core::Extent& window) {
  std::array<double, 4> ends{};
  AMBIT_RETURN_IF_ERROR(ReadValues(parameters, "window", AnyReal, ends));
  window = {{ends[0], ends[1]}, {ends[2], ends[3]}};
  if (window.width() >= kLeastWindowSide && window.height() >= kLeastWindowSide) {
    return absl::OkStatus();
  }
  return core::FieldError("window", "must be LEFT,BOTTOM,RIGHT,TOP, and have an area");
}

absl::StatusOr<core::Axes> ReadAxes(const ViewParameters& parameters,
                                    const core::WorldSettings& world) {
  core::Axes axes = world.ground_axes;
  if (!parameters.contains("axes")) return axes;
  AMBIT_RETURN_IF_ERROR(ReadValues(parameters, "axes", IntegerIn(0, world.dimensions - 1), axes));
  if (axes[0] == axes[1]) return core::FieldError("axes", "must be two different axes");
  return axes;
}

absl::StatusOr<core::SurveyRequest> ReadSurveyRequest(const ViewParameters& parameters,
                                                      const core::WorldSettings& world) {
  const absl::StatusOr<core::Axes> axes = ReadAxes(parameters, world);
  AMBIT_RETURN_IF_ERROR(axes.status());
  core::SurveyRequest request{.axes = *axes};
  AMBIT_RETURN_IF_ERROR(ReadWindow(parameters, request.window));
  AMBIT_RETURN_IF_ERROR(ReadLayers(parameters, request.layers));
  if (parameters.contains("most")) {
    std::array<size_t, 1> most{};
    AMBIT_RETURN_IF_ERROR(
        ReadValues(parameters, "most", IntegerIn(1, core::kMostEntitiesShown), most));
    request.most_entities = most[0];
  }
  if (parameters.contains("pointer")) {
    std::array<double, 3> disc{};
    AMBIT_RETURN_IF_ERROR(ReadValues(parameters, "pointer", AnyReal, disc));
    if (disc[2] < 0) return core::FieldError("pointer", "its reach must be 0 or more");
    request.pointer = {{disc[0], disc[1]}, disc[2]};
  }
  if (parameters.contains("pin")) {
    std::array<core::EntityId, 1> id{};
    AMBIT_RETURN_IF_ERROR(ReadValues(parameters, "pin", core::ParseUnsigned, id));
    request.pinned = id[0];
  }
  return request;
}

}  // namespace ambit::server
