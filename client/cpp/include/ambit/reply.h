#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "ambit/events.h"
#include "ambit/fields.h"
#include "ambit/point.h"
#include "ambit/status.h"
#include "ambit/track.h"

namespace ambit {

namespace internal {
struct Access;
struct ReplyData;
struct TicketData;

// What it takes to find an answer, where the game's compiler can see it.
struct AnswersView {
  AnswerSpans columns;
  size_t dimensions = 0;
  bool all_answered = false;
};
}  // namespace internal

// Names a query within its tick, and finds its answers in the reply.
struct QueryTicket {
  uint32_t index = 0;
};

// The answer to an Overtake.
struct Passing {
  struct Side {
    // From the vehicle's side to the track's edge, or to the next vehicle abreast. Never below 0.
    double free_width = 0;
    GroundPoint steering_point;  // In the middle of that.
  };

  // The left, if they are equal.
  const Side& roomier() const { return right.free_width > left.free_width ? right : left; }

  EntityId ahead = 0;
  double gap = 0;
  TrackDistance gap_distance = 0;
  Side left;
  Side right;
};

// The id in the one row of a LineOfSight or a Fit that failed.
inline constexpr EntityId kUnknownBlocker = UINT64_MAX;

// One question's answer. A column that was not asked for is empty, as `ids` is for a count. The
// spans point into the Reply, and last as long as it or a copy of it does.
struct Answer : AnswerSpans {
  // Not OK if this question, or its whole query, failed. There are then no rows, except that a
  // LineOfSight or a Fit has a blank one, of kUnknownBlocker, so that it never reads as clear.
  Status status;
  size_t count = 0;

  // Whether the question was answered, and nothing is in the way.
  bool clear() const { return status.ok() && count == 0; }

  // A row of the columns. Each aborts unless the answer has that row of those columns.
  TrackPosition place(size_t row = 0) const;
  GroundPoint ground_point(size_t row = 0) const;
  // Of an Overtake. Empty if no one is ahead, or the question failed.
  std::optional<Passing> passing() const;
};

// The answers to one query, by question: a view into a Reply.
class Answers {
 public:
  // Not OK if the whole query failed.
  const Status& status() const;
  // The number of questions.
  size_t size() const { return size_; }
  // Aborts unless question < size(). It is inline, so a column that is not read costs nothing.
  [[gnu::always_inline]] Answer operator[](size_t question) const {
    const bool answered = view_->all_answered && question < size();
    const Status* status = answered ? nullptr : &StatusOf(question);
    // The questions of a query that failed share whatever rows it has.
    const size_t begin = answered || this->status().ok() ? starts_[question] : 0;
    const size_t count = starts_[question + 1] - begin;
    return {internal::RowsOf(view_->columns, begin, count, view_->dimensions),
            answered ? Status() : *status, count};
  }
  // Numbers the reports to a ContactTracker's query; otherwise 0.
  uint64_t report() const;

 private:
  friend struct internal::Access;

  explicit Answers(const internal::TicketData* data);
  const Status& StatusOf(size_t question) const;

  const internal::TicketData* data_;
  const internal::AnswersView* view_;
  const size_t* starts_;
  size_t size_;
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
  std::span<const EntityId> unknown_placings() const;  // Of the calls that name a track.
  // Ids that named no obstacle.
  std::span<const EntityId> unknown_obstacles() const;

  // What has changed in this World's watches since the Reply taken before. That includes the events
  // of replies that came too late, and of those still queued that Run() overtook.
  Events events() const;
  // The members whose turn has come in the same ticks. See WatchSpec::Budget().
  Due due() const;

  // The World has a grace period, and owned nothing until now. If this is not its first reply, the
  // grace ran out and its entities were removed. Without WorldOptions::recover, send them again.
  bool ownership_begun() const;

  // The World has sent its state again since the Reply taken before. History was lost.
  bool recovered() const;
  // Other writers have yet to return after a restart. Answers may lack their entities, and watches
  // report nothing until they are back.
  bool restoring() const;
  // Since the last reply, the world has stopped waiting for a writer that it had before a restart.
  // What only that writer held is gone, unless it returns after all.
  bool writer_lost() const;
  // The writes of an outage that the server would have refused, such as of an unknown body: a
  // message for each, up to a thousand. They changed nothing, and the rest of their ticks applied.
  std::span<const std::string> left_out() const;

 private:
  friend struct internal::Access;

  explicit Reply(std::shared_ptr<internal::ReplyData> data) : data_(std::move(data)) {}

  std::shared_ptr<internal::ReplyData> data_;
};

}  // namespace ambit
