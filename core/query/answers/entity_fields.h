// The columns of an answer that are an entity's own: all but its id, distance and contact.
#pragma once

#include <span>

#include "core/query/answers/answers.h"
#include "core/schema/values.h"
#include "core/world/scene.h"

namespace ambit::core {

// Appends a row for each entity to each of those columns that `fields` asks for.
void AppendFieldsOfSlots(const Scene& scene, const Fields& fields, std::span<const Slot> slots,
                         AnswerColumns& out);
// As AppendFieldsOfSlots(), for entities that are known by their rows.
void AppendFieldsOfRows(const Scene& scene, const Fields& fields, std::span<const Row> rows,
                        AnswerColumns& out);

}  // namespace ambit::core
