#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ambit/point.h"
#include "ambit/reply.h"
#include "ambit/status.h"
#include "client/cpp/src/watch/event_columns.h"

namespace ambit::internal {

struct AnswersData {
  struct Failure {
    uint32_t question;
    Status status;
  };

  Status status;
  size_t dimensions = 0;
  uint64_t report = 0;
  uint64_t lost_replies = 0;      // To earlier ticks of the same World.
  std::vector<size_t> starts;     // Question q has rows starts[q] to starts[q + 1].
  std::vector<Failure> failures;  // By question.
  bool only_ids = false;          // Every other column is empty.
  std::vector<EntityId> ids;
  std::vector<double> positions;
  std::vector<double> radii;
  std::vector<uint64_t> tags;
  std::vector<double> distances;
  std::vector<double> velocities;
  std::vector<Quaternion> orientations;
  std::vector<std::string> bodies;
  std::vector<double> fractions;
  std::vector<double> times;
  std::vector<EntityId> other_ids;
  std::vector<uint8_t> begun;
  std::vector<uint32_t> first_spheres;
  std::vector<uint32_t> second_spheres;
  std::vector<double> contact_points;
  std::vector<double> normals;
  std::vector<double> depths;
  std::vector<uint64_t> groups;
  std::vector<uint32_t> phases;
  std::vector<double> sights;
  std::vector<double> visible_ranges;
  std::vector<std::string> tracks;
  std::vector<TrackDistance> track_distances;
  std::vector<double> crosses;
  std::vector<double> alongs;
  std::vector<double> offsets;
  std::vector<Surface> surfaces;
  std::vector<double> line_offsets;
  std::vector<double> gaps;
  std::vector<TrackDistance> gap_distances;
  std::vector<double> free_widths;
  std::vector<double> steering_points;
  std::vector<double> ground_points;
  std::vector<double> unfinished_orientation;  // A piece may end within a quaternion.
};

// Calls `visit(column, width, view, read)` for each column of `data`. It has `width` elements a
// row, `view` is its member of Answer, and `read(piece)` gives its field of a message.
template <typename Data, typename Visit>
void ForEachColumn(Data& data, Visit visit) {
#define AMBIT_COLUMN(name, width)                \
  visit(data.name, size_t{width}, &Answer::name, \
        [](const auto& piece) -> auto& { return piece.name(); })
  AMBIT_COLUMN(ids, 1);
  AMBIT_COLUMN(positions, data.dimensions);
  AMBIT_COLUMN(radii, 1);
  AMBIT_COLUMN(tags, 1);
  AMBIT_COLUMN(distances, 1);
  AMBIT_COLUMN(velocities, data.dimensions);
  AMBIT_COLUMN(orientations, 1);
  AMBIT_COLUMN(bodies, 1);
  AMBIT_COLUMN(fractions, 1);
  AMBIT_COLUMN(times, 1);
  AMBIT_COLUMN(other_ids, 1);
  AMBIT_COLUMN(begun, 1);
  AMBIT_COLUMN(first_spheres, 1);
  AMBIT_COLUMN(second_spheres, 1);
  AMBIT_COLUMN(contact_points, data.dimensions);
  AMBIT_COLUMN(normals, data.dimensions);
  AMBIT_COLUMN(depths, 1);
  AMBIT_COLUMN(groups, 1);
  AMBIT_COLUMN(phases, 1);
  AMBIT_COLUMN(sights, 1);
  AMBIT_COLUMN(visible_ranges, 1);
  AMBIT_COLUMN(tracks, 1);
  AMBIT_COLUMN(track_distances, 1);
  AMBIT_COLUMN(crosses, 1);
  AMBIT_COLUMN(alongs, 1);
  AMBIT_COLUMN(offsets, 1);
  AMBIT_COLUMN(surfaces, 1);
  AMBIT_COLUMN(line_offsets, 1);
  AMBIT_COLUMN(gaps, 1);
  AMBIT_COLUMN(gap_distances, 1);
  AMBIT_COLUMN(free_widths, 2);
  AMBIT_COLUMN(steering_points, 4);
  AMBIT_COLUMN(ground_points, 2);
#undef AMBIT_COLUMN
}

struct ReplyData {
  uint64_t sequence = 0;
  uint64_t epoch = 0;
  uint64_t version = 0;
  std::optional<uint64_t> frame;
  std::optional<double> time;
  bool restoring = false;
  std::vector<EntityId> unknown_removes;
  std::vector<EntityId> unknown_patches;
  std::vector<EntityId> unknown_moves;
  std::vector<EntityId> unknown_placings;
  std::vector<AnswersData> answers;

  // Filled in as the game takes the reply.
  std::shared_ptr<EventColumns> events;  // Null if there are none.
  bool ownership_begun = false;
  bool recovered = false;
};

}  // namespace ambit::internal
