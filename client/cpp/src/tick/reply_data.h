#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ambit/point.h"
#include "ambit/reply.h"
#include "ambit/status.h"
#include "client/cpp/src/watch/event_columns.h"
#include "proto/wire/messages.h"

namespace ambit::internal {

// One query's pieces, joined.
struct AnswersData : wire::Answers {
  struct Failure {
    uint32_t question;
    Status status;
  };

  size_t widened = 0;  // How many of the first ids came as `ids_u32`.

  Status status;
  uint64_t lost_replies = 0;    // To earlier ticks of the same World.
  std::vector<size_t> starts;   // Question q has rows starts[q] to starts[q + 1].
  std::vector<Failure> failed;  // By question.
  AnswersView view;
};

// The questions that one ticket asked: all of a query's, or one.
struct TicketData {
  const AnswersData* answers;
  size_t first = 0;
  size_t questions = 0;
  // Where the rows of one question start and end, counting from its own. For the C interface.
  std::array<size_t, 2> own_starts = {};
};

struct ReplyData {
  uint64_t sequence = 0;
  uint64_t epoch = 0;
  uint64_t version = 0;
  std::optional<uint64_t> frame;
  std::optional<double> time;
  bool restoring = false;
  std::vector<EntityId> unknown_removes;
  std::vector<EntityId> unknown_patches;
  std::vector<EntityId> unknown_moves;
  std::vector<EntityId> unknown_placings;
  std::vector<EntityId> unknown_obstacles;
  std::vector<AnswersData> answers;  // By query, as they were sent.
  std::vector<TicketData> tickets;

  // Filled in as the game takes the reply.
  std::shared_ptr<EventColumns> events;  // Null if there are none.
  bool ownership_begun = false;
  bool recovered = false;
  bool writer_lost = false;
  std::vector<std::string> left_out;
};

}  // namespace ambit::internal
