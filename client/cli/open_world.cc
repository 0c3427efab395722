#include "client/cli/open_world.h"

#include <utility>

#include "client/cli/entities.h"
#include "client/cli/tracks.h"
#include "core/base/checks.h"

namespace ambit::cli {

absl::StatusOr<Answered> OpenWorld::Ask(const std::vector<Query>& queries) {
  Tick tick = world.NewTick();
  AMBIT_RETURN_IF_ERROR(DefineBodies(std::exchange(bodies_to_define, {}), tick));
  AMBIT_RETURN_IF_ERROR(DefineTracks(std::exchange(tracks_to_define, {}), tick));
  std::vector<QueryTicket> tickets;
  for (const Query& query : queries) {
    const absl::StatusOr<QueryTicket> ticket = FromSdk(tick.Ask(query));
    AMBIT_RETURN_IF_ERROR(ticket.status());
    tickets.push_back(*ticket);
  }
  const absl::StatusOr<Reply> reply = FromSdk(world.Run(tick, kPatientCall));
  AMBIT_RETURN_IF_ERROR(reply.status());

  Answered answered{.reply = *reply};
  for (const QueryTicket ticket : tickets) {
    const Answers answers = answered.reply[ticket];
    AMBIT_RETURN_IF_ERROR(FromSdk(answers.status()));
    AMBIT_RETURN_IF_ERROR(FromSdk(answered.answers.emplace_back(answers[0]).status));
  }
  return answered;
}

absl::StatusOr<WorldInfo> OpenWorld::Info() const {
  return FromSdk(connection.client.GetWorldInfo(world.name()));
}

}  // namespace ambit::cli
