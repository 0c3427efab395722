#include "client/cli/csv/entity_reader.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "client/cli/csv/axis_columns.h"
#include "core/base/limits.h"
#include "core/body/rotation.h"
#include "core/schema/checks.h"

namespace ambit::cli {
namespace {

constexpr std::array<std::string_view, 4> kOrientationNames = {"qw", "qx", "qy", "qz"};

// The columns that are not axes.
constexpr auto kEntityColumns = std::to_array<std::string_view>(
    {"id", "radius", "tags", "body", "qw", "qx", "qy", "qz", "group", "phase", "sight",
     "visible_range", "track", "along", "offset", "distance", "cross"});

}  // namespace

bool IsEntityColumn(std::string_view name) {
  return std::ranges::count(kEntityColumns, name) > 0 || IsAxisColumn(Quantity::kPosition, name) ||
         IsAxisColumn(Quantity::kVelocity, name);
}

EntityReader::EntityReader(CsvReader& csv)
    : csv_(csv),
      id_(csv.Require("id")),
      axes_(FindPositionColumns(csv)),
      radius_(csv.Find("radius")),
      tags_(csv.Find("tags")),
      velocity_(FindVelocityColumns(csv, axes_.size())),
      body_(csv.Find("body")),
      group_(csv.Find("group")),
      phase_(csv.Find("phase")),
      sight_(csv.Find("sight")),
      visible_range_(csv.Find("visible_range")),
      track_(csv.Find("track")),
      along_(track_ ? csv.Find("along") : std::nullopt),
      offset_(track_ ? csv.Find("offset") : std::nullopt),
      distance_(track_ ? csv.Find("distance") : std::nullopt),
      cross_(track_ ? csv.Find("cross") : std::nullopt),
      table_{.dimensions = static_cast<int>(axes_.size())} {
  FindOrientationColumns();
}

void EntityReader::FindOrientationColumns() {
  for (const std::string_view name : kOrientationNames) orientation_.push_back(csv_.Find(name));
  if (std::ranges::none_of(orientation_, [](OptionalColumn c) { return c.has_value(); })) {
    orientation_.clear();
  } else {
    orientation_[0] = csv_.Require(kOrientationNames[0]);
  }
}

core::EntityId EntityReader::ReadRow() {
  core::Upserts& rows = table_.rows;
  core::Extras& extras = rows.extras;
  const core::EntityId id = rows.ids.emplace_back(csv_.Unsigned(id_));
  for (const size_t axis : axes_) rows.positions.push_back(csv_.Real(axis, core::Sign::kAny));
  rows.radii.push_back(csv_.RealOrZero(radius_, core::Sign::kNonNegative));
  rows.tags.push_back(csv_.IsFilled(tags_) ? csv_.Unsigned(*tags_) : 0);
  for (const OptionalColumn axis : velocity_) {
    extras.velocities.push_back(csv_.RealOrZero(axis, core::Sign::kAny));
  }
  if (body_) extras.bodies.push_back(csv_.Text(*body_, core::kMaxNameBytes));
  if (!orientation_.empty()) {
    const core::Orientation turn = ReadOrientation(id);
    extras.orientations.insert(extras.orientations.end(), turn.begin(), turn.end());
  }
  if (group_) extras.groups.push_back(csv_.IsEmpty(*group_) ? 0 : csv_.Unsigned(*group_));
  if (phase_) {
    extras.phases.push_back(csv_.IsEmpty(*phase_) ? 0 : csv_.Integer(*phase_, 0, UINT32_MAX));
  }
  if (sight_) extras.sights.push_back(csv_.RealOrZero(sight_, core::Sign::kNonNegative));
  if (visible_range_) {
    extras.visible_ranges.push_back(csv_.RealOrZero(visible_range_, core::Sign::kNonNegative));
  }
  if (track_) table_.vehicles.push_back(ReadVehicle());
  return id;
}

core::Orientation EntityReader::ReadOrientation(core::EntityId id) {
  if (std::ranges::none_of(orientation_, [this](OptionalColumn c) { return csv_.IsFilled(c); })) {
    return core::kUnturned;
  }
  // An empty qw beside other values could as well mean 1 as 0, so it is an error.
  core::Orientation orientation = {csv_.Real(*orientation_[0], core::Sign::kAny)};
  for (size_t i = 1; i < orientation_.size(); ++i) {
    orientation[i] = csv_.RealOrZero(orientation_[i], core::Sign::kAny);
  }
  const absl::Status status =
      core::CheckValues({.name = "qw, qx, qy, qz", .holds = core::Holds::kOrientation}, orientation,
                        table_.dimensions, {&id, 1});
  if (!status.ok()) csv_.Fail(std::string(status.message()));
  return orientation;
}

VehicleRow EntityReader::ReadVehicle() {
  VehicleRow vehicle{.track = csv_.Text(*track_, core::kMaxNameBytes)};
  if (csv_.IsFilled(along_)) vehicle.along = csv_.Real(*along_, core::Sign::kAny);
  vehicle.offset = csv_.RealOrZero(offset_, core::Sign::kAny);
  if (csv_.IsFilled(distance_)) vehicle.distance = csv_.Integer(*distance_, INT32_MIN, INT32_MAX);
  vehicle.cross = csv_.RealOrZero(cross_, core::Sign::kAny);
  if (csv_.IsFilled(offset_) && !vehicle.along) csv_.Fail("offset: needs an along beside it");
  if (csv_.IsFilled(cross_) && !vehicle.distance) csv_.Fail("cross: needs a distance beside it");
  if (vehicle.track.empty() && (vehicle.along || vehicle.distance)) {
    csv_.Fail("track: the cell is empty, but the row has a place");
  }
  return vehicle;
}

EntityTable EntityReader::Finish() && {
  // Only worlds of 2 and 3 dimensions may have the column at all.
  if (!IsUsed(table_.rows.extras.orientations, core::kUnturned))
    table_.rows.extras.orientations.clear();
  return std::move(table_);
}

}  // namespace ambit::cli
