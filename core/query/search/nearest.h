#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/float_filter/shortlist.h"
#include "core/query/answers/answer_writer.h"
#include "core/query/answers/ranking.h"
#include "core/query/batch/leaf_lister.h"
#include "core/query/batch/question_loop.h"
#include "core/query/filters/region_filter.h"
#include "core/query/job.h"
#include "core/query/search/nearest_kernels.h"

namespace ambit::core {

// Answers groups of questions for the nearest entities. Each thread has its own.
//
// Neighbours find their k-th nearest at much the same distance. So a group guesses a radius from
// the answers before it, shares one shortlist of what is that near, and each question ranks the few
// that it touches. A question for which the guess falls short makes its own descent: the guess
// decides only the speed.
class alignas(64) NearestSearch {
 public:
  // `job` must outlive the answering.
  void Start(const Job& job);

  void Answer(std::span<const Question> group, AnswerWriter& writer);

 private:
  // A running mean and spread of how far the questions have had to look.
  class RadiusEstimate {
   public:
    void Observe(double distance);
    // A distance that few have had to pass. Nothing until some have been observed.
    std::optional<double> Guess() const;

   private:
    int observed_ = 0;
    double mean_ = 0;
    double variance_ = 0;
  };

  // The arguments of a descent.
  struct Target {
    bool operator==(const Target&) const = default;

    Coordinates origin;
    double range;
  };

  // Returns false if sharing would not pay.
  bool MakeShortlist(std::span<const Question> group, const AnswerWriter& writer);
  // Each leaves a question's answer in `answer_`. RankTouched() returns false if it cannot tell.
  bool RankTouched(size_t index, Question question, std::span<const Slot> touched);
  void Descend(Question question, const Coordinates& origin);

  double RangeOf(Question question) const;
  Slot Skipped(Question question) const;

  const Job* job_ = nullptr;
  size_t limit_ = 0;
  bool same_region_ = false;  // For every question.
  double largest_radius_ = 0;
  RegionFilter filter_;
  RadiusEstimate radius_estimate_;

  FloatFilter float_filter_;  // The sphere of the guess.
  LeafLister lister_;
  Shortlist shortlist_;
  Shortlist::Narrowing narrowing_{};
  Buffer<Slot> touched_;
  Buffer<double> distances_;
  Ranking sorting_;

  NearestDescent descent_;
  std::optional<Target> ranked_for_;  // The descent whose result `ranked_` still is.
  std::span<const Ranking::Entry> ranked_;
  Buffer<Slot> answer_;
};

// Answers region queries that keep only what is near a point, searching no more of the region than
// that takes. Keeps its working memory from one to the next.
//
// Threads: one at a time for each runner.
class NearestRunner {
 public:
  // Whether a region query is for the k nearest, or has a max_distance, and is exact.
  static bool Suits(const Query& query);

  // Requires a query that suits.
  void Run(const Job& job);

 private:
  QuestionLoop loop_;
  std::vector<NearestSearch> searches_;  // By worker.
};

}  // namespace ambit::core
