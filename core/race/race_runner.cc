#include "core/race/race_runner.h"

#include <cstddef>
#include <string_view>
#include <variant>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/base/overloaded.h"
#include "core/query/answers/answer_writer.h"
#include "core/track/track.h"

namespace ambit::core {
namespace {

// The answers to Project and Locate, whose rows are not entities. A long batch is shared among the
// job's threads.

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

// Each Convert() writes the query's only question.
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

struct TrackName {
  const char* field = nullptr;  // Null if the question names no track.
  std::string_view name;
};

TrackName TrackNameOf(const Race& race) {
  if (const auto* project = std::get_if<Project>(&race)) return {"project.track", project->track};
  if (const auto* locate = std::get_if<Locate>(&race)) return {"locate.track", locate->track};
  if (const auto* order = std::get_if<Standings>(&race)) return {"standings.track", order->track};
  if (const auto* steer = std::get_if<Steer>(&race); steer != nullptr && !steer->track.empty()) {
    return {"steer.track", steer->track};
  }
  return {};
}

}  // namespace

void RaceRunner::Run(const Job& job) {
  const Race& race = job.query.race;
  const TrackSet& tracks = job.scene.snapshot().tracks();
  const auto [field, name] = TrackNameOf(race);
  const TrackId track = tracks.Find(name);
  if (field != nullptr && track == kNoTrackId) {
    return job.answers.Fail(
        absl::NotFoundError(absl::StrCat(field, ": there is no track named ", QuotedName(name))));
  }

  searches_.resize(job.pool.threads());
  const auto answer = [&](Question question, AnswerWriter& writer, int worker) {
    RaceSearch& search = searches_[worker];
    std::visit(Overloaded{
                   [&](const Project& project) { Convert(job, tracks[track], project, writer); },
                   [&](const Locate& locate) { Convert(job, tracks[track], locate, writer); },
                   [&](const Standings& /*standings*/) { search.Rank(track, question, writer); },
                   [&](const auto& /*anchored*/) { search.Answer(track, question, writer); },
               },
               race);
  };
  loop_.RunEach(job, Site{}, [&](int worker) { searches_[worker].Start(job); }, answer);
}

}  // namespace ambit::core
