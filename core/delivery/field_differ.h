#pragma once

#include <array>
#include <span>

#include "core/base/buffer.h"
#include "core/delivery/entity_values.h"
#include "core/query/answers/answers.h"
#include "core/watch/row_changes.h"
#include "core/world/snapshot.h"
#include "core/world/writes.h"

namespace ambit::core {

// Finds whose fields a version changes, by reading them before and after it. It reads only the
// fields that each write gives, so it costs in proportion to the writes.
//
// Threads: one at a time.
class FieldDiffer {
 public:
  // Remembers those of `fields` that `writes` may change.
  void BeforeWrite(const Snapshot& world, const Writes& writes, FieldBits fields);
  // Adds what the last BeforeWrite()'s writes changed to `changes`, which has noted `written`. That
  // must be detailed if positions are among the fields, since it has the earlier centres.
  void AfterWrite(const Snapshot& world, const Changes& written, RowChanges& changes);

  // The fields that the last BeforeWrite() found worth comparing.
  FieldBits compared() const { return compared_; }

 private:
  // Lists those of the entities that exist for each of `fields`.
  void ListIds(const Snapshot& world, std::span<const EntityId> ids, FieldBits fields,
               bool only_vehicles = false);
  void ListRows(std::span<const Row> rows, FieldBits fields);
  void ListVehicles(const Snapshot& world, const Writes& writes, FieldBits fields);

  FieldBits compared_ = 0;
  // By field's number: the rows to compare, which may be repeated. Counts only with `compared_`.
  std::array<Buffer<Row>, kFieldNumbers> written_;
  AnswerColumns before_;  // Each column has a row for each in its field's list.
  AnswerColumns after_;
  Buffer<Row> rows_;
};

}  // namespace ambit::core
