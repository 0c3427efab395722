#include "server/codec/world_info.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/world/snapshot.h"
#include "server/codec/enums.h"
#include "server/limits/limits.h"

namespace ambit::server {
namespace {

void Copy(const std::vector<double>& values, google::protobuf::RepeatedField<double>& field) {
  field.Add(values.begin(), values.end());
}

absl::Status CheckDefinitionBytes(const char* field, size_t bytes) {
  if (bytes <= kMaxDefinitionsBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat(field, ": they have more than ", kMaxDefinitionsBytes, " bytes"));
}

// Copies share their geometry, and let the version go at once.
std::vector<core::Track> TracksOf(core::World& world) {
  const core::World::View view = world.Read();
  std::vector<core::Track> tracks;
  for (const core::Track* track : view->tracks().List()) tracks.push_back(*track);
  return tracks;
}

void EncodeGeometry(const core::TrackDefinition& track, v1::Track& out) {
  Copy(track.points, *out.mutable_points());
  Copy(track.bezier, *out.mutable_bezier());
  Copy(track.left, *out.mutable_left());
  Copy(track.right, *out.mutable_right());
  Copy(track.racing_line, *out.mutable_racing_line());
  Copy(track.parent_alongs, *out.mutable_parent_alongs());
  out.set_spacing(track.spacing);
}

}  // namespace

absl::StatusOr<core::WorldSettings> DecodeSettings(const v1::CreateWorldRequest& request) {
  core::WorldSettings settings{.dimensions = static_cast<int>(request.dimensions()),
                               .history = request.history()};
  using enum core::Convention;
  AMBIT_RETURN_IF_ERROR(DecodeEnum("axes", request.axes(),
                                   {kUnnamed, kZUp, kUnity, kUnreal, kGodot}, settings.convention));
  settings.ground_axes = core::GroundAxesOf(settings.convention, settings.dimensions);
  const auto& axes = request.ground_axes();
  if (axes.empty()) return settings;
  if (axes.size() != 2) {
    return core::FieldError("ground_axes",
                            absl::StrCat("has ", axes.size(), " values, but needs 2 or none"));
  }
  settings.ground_axes = {static_cast<int>(axes[0]), static_cast<int>(axes[1])};
  return settings;
}

void Describe(const std::string& name, uint64_t instance, core::World& world, v1::WorldInfo& info) {
  const core::World::Summary summary = world.Summarize();
  const core::WorldSettings& settings = world.settings();
  info.set_name(name);
  info.set_instance(instance);
  info.set_dimensions(settings.dimensions);
  info.set_history(settings.history);
  for (const int axis : settings.ground_axes) info.add_ground_axes(axis);
  info.set_axes(static_cast<v1::Axes>(settings.convention));
  info.set_epoch(world.epoch());
  info.set_version(summary.version);
  info.set_entities(summary.entities);
  info.set_watches(summary.watches);
}

absl::Status DescribeBodies(core::World& world, v1::WorldInfo& info) {
  size_t bytes = 0;
  for (core::BodyDefinition& body : world.Bodies()) {
    v1::Body& out = *info.add_bodies();
    out.set_name(std::move(body.name));
    Copy(body.centers, *out.mutable_centers());
    Copy(body.radii, *out.mutable_radii());
    bytes += out.ByteSizeLong();
    AMBIT_RETURN_IF_ERROR(CheckDefinitionBytes("bodies", bytes));
  }
  return absl::OkStatus();
}

absl::Status DescribeTracks(core::World& world, bool whole_definitions, v1::WorldInfo& info) {
  size_t bytes = 0;
  for (const core::Track& track : TracksOf(world)) {
    const core::TrackDefinition& definition = track.definition();
    v1::TrackInfo& out = *info.add_tracks();
    out.set_length(track.length());
    out.set_segments(static_cast<uint32_t>(track.segments()));
    out.mutable_track()->set_name(definition.name);
    out.mutable_track()->set_open(definition.open);
    out.mutable_track()->set_parent(definition.parent);
    if (whole_definitions) EncodeGeometry(definition, *out.mutable_track());
    bytes += out.ByteSizeLong();
    AMBIT_RETURN_IF_ERROR(CheckDefinitionBytes("tracks", bytes));
  }
  return absl::OkStatus();
}

}  // namespace ambit::server
