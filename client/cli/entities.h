// Whole worlds, to and from a server.
#pragma once

#include <chrono>
#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "core/text/entity_file.h"

namespace ambit::cli {

// A command's ticks may carry a whole world, and no frame waits on them.
inline constexpr CallOptions kPatientCall = {.timeout = std::chrono::minutes(10)};

// Creates the world if need be, and upserts every row in one tick.
absl::StatusOr<World> LoadEntities(const Client& client, const std::string& world_name,
                                   const core::EntityTable& table);

// Asks for every field of every entity, by id. ToTable() takes its answer.
Query AllEntities();
core::EntityTable ToTable(const Answer& answer, int dimensions);

// The answer to a query that asks one question.
absl::StatusOr<Answer> OnlyAnswer(const Reply& reply, QueryTicket ticket);

}  // namespace ambit::cli
