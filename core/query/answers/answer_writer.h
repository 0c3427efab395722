#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/float_filter/candidates.h"
#include "core/query/answers/ranking.h"
#include "core/query/job.h"
#include "core/query/question.h"

namespace ambit::core {

struct Obstacle;

// Writes one thread's share of a query's answers.
class alignas(64) AnswerWriter {
 public:
  // `rows` counts what all the query's writers have written. The arguments must outlive the
  // writing.
  void Start(const Job& job, int worker, std::atomic<size_t>& rows);

  // Whether WriteNamed() takes ids that are already in the column of narrow ones.
  bool names_in_place() const { return plain_ && narrow_; }
  // How WriteNamed() takes entities.
  Naming naming() const { return naming_; }

  // Applies the query's distance bound, order and limit to what its region selected, and writes it.
  // May overwrite `found`.
  void WriteSelected(Question question, std::span<Slot> found);
  // Writes what several questions selected, named as naming() says. Each has `found` up to its
  // value in `ends`. If names_in_place(), they must instead have just been appended to their
  // column.
  void WriteNamed(std::span<const Question> questions, std::span<uint32_t> found,
                  std::span<const size_t> ends);
  // The same for slots, however entities are named.
  void WriteSlots(std::span<const Question> questions, std::span<Slot> found,
                  std::span<const size_t> ends) {
    if (names_in_place()) WriteIds(found);
    WriteNamed(questions, found, ends);
  }

  // Writes an answer whose rows are in their final order: the ids and entity fields of as many of
  // `slots` as the limit keeps. Returns how many rows that is, for which the caller appends any
  // other columns; 0 for a count, or if the question failed for its size.
  size_t Write(Question question, std::span<const Slot> slots);
  // Starts an answer of `count` rows, and returns how many of them to keep, as Write() does. The
  // caller appends every column, ids too.
  size_t Open(Question question, size_t count);
  // Open() for rows that are not entities: the caller appends every column but ids.
  size_t OpenWithoutIds(Question question, size_t count);
  AnswerColumns& columns() { return job_->answers.shards_[worker_]; }
  void Append(const Contact& contact);
  // Each appends the id and the fields of a row that may be either.
  void AppendEntity(Question question, Slot slot);
  void AppendObstacle(const Obstacle& obstacle);

  // A line of sight or a fit gets the row of kUnknownBlocker, so that it never reads as clear.
  void Fail(size_t question, Outcome outcome);

  // Whether the query has too many rows or was cancelled, so that further work would be wasted.
  // Cheap enough to ask after every question.
  bool ShouldStop();
  // Tells ShouldStop() of work that wrote no rows, as how many it could have written in the time.
  void CountWork(size_t rows) { work_since_poll_ += rows; }

  // The point that the question's distances are measured from.
  void ReadOrigin(Question question, double* origin) const;
  Coordinates DistanceOrigin(Question question) const {
    Coordinates origin{};
    ReadOrigin(question, origin.data());
    return origin;
  }

  void Prefetch(size_t question) const { __builtin_prefetch(&job_->answers.entries_[question], 1); }

 private:
  // Returns the entities that the distance bound and the limit keep, in the order that was asked
  // for.
  std::span<Slot> Arrange(Question question, std::span<Slot> found);
  void WriteIds(std::span<const Slot> slots);
  void WriteFields(Question question, std::span<const Slot> slots);
  // Appends a row whose fields are blank, but for its contact.
  void AppendBlank(EntityId id, bool is_obstacle);

  const Job* job_ = nullptr;
  uint16_t worker_ = 0;
  bool plain_ = false;  // Each answer is every id found and nothing else, in any order.
  bool narrow_ = false;
  Naming naming_;
  std::atomic<size_t>* rows_ = nullptr;
  size_t rows_counted_ = 0;
  size_t question_work_ = 0;
  size_t work_since_poll_ = 0;
  Ranking ranking_;
  Buffer<Slot> sorted_;
  Buffer<double> distances_;
};

}  // namespace ambit::core
