#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>

#include "tests/harness/race_subject.h"

namespace ambit::test::race {

// Copies an answer of the core's or the SDK's. Each of its columns must be empty or have every row.
template <typename Columns>
Answer Observe(const Columns& from, Code code, size_t dimensions) {
  Answer answer{code, from.count};
  answer.rows.resize(
      std::max({from.ids.size(), from.alongs.size(), from.ground_points.size() / 2}));
  const auto spread = [&](const auto& column, size_t width, auto put) {
    if (column.empty()) return;
    ASSERT_EQ(column.size(), answer.count * width);
    for (size_t i = 0; i < answer.count; ++i) put(answer.rows.at(i), &column[i * width]);
  };
  const auto copy = [&]<typename T>(const auto& column, T Row::* member) {
    spread(column, 1, [&](Row& row, const auto* value) { row.*member = static_cast<T>(*value); });
  };
  copy(from.ids, &Row::id);
  copy(from.tracks, &Row::track);
  copy(from.track_distances, &Row::distance);
  copy(from.crosses, &Row::cross);
  copy(from.alongs, &Row::along);
  copy(from.offsets, &Row::offset);
  copy(from.surfaces, &Row::surface);
  copy(from.line_offsets, &Row::line_offset);
  copy(from.gaps, &Row::gap);
  copy(from.gap_distances, &Row::gap_distance);
  spread(from.positions, dimensions,
         [&](Row& row, const double* v) { row.position.assign(v, v + dimensions); });
  spread(from.free_widths, 2, [](Row& row, const double* v) { row.free_widths = {v[0], v[1]}; });
  spread(from.steering_points, 4, [](Row& row, const double* v) {
    row.steering_points = {Spot{v[0], v[1]}, Spot{v[2], v[3]}};
  });
  spread(from.ground_points, 2, [](Row& row, const double* v) { row.ground_point = {v[0], v[1]}; });
  return answer;
}

// The core's or the SDK's definition of a track.
template <typename Definition>
Definition DefinitionOf(const Track& track) {
  return {track.name,   Flat(track.points), Flat(track.bezier), track.left,
          track.right,  track.open,         track.spacing,      Flat(track.racing_line),
          track.parent, track.parent_alongs};
}

}  // namespace ambit::test::race
