#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ambit/point.h"
#include "ambit/reply.h"
#include "ambit/status.h"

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
  std::vector<size_t> offsets;    // Question q has rows offsets[q] to offsets[q + 1].
  std::vector<Failure> failures;  // By question.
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
#undef AMBIT_COLUMN
}

struct ReplyData {
  uint64_t sequence = 0;
  uint64_t epoch = 0;
  uint64_t version = 0;
  std::optional<uint64_t> frame;
  std::optional<double> time;
  std::vector<EntityId> unknown_removes;
  std::vector<EntityId> unknown_patches;
  std::vector<EntityId> unknown_moves;
  std::vector<AnswersData> answers;
};

}  // namespace ambit::internal
