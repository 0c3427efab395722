#include "core/schema/level.h"

#include <algorithm>
#include <type_traits>

#include "absl/hash/hash.h"
#include "absl/strings/string_view.h"

namespace ambit::core {
namespace {

// Calls `visit(field, column, values)` for each column but the ids, with where a row's values are.
void ForEachMember(auto& obstacle, auto& columns, auto visit) {
  using Columns = schema::Obstacles;
  visit(Columns::kGeometries, columns.geometries, &obstacle.geometry);
  visit(Columns::kPositions, columns.positions, obstacle.position.data());
  visit(Columns::kOrientations, columns.orientations, obstacle.orientation.data());
  visit(Columns::kScales, columns.scales, &obstacle.scale);
  visit(Columns::kTags, columns.tags, &obstacle.tags);
  visit(Columns::kPhases, columns.phases, &obstacle.phase);
}

template <typename T>
size_t BytesOfMember(const T& member) {
  size_t bytes = 0;
  if constexpr (Message<T>) {
    ForEachField([&](const Field&, const auto& inner) { bytes += BytesOfMember(inner); }, member);
  } else if constexpr (requires { member.has_value(); }) {
    if (member) bytes = BytesOfMember(*member);
  } else if constexpr (requires { member.data(); }) {
    bytes = member.size() * sizeof(member[0]);
  }
  return bytes;
}

}  // namespace

ObstacleFields::Set ObstacleFields::Read(const Obstacles& from, size_t row, int dimensions) {
  Set given = 0;
  ForEachMember(*this, from, [&](const Field& field, const auto& column, auto* values) {
    if (column.empty()) return;
    const size_t width = field.Width(dimensions);
    std::copy_n(&column[row * width], width, values);
    given |= 1U << field.number;
  });
  return given;
}

void ObstacleFields::AppendTo(Obstacles& to, EntityId id, Set columns, int dimensions) const {
  to.ids.push_back(id);
  ForEachMember(*this, to, [&](const Field& field, auto& column, const auto* values) {
    if ((columns >> field.number & 1) == 0) return;
    column.insert(column.end(), values, values + field.Width(dimensions));
  });
}

Obstacles& RoomForObstacle(std::vector<LevelEdit>& edits, bool upsert,
                           ObstacleFields::Set columns) {
  const auto table = upsert ? &LevelEdit::upserts : &LevelEdit::patch;
  if (edits.empty()) return edits.emplace_back().*table;
  LevelEdit& last = edits.back();
  const size_t rows = (last.*table).ids.size();
  bool joins = rows < kObstaclesPerEdit && !last.geometry && last.remove_geometries.empty() &&
               (!upsert || last.patch.ids.empty());
  ForEachField(
      [&](const Field& field, const auto& column) {
        if (rows == 0 || &field == &schema::Obstacles::kIds) return;
        joins &= column.empty() == ((columns >> field.number & 1) == 0);
      },
      last.*table);
  return (joins ? last : edits.emplace_back()).*table;
}

size_t CountTriangles(const GeometryDefinition& geometry) {
  constexpr size_t kOfBox = 12;
  const size_t columns = std::max<size_t>(geometry.columns, 1);
  const size_t rows = std::max<size_t>(geometry.heights.size() / columns, 1);
  return geometry.triangles.size() / 3 + 2 * (columns - 1) * (rows - 1) +
         2 * geometry.corners.size() + (geometry.half_extents.empty() ? 0 : kOfBox);
}

size_t BytesOf(std::span<const LevelEdit> edits) {
  size_t bytes = edits.size_bytes();
  for (const LevelEdit& edit : edits) bytes += BytesOfMember(edit);
  return bytes;
}

uint64_t DigestOf(const GeometryDefinition& geometry) {
  uint64_t digest = 0;
  ForEachField(
      [&digest]<typename T>(const Field& /*field*/, const T& member) {
        if constexpr (Number<T>) digest = absl::HashOf(digest, member);
        if constexpr (Numbers<T>) {
          digest =
              absl::HashOf(digest, absl::string_view(reinterpret_cast<const char*>(member.data()),
                                                     BytesOfMember(member)));
        }
      },
      geometry);
  return digest;
}

bool SameShape(const GeometryDefinition& a, const GeometryDefinition& b) {
  bool same = true;
  ForEachField(
      [&same](const Field& field, const auto& first, const auto& second) {
        same = same && (&field == &schema::GeometryDefinition::kName || first == second);
      },
      a, b);
  return same;
}

}  // namespace ambit::core
