#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "ambit/point.h"
#include "ambit/status.h"

namespace ambit {

namespace internal {
struct Access;
struct AnswersData;
struct ReplyData;
}  // namespace internal

// Names a query within its tick, and finds its answers in the reply.
struct QueryTicket {
  uint32_t index = 0;
};

// One question's answer. A column that was not asked for is empty, as `ids` is for a count. The
// spans point into the Reply, and last as long as it or a copy of it does.
struct Answer {
  Status status;  // Not OK if this question, or its whole query, failed. There are then no rows.
  size_t count = 0;
  std::span<const EntityId> ids;
  std::span<const double> positions;  // A point per id.
  std::span<const double> radii;
  std::span<const uint64_t> tags;
  std::span<const double> distances;
};

// The answers to one query, by question: a view into a Reply.
class Answers {
 public:
  // Not OK if the whole query failed.
  const Status& status() const;
  // The number of questions.
  size_t size() const;
  // Aborts unless question < size().
  Answer operator[](size_t question) const;

 private:
  friend struct internal::Access;

  explicit Answers(const internal::AnswersData* data) : data_(data) {}

  const internal::AnswersData* data_;
};

// What a tick that was applied returned. Immutable, and cheap to copy.
class Reply {
 public:
  // Requires a ticket from the tick that this replies to.
  Answers operator[](QueryTicket ticket) const;

  // Counts up from 1 with each tick sent through one World.
  uint64_t sequence() const;
  // The epoch and version of the world that the questions saw.
  uint64_t epoch() const;
  uint64_t version() const;
  // As set on the tick.
  std::optional<uint64_t> frame() const;
  std::optional<double> time() const;

  // Ids that named no entity. These are ordinary races, not errors.
  std::span<const EntityId> unknown_removes() const;
  std::span<const EntityId> unknown_patches() const;
  std::span<const EntityId> unknown_moves() const;

 private:
  friend struct internal::Access;

  explicit Reply(std::shared_ptr<const internal::ReplyData> data) : data_(std::move(data)) {}

  std::shared_ptr<const internal::ReplyData> data_;
};

}  // namespace ambit
