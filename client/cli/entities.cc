#include "client/cli/entities.h"

#include "client/cli/connection.h"
#include "client/cli/progress_bar.h"
#include "core/base/checks.h"

namespace ambit::cli {

absl::StatusOr<World> LoadEntities(const Client& client, const std::string& world_name,
                                   const core::EntityTable& table) {
  constexpr size_t kRowsPerReport = 16384;
  ProgressBar bar("Sending");
  Tick tick(table.dimensions);
  for (size_t row = 0; row < table.size(); ++row) {
    // The last quarter of the bar is the wait for the reply.
    if (row % kRowsPerReport == 0) bar.Show(0.75 * row / table.size());
    AMBIT_RETURN_IF_ERROR(FromSdk(tick.Upsert({.id = table.rows.ids[row],
                                               .position = table.position(row),
                                               .radius = table.rows.radii[row],
                                               .tags = table.rows.tags[row]})));
  }
  absl::StatusOr<World> world =
      FromSdk(client.CreateWorld(world_name, {.dimensions = table.dimensions}));
  AMBIT_RETURN_IF_ERROR(world.status());
  AMBIT_RETURN_IF_ERROR(FromSdk(world->Run(tick, kPatientCall).status()));
  return world;
}

Query AllEntities() {
  return Query(Everything()).OrderById().WithPositions().WithRadii().WithTags();
}

core::EntityTable ToTable(const Answer& answer, int dimensions) {
  return {.dimensions = dimensions,
          .rows = {.ids = {answer.ids.begin(), answer.ids.end()},
                   .positions = {answer.positions.begin(), answer.positions.end()},
                   .radii = {answer.radii.begin(), answer.radii.end()},
                   .tags = {answer.tags.begin(), answer.tags.end()}}};
}

absl::StatusOr<Answer> OnlyAnswer(const Reply& reply, QueryTicket ticket) {
  const Answers answers = reply[ticket];
  AMBIT_RETURN_IF_ERROR(FromSdk(answers.status()));
  Answer answer = answers[0];
  AMBIT_RETURN_IF_ERROR(FromSdk(answer.status));
  return answer;
}

}  // namespace ambit::cli
