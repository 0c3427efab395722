// The calls of a Tick that edit the level.
#include <algorithm>
#include <utility>

#include "ambit/tick.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/tick/begin_change.h"
#include "core/schema/checks.h"
#include "core/schema/level.h"

namespace ambit {
namespace {

// Rows join earlier ones, so that many calls make few edits.
void AppendObstacles(const core::Obstacles& rows, bool upsert, int dimensions,
                     std::vector<core::LevelEdit>& edits) {
  for (size_t row = 0; row < rows.ids.size(); ++row) {
    core::ObstacleFields fields;
    const core::ObstacleFields::Set given = fields.Read(rows, row, dimensions);
    fields.AppendTo(core::RoomForObstacle(edits, upsert, given), rows.ids[row], given, dimensions);
  }
}

// Requires an edit that has been checked.
void AppendEdit(internal::TickData& tick, core::LevelEdit edit) {
  internal::BeginChange(tick,
                        [&](Tick& kept) { return AppendEdit(internal::Access::Data(kept), edit); });
  std::vector<core::LevelEdit>& edits = tick.writes.level;
  const auto dimensions = static_cast<int>(tick.dimensions);
  if (edit.geometry) edits.emplace_back().geometry = std::move(edit.geometry);
  if (edit.heights) edits.emplace_back().heights = std::move(edit.heights);
  for (const EntityId id : edit.removes) {
    const bool joins = !edits.empty() && !edits.back().removes.empty() &&
                       edits.back().removes.size() < core::kObstaclesPerEdit &&
                       edits.back().upserts.ids.empty() && edits.back().patch.ids.empty();
    (joins ? edits.back() : edits.emplace_back()).removes.push_back(id);
  }
  AppendObstacles(edit.upserts, true, dimensions, edits);
  AppendObstacles(edit.patch, false, dimensions, edits);
  if (!edit.remove_geometries.empty())
    edits.emplace_back().remove_geometries = std::move(edit.remove_geometries);
}

Status WriteObstacles(internal::TickData& tick, core::Obstacles rows, bool upsert) {
  AMBIT_TRY(
      internal::FromCore(core::CheckObstacles(rows, upsert, static_cast<int>(tick.dimensions))));
  core::LevelEdit edit;
  (upsert ? edit.upserts : edit.patch) = std::move(rows);
  AppendEdit(tick, std::move(edit));
  return {};
}

std::vector<double> ListOf(std::span<const double> values) {
  return {values.begin(), values.end()};
}

}  // namespace

Status internal::EditLevel(Tick& tick, core::LevelEdit edit) {
  TickData& data = Access::Data(tick);
  AMBIT_TRY(FromCore(core::CheckLevelEdit(edit, static_cast<int>(data.dimensions))));
  AppendEdit(data, std::move(edit));
  return {};
}

Status Tick::DefineGeometry(const Geometry& geometry) {
  auto own =
      internal::CopyFields<core::schema::GeometryDefinition, core::GeometryDefinition>(geometry);
  AMBIT_TRY(internal::FromCore(core::CheckGeometry(own, static_cast<int>(data_->dimensions))));
  AppendEdit(*data_, {.geometry = std::move(own)});
  return {};
}

Status Tick::SetHeights(std::string_view geometry, uint32_t column, uint32_t row, uint32_t columns,
                        std::span<const double> heights) {
  core::Heights own{std::string(geometry), column, row, columns, ListOf(heights)};
  AMBIT_TRY(internal::FromCore(core::CheckHeightsEdit(own)));
  AppendEdit(*data_, {.heights = std::move(own)});
  return {};
}

Status Tick::RemoveGeometry(std::string_view name) {
  AMBIT_TRY(internal::FromCore(core::CheckName("name", name)));
  AppendEdit(*data_, {.remove_geometries = {std::string(name)}});
  return {};
}

Status Tick::UpsertObstacle(const Obstacle& obstacle) {
  const Point& position = obstacle.position;
  return WriteObstacles(
      *data_,
      {.ids = {obstacle.id},
       .geometries = {obstacle.geometry},
       .positions = position.dimensions() == 0 ? std::vector<double>(data_->dimensions)
                                               : ListOf(position.coordinates()),
       .orientations = ListOf(obstacle.orientation.wxyz()),
       .scales = {obstacle.scale},
       .tags = {obstacle.tags},
       .phases = {obstacle.phase}},
      true);
}

Status Tick::MoveObstacle(EntityId id, const Point& position) {
  if (position.dimensions() == 0) return internal::Invalid("position", "is empty");
  return WriteObstacles(*data_, {.ids = {id}, .positions = ListOf(position.coordinates())}, false);
}

Status Tick::SetObstacleOrientation(EntityId id, const Quaternion& orientation) {
  return WriteObstacles(*data_, {.ids = {id}, .orientations = ListOf(orientation.wxyz())}, false);
}

Status Tick::SetObstacleTags(EntityId id, uint64_t tags) {
  return WriteObstacles(*data_, {.ids = {id}, .tags = {tags}}, false);
}

Status Tick::SetObstaclePhase(EntityId id, uint32_t phase) {
  return WriteObstacles(*data_, {.ids = {id}, .phases = {phase}}, false);
}

void Tick::RemoveObstacle(EntityId id) { AppendEdit(*data_, {.removes = {id}}); }

}  // namespace ambit
