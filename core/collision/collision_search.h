#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/collision/sweep_search.h"
#include "core/level/lines.h"
#include "core/query/answers/answer_writer.h"
#include "core/query/answers/ranking.h"
#include "core/query/batch/question_loop.h"
#include "core/query/filters/region_filter.h"
#include "core/query/job.h"
#include "core/query/search/nearby.h"
#include "core/region/program.h"

namespace ambit::core {

// Answers the questions of a collision query other than Pairs. Each thread has its own.
class alignas(64) CollisionSearch {
 public:
  // `body` is the one that the query names, if it does. Both must outlive the answering.
  void Start(const Job& job, const Body* body);

  // Writes the answers that the level alone settles, and returns the other questions, which last
  // until the next call.
  std::span<const Question> SettleLines(std::span<const Question> group, AnswerWriter& writer);
  // Requires a question that SettleLines() has returned.
  void Answer(Question question, AnswerWriter& writer);

 private:
  // Sets the ray of a cast or a line of sight, and its filter. Returns false if it has no target.
  bool Aim(Question question, Ray& ray, ObstacleFilter& filter);
  Ray RayBetween(const Coordinates& from, const Coordinates& to, Ends ends) const;
  // Returns the target's slot, or kNone.
  Slot Aim(const LineOfSight& line, Question question, Coordinates& eye, Coordinates& end) const;

  void Answer(const Cast& cast, Question question, AnswerWriter& writer);
  void Answer(const LineOfSight& line, Question question, AnswerWriter& writer);
  void Answer(const Course& course, Question question, AnswerWriter& writer);
  void Answer(const Fit& fit, Question question, AnswerWriter& writer);
  void Answer(const Touch& touch, Question question, AnswerWriter& writer);
  void Answer(const ObstacleContacts& contacts, Question question, AnswerWriter& writer);
  void Answer(const Ground& ground, Question question, AnswerWriter& writer);

  // Each finds the obstacles that are met: by a ray, or by a sweep.
  void MeetLevel(const Ray& ray);
  void MeetLevel(const Sweep& sweep);
  // Starts the ranking with the obstacles that were found, by their fractions of `duration`.
  void RankObstacles(double duration);
  // Null if the entry is an entity.
  const ObstacleHit* ObstacleOf(const Ranking::Entry& entry) const;

  // Each writes the obstacles that were found, and some entities.
  //
  // Those that a sweep hits, with its times in `times`, which is one of the writer's columns.
  void WriteHits(const Sweep& sweep, Question question, AnswerWriter& writer,
                 Buffer<double>& times);
  // By id, those in a vicinity for which `overlaps` is true.
  void WriteOverlaps(const Vicinity& vicinity, absl::FunctionRef<bool(const Solid&)> overlaps,
                     Question question, AnswerWriter& writer);
  // Writes what the ranking has kept, and returns the entries that became rows.
  std::span<const Ranking::Entry> WriteRanked(Question question, AnswerWriter& writer);

  // Puts a question's row of a column of points where its placement says.
  Coordinates Place(const std::vector<double>& points, Placement placement,
                    Question question) const;
  // The query's body at a question's pose, or a point there if it has none.
  Solid Pose(const std::vector<double>& positions, const std::vector<double>& orientations,
             Placement placement, Question question) const;

  const Job* job_ = nullptr;
  const Body* body_ = nullptr;
  bool keeps_to_phase_ = false;
  const Motion* velocities_ = nullptr;  // Kept by the snapshot. Set only for a course.
  Solid anchor_;                        // Of the question being answered, if it has one.
  RegionFilter filter_;
  Program shape_;  // A fit's.
  Ranking ranking_;
  Buffer<Slot> slots_;

  const Level* level_ = nullptr;  // Null if it is empty.
  bool meets_entities_ = false;
  bool counts_blockers_ = false;
  Buffer<Line> lines_;
  Buffer<Question> open_;
  ObstacleFilter obstacle_filter_;
  std::vector<ObstacleHit> obstacle_hits_;
};

// Answers every collision question but Pairs, and keeps the working memory from one to the next. A
// query that names a body the scene lacks fails alone, with NotFound.
//
// Threads: one at a time for each runner.
class CollisionRunner {
 public:
  void Run(const Job& job);

 private:
  QuestionLoop loop_;
  std::vector<CollisionSearch> searches_;  // By worker.
};

}  // namespace ambit::core
