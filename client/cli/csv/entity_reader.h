// The entity columns, which entity files and traces share.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "client/cli/csv/csv_reader.h"
#include "client/cli/csv/entity_table.h"

namespace ambit::cli {

bool IsEntityColumn(std::string_view name);

// Gathers a table from the rows of `csv`, which must outlive it and receives any error.
class EntityReader {
 public:
  // Finds the columns in the header.
  explicit EntityReader(CsvReader& csv);

  // Adds the current row to the table, and returns its id.
  core::EntityId ReadRow();

  EntityTable Finish() &&;

 private:
  void FindOrientationColumns();
  core::Orientation ReadOrientation(core::EntityId id);
  VehicleRow ReadVehicle();

  CsvReader& csv_;
  size_t id_;
  std::vector<size_t> axes_;
  OptionalColumn radius_;
  OptionalColumn tags_;
  std::vector<OptionalColumn> velocity_;
  OptionalColumn body_;
  OptionalColumn group_;
  OptionalColumn phase_;
  OptionalColumn sight_;
  OptionalColumn visible_range_;
  OptionalColumn track_;
  OptionalColumn along_;
  OptionalColumn offset_;
  OptionalColumn distance_;
  OptionalColumn cross_;
  std::vector<OptionalColumn> orientation_;  // Empty if the file has none.
  EntityTable table_;
};

}  // namespace ambit::cli
