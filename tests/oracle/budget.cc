#include "tests/oracle/budget.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ambit::oracle {

void Scores::Follow(const Members& members, const std::set<Id>& removed) {
  std::erase_if(scores_, [&](const auto& entry) {
    return !members.contains(entry.first) || removed.contains(entry.first);
  });
  for (const auto& [id, band] : members) scores_.try_emplace(id);
}

Scores::Turn Scores::Tick(const Stage& stage, const Watch& watch) {
  size_t newcomers = 0;
  bool any_unscored = false;
  for (auto& [id, score] : scores_) {
    if (score.is_new) ++newcomers;
    if (!std::exchange(score.scored, true)) any_unscored = true;
    const Finding distance = DistanceIn(stage, watch, id);
    const double priority = stage.world().at(id).priority;
    score.lo += priority / (1 + distance.hi);
    score.hi += priority / (1 + distance.lo);
  }

  Turn turn;
  if (newcomers < watch.budget) {
    crowded_ticks_ = 0;
  } else if (any_unscored && ++crowded_ticks_ == 16) {
    crowded_ticks_ = 0;
    turn.by_score_alone = true;
  }

  using Rank = std::tuple<bool, double, Id>;
  std::vector<std::pair<Rank, Rank>> ranks;  // The best and the worst that each may have.
  for (const auto& [id, score] : scores_) {
    const bool waits = !score.is_new && !turn.by_score_alone;
    ranks.push_back({{waits, -score.hi, id}, {waits, -score.lo, id}});
  }
  std::ranges::sort(ranks);
  for (size_t i = 0; i < std::min<size_t>(ranks.size(), watch.budget); ++i) {
    const auto& [best, worst] = ranks[i];
    if (ranks.size() > watch.budget && worst > ranks[watch.budget].first) turn.in_doubt = true;
    turn.due.push_back(std::get<Id>(best));
    scores_[turn.due.back()] = {.is_new = false, .scored = true};
  }
  std::ranges::sort(turn.due);
  return turn;
}

}  // namespace ambit::oracle
