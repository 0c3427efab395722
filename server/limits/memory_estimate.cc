#include "server/limits/memory_estimate.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/delivery/entity_values.h"
#include "core/query/answers/answers.h"
#include "core/schema/level.h"

namespace ambit::server {
namespace {

// The latest version, a spare for readers, and for each of the history a whole version or a working
// copy.
size_t MostCopies(const core::WorldSettings& settings) { return settings.history + size_t{2}; }

// The length of a closed polygon. That of a Bezier curve's controls is at least the curve's.
double LengthAround(const std::vector<double>& points) {
  double length = 0;
  const size_t size = points.size() / 2 * 2;
  for (size_t i = 0; i < size; i += 2) {
    const size_t next = (i + 2) % size;
    length += std::hypot(points[next] - points[i], points[next + 1] - points[i + 1]);
  }
  return length;
}

// `track` has yet to be checked. One with too many segments is refused before it is built.
size_t SegmentsOf(const core::TrackDefinition& track) {
  constexpr size_t kUsualSegments = 4096;
  const size_t given = track.points.size() + track.bezier.size();
  if (!(track.spacing > 0)) return std::clamp(given, kUsualSegments, core::kMaxTrackSegments);
  const double segments = (LengthAround(track.points) + LengthAround(track.bezier)) / track.spacing;
  const bool possible = segments <= 4 * core::kMaxTrackSegments;
  return given + (possible ? std::min(static_cast<size_t>(segments), core::kMaxTrackSegments) : 0);
}

}  // namespace

size_t EntityBytes(const core::WorldSettings& settings) {
  return 96 + 16 * static_cast<size_t>(settings.dimensions);
}

size_t PeakEntityBytes(const core::WorldSettings& settings) {
  const size_t moving = 64 + 48 * static_cast<size_t>(settings.dimensions);
  return MostCopies(settings) * EntityBytes(settings) + moving;
}

size_t PeakWorldBytes(const core::WorldSettings& settings, size_t entities) {
  const size_t empty = 8192 + 1024 * static_cast<size_t>(settings.dimensions);
  return MostCopies(settings) * empty + entities * PeakEntityBytes(settings);
}

size_t DefinitionBytes(const core::Writes& writes) {
  constexpr size_t kBytesOfEach = 1024;
  constexpr size_t kBodyValueBytes = 32;
  constexpr size_t kSegmentBytes = 256;
  size_t bytes = (writes.bodies.size() + writes.tracks.size()) * kBytesOfEach;
  for (const core::BodyDefinition& body : writes.bodies) {
    bytes += (body.centers.size() + body.radii.size()) * kBodyValueBytes;
  }
  for (const core::TrackDefinition& track : writes.tracks) {
    bytes += SegmentsOf(track) * kSegmentBytes;
  }
  return bytes;
}

// An edit that moves or removes obstacles keeps little, so a full server still takes it.
size_t LevelBytes(const core::Tick& tick) {
  constexpr size_t kBytesOfGeometry = 4096;
  constexpr size_t kBytesToBuildTriangle = 96;
  constexpr size_t kBytesToBuildObstacle = 1024;
  size_t bytes = 0;
  const auto add = [&bytes](const std::vector<core::LevelEdit>& edits) {
    for (const core::LevelEdit& edit : edits) {
      bytes += edit.upserts.ids.size() * kBytesToBuildObstacle;
      if (!edit.geometry) continue;
      const size_t built =
          edit.geometry->heights.empty() ? core::CountTriangles(*edit.geometry) : 0;
      bytes += kBytesOfGeometry + 2 * core::BytesOf({&edit, 1}) + built * kBytesToBuildTriangle;
    }
  };
  add(tick.writes.level);
  for (size_t i = 0; tick.recovery && i < tick.recovery->remembered.size(); ++i) {
    add(tick.recovery->remembered[i].level);
  }
  return bytes;
}

size_t WatchBytes(std::span<const core::Watches> watches, size_t follows) {
  constexpr size_t kTemplateBytes = 1024;
  constexpr size_t kBytesOfOneWatch = 512;
  size_t keys = follows;
  for (const core::Watches& each : watches) keys += each.keys.size();
  return watches.size() * kTemplateBytes + keys * kBytesOfOneWatch;
}

size_t EventBytes(const core::Events& events) {
  constexpr size_t kBytesOfOneEvent = 12;
  const size_t lists = events.keys.size() + events.due.keys.size();
  const size_t ids = events.due.ids.size() + events.teleported_ids.size();
  return (lists + events.ids.size() + events.positions.size()) * kBytesOfOneEvent +
         ids * sizeof(core::EntityId) + core::BytesOfColumns(events.changed);
}

// A list that grows is copied, and so for a moment is there twice.
size_t RequestBytes(size_t parsed, size_t earlier) { return 2 * parsed + earlier; }

size_t QuestionBytes(const core::Tick& tick, const ServerLimits& limits, int threads) {
  constexpr size_t kBytesOfOneQuestion = 64;
  size_t questions = 0;
  for (const core::Query& query : tick.queries) questions += query.questions;
  if (questions > limits.questions) questions = 0;  // The core refuses them at once.
  return tick.queries.size() * (sizeof(core::Answers) + threads * sizeof(core::AnswerColumns)) +
         questions * kBytesOfOneQuestion;
}

// Columns grow by copying, and sorting them takes as much again.
size_t AnswerBytesWithin(size_t memory) { return memory / 2; }

// Rows are held again in the part of the reply that is being written.
size_t ResultBytes(const core::TickResult& result, const ServerLimits& limits) {
  const size_t rows = result.answer_bytes + EventBytes(result.events);
  return rows + std::min(rows, limits.reply_part_bytes);
}

}  // namespace ambit::server
