#include "core/race/conversion.h"

#include <cstddef>

namespace ambit::core {
namespace {

constexpr Question kOnlyQuestion = {0, kNone};
constexpr size_t kParallelRows = 2048;
// A point that is equally far from a whole track is compared with every segment.
constexpr size_t kRowsPerPoll = 64;

template <typename Visit>
void ForRows(const Job& job, size_t begin, size_t end, Visit visit) {
  for (size_t row = begin; row < end; ++row) {
    if (row % kRowsPerPoll == 0 && job.stop.Poll()) return;
    visit(row);
  }
}

template <typename Visit>
void ShareRows(const Job& job, size_t rows, Visit visit) {
  job.pool.ParallelFor(rows, kParallelRows, [&](size_t begin, size_t end, int /*worker*/) {
    ForRows(job, begin, end, visit);
  });
}

}  // namespace

void Convert(const Job& job, const Track& track, const Project& project, AnswerWriter& writer) {
  const size_t rows = writer.OpenWithoutIds(kOnlyQuestion, project.points.size() / 2);
  if (rows > job.most_rows) return;  // The loop then fails the query.
  const bool line_offsets = job.query.fields.line_offsets;
  AnswerColumns& out = writer.columns();
  out.track_distances.resize(rows);
  out.crosses.resize(rows);
  out.alongs.resize(rows);
  out.offsets.resize(rows);
  out.surfaces.resize(rows);
  out.line_offsets.resize(line_offsets ? rows : 0);
  const auto write = [&](size_t row, const TrackPlace& place) {
    out.track_distances[row] = place.distance;
    out.crosses[row] = place.cross;
    out.alongs[row] = place.along;
    out.offsets[row] = place.offset;
    out.surfaces[row] = place.on_track ? Surface::kOnTrack : Surface::kOffTrack;
    if (line_offsets) out.line_offsets[row] = place.offset - track.LineOffsetAt(place.along);
  };
  const auto point = [&](size_t row) {
    return GroundPoint{project.points[2 * row], project.points[2 * row + 1]};
  };

  if (project.follow) {
    TrackPlace place;
    return ForRows(job, 0, rows, [&](size_t row) {
      place = row == 0 ? track.ProjectNear(point(0), 0) : track.Follow(point(row), place);
      write(row, place);
    });
  }
  ShareRows(job, rows, [&](size_t row) {
    write(row, project.from_alongs.empty()
                   ? track.Project(point(row))
                   : track.FollowFrom(point(row), project.from_alongs[row]));
  });
}

void Convert(const Job& job, const Track& track, const Locate& locate, AnswerWriter& writer) {
  const size_t rows = writer.OpenWithoutIds(kOnlyQuestion, CountPlaces(locate.places));
  if (rows > job.most_rows) return;
  Buffer<double>& out = writer.columns().ground_points;
  out.resize(2 * rows);
  ShareRows(job, rows, [&](size_t row) {
    const GroundPoint point = track.At(locate.places, row).point;
    out[2 * row] = point.x;
    out[2 * row + 1] = point.y;
  });
}

}  // namespace ambit::core
