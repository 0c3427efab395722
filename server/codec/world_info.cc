#include "server/codec/world_info.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/level/level.h"
#include "core/world/snapshot.h"
#include "server/limits/limits.h"

namespace ambit::server {
namespace {

static_assert(static_cast<int>(core::Convention::kGodot) == static_cast<int>(wire::Axes::kGodot));

absl::Status CheckDefinitionBytes(const char* field, size_t bytes,
                                  size_t most = kMaxDefinitionsBytes) {
  if (bytes <= most) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat(field, ": they have more than ", most, " bytes"));
}

// Copies share their geometry, and let the version go at once.
std::vector<core::Track> TracksOf(core::World& world) {
  const core::World::View view = world.Read();
  std::vector<core::Track> tracks;
  for (const core::Track* track : view->tracks().List()) tracks.push_back(*track);
  return tracks;
}

}  // namespace

absl::StatusOr<core::WorldSettings> DecodeSettings(const wire::CreateWorldRequest& request) {
  AMBIT_RETURN_IF_ERROR(
      core::CheckKnown("axes", static_cast<int>(request.axes), CountOfValues(request.axes)));
  core::WorldSettings settings{.dimensions = static_cast<int>(request.dimensions),
                               .history = request.history,
                               .convention = static_cast<core::Convention>(request.axes)};
  settings.ground_axes = core::GroundAxesOf(settings.convention, settings.dimensions);
  const auto& axes = request.ground_axes;
  if (axes.empty()) return settings;
  if (axes.size() != 2) {
    return core::FieldError("ground_axes",
                            absl::StrCat("has ", axes.size(), " values, but needs 2 or none"));
  }
  settings.ground_axes = {static_cast<int>(axes[0]), static_cast<int>(axes[1])};
  return settings;
}

wire::WorldInfo Describe(const std::string& name, uint64_t instance, core::World& world) {
  const core::World::Summary summary = world.Summarize();
  const core::WorldSettings& settings = world.settings();
  return {.name = name,
          .dimensions = static_cast<uint32_t>(settings.dimensions),
          .epoch = world.epoch(),
          .version = summary.version,
          .entities = summary.entities,
          .history = settings.history,
          .ground_axes = {settings.ground_axes.begin(), settings.ground_axes.end()},
          .watches = summary.watches,
          .instance = instance,
          .axes = static_cast<wire::Axes>(settings.convention),
          .obstacles = summary.obstacles};
}

absl::Status DescribeBodies(core::World& world, wire::WorldInfo& info) {
  info.bodies = world.Bodies();
  size_t bytes = 0;
  for (const core::BodyDefinition& body : info.bodies) bytes += EncodedBytes(body);
  return CheckDefinitionBytes("bodies", bytes);
}

absl::Status DescribeLevel(core::World& world, wire::WorldInfo& info) {
  const std::shared_ptr<const core::Level> level = world.Read()->level();
  size_t bytes = 0;
  for (const auto& make : core::Level::ListEdits(level)) {
    bytes += core::BytesOf({&info.level.edits.emplace_back(make()), 1});
    AMBIT_RETURN_IF_ERROR(CheckDefinitionBytes("level", bytes, kMaxLevelBytes));
  }
  return absl::OkStatus();
}

absl::Status DescribeTracks(core::World& world, bool whole_definitions, wire::WorldInfo& info) {
  size_t bytes = 0;
  for (const core::Track& track : TracksOf(world)) {
    const core::TrackDefinition& whole = track.definition();
    const core::TrackDefinition brief{
        .name = whole.name, .open = whole.open, .parent = whole.parent};
    info.tracks.push_back({.track = whole_definitions ? whole : brief,
                           .length = track.length(),
                           .segments = static_cast<uint32_t>(track.segments())});
    bytes += EncodedBytes(info.tracks.back());
    AMBIT_RETURN_IF_ERROR(CheckDefinitionBytes("tracks", bytes));
  }
  return absl::OkStatus();
}

}  // namespace ambit::server
