#include "core/picture/surveyor.h"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/picture/level_raster.h"
#include "core/picture/outline.h"
#include "core/tick/coordinator.h"
#include "core/watch/watch_engine.h"

namespace ambit::core {
namespace {

constexpr size_t kEntitiesToFrame = 16'384;

// The copies share the tracks' data, and let them be drawn once the lock is released.
std::vector<Track> CopyTracks(const Snapshot& world) {
  std::vector<Track> tracks;
  for (const Track* track : world.tracks().List()) tracks.push_back(*track);
  return tracks;
}

}  // namespace

const Survey& Surveyor::Take(World& world, const SurveyRequest& request,
                             const std::function<bool()>& out_of_time) {
  const Space space = world.settings().space();
  const bool on_ground = request.axes == space.ground;
  survey_.cells.clear();
  survey_.watches.clear();
  survey_.watches_shown = 0;
  std::vector<Track> tracks;
  std::shared_ptr<const Level> level;

  const std::shared_ptr<WorldCoordinator> coordinator = WorldCoordinator::Of(world);
  const std::function<bool()> give_up = [&] {
    return coordinator->tick_is_waiting() || out_of_time();
  };
  coordinator->Inspect([&](const Snapshot& snapshot, const WatchEngine* watches) {
    survey_.epoch = world.epoch();
    survey_.version = snapshot.version();
    survey_.entity_count = snapshot.tree().size();
    survey_.watch_count = coordinator->watches();
    tracks = CopyTracks(snapshot);
    level = snapshot.level();

    StopToken stop(give_up);
    entities_.Draw(Scene(snapshot), request, stop, survey_);
    if (request.layers.cells) DrawCells(snapshot.tree(), request, survey_.cells);
    if (request.layers.watches && on_ground && watches != nullptr) {
      survey_.watches_shown = DrawWatches(*watches, snapshot, request.window, survey_.watches);
    }
  });

  survey_.obstacle_count = level->size();
  survey_.level_extent = request.layers.level && on_ground ? ExtentOf(*level) : Extent();
  survey_.level_stamp = level->empty() ? 0 : StampOf(level);
  survey_.track_count = tracks.size();
  if (!request.layers.tracks || !on_ground) tracks.clear();
  survey_.tracks = DrawTracks(tracks);
  std::erase_if(survey_.tracks,
                [&](const TrackOutline& track) { return !request.window.Meets(track.extent); });
  survey_.selection.clear();
  if (request.selection && on_ground) survey_.selection = OutlinesOf(*request.selection, space);
  return survey_;
}

Extent Surveyor::ChooseWindow(World& world, const Axes& axes) {
  std::vector<Disc> sample;
  std::vector<Track> tracks;
  Extent level;
  WorldCoordinator::Of(world)->Inspect(
      [&](const Snapshot& snapshot, const WatchEngine* /*watches*/) {
        sample = entities_.Sample(Scene(snapshot), axes, kEntitiesToFrame);
        if (axes != snapshot.space().ground) return;
        tracks = CopyTracks(snapshot);
        level = ExtentOf(*snapshot.level());
      });
  // No track is an outlier, even if every vehicle is still on the starting grid.
  std::vector<Outline> parts;
  for (const TrackOutline& track : DrawTracks(tracks)) parts.push_back({.extent = track.extent});
  if (!sample.empty() && parts.empty()) return ChooseView(sample, {}, level);
  if (!sample.empty()) parts.push_back({.extent = ChooseView(sample, {})});
  return ChooseView({}, parts, level);
}

std::vector<uint8_t> Surveyor::DrawTile(World& world, const Extent& window,
                                        const std::function<bool()>& out_of_time) {
  std::shared_ptr<const Level> level;
  WorldCoordinator::Of(world)->Inspect(
      [&](const Snapshot& snapshot, const WatchEngine* /*watches*/) { level = snapshot.level(); });
  std::vector<uint8_t> tile = {kNoLevelPixel};
  for (const int side : {16, 64}) {
    std::optional<std::vector<uint8_t>> finer = DrawLevel(*level, window, side, side, out_of_time);
    if (!finer) break;
    tile = *std::move(finer);
  }
  return tile;
}

uint64_t Surveyor::StampOf(const std::shared_ptr<const Level>& level) {
  std::erase_if(stamps_, [](const auto& entry) { return entry.first.expired(); });
  uint64_t& stamp = stamps_[level];
  if (stamp == 0) stamp = ++last_stamp_;
  return stamp;
}

}  // namespace ambit::core
