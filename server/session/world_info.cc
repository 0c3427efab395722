#include "server/session/world_info.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "server/session/limits.h"

namespace ambit::server {

absl::StatusOr<core::WorldSettings> DecodeSettings(const v1::CreateWorldRequest& request) {
  core::WorldSettings settings{.dimensions = static_cast<int>(request.dimensions()),
                               .history = request.history()};
  const auto& axes = request.ground_axes();
  if (axes.empty()) return settings;
  if (axes.size() != 2) {
    return core::FieldError("ground_axes",
                            absl::StrCat("has ", axes.size(), " values, but needs 2 or none"));
  }
  settings.ground_axes = {static_cast<int>(axes[0]), static_cast<int>(axes[1])};
  return settings;
}

void Describe(const std::string& name, core::World& world, v1::WorldInfo& info) {
  const core::World::Summary summary = world.Summarize();
  const core::WorldSettings& settings = world.settings();
  info.set_name(name);
  info.set_dimensions(settings.dimensions);
  info.set_history(settings.history);
  for (const int axis : settings.ground_axes) info.add_ground_axes(axis);
  info.set_epoch(world.epoch());
  info.set_version(summary.version);
  info.set_entities(summary.entities);
}

absl::Status DescribeBodies(core::World& world, v1::WorldInfo& info) {
  size_t bytes = 0;
  for (core::BodyDefinition& body : world.Bodies()) {
    v1::Body& out = *info.add_bodies();
    out.set_name(std::move(body.name));
    out.mutable_centers()->Add(body.centers.begin(), body.centers.end());
    out.mutable_radii()->Add(body.radii.begin(), body.radii.end());
    bytes += out.ByteSizeLong();
    if (bytes > kMaxBodiesBytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("bodies: they have more than ", kMaxBodiesBytes, " bytes"));
    }
  }
  return absl::OkStatus();
}

}  // namespace ambit::server
