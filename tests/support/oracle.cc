#include "tests/support/oracle.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace ambit::oracle {

std::vector<Id> Select(const World& world, const Region& region, double stretch) {
  std::vector<Id> ids;
  for (const auto& [id, entity] : world) {
    if (Selects(region, entity, stretch)) ids.push_back(id);
  }
  return ids;
}

std::optional<std::vector<Id>> Answer(const World& world, const Question& question,
                                      const Options& options, double stretch) {
  Region region = question.region;
  if (question.anchor) {
    if (!world.contains(*question.anchor)) return std::nullopt;
    Place(region, world.at(*question.anchor));
  }
  std::vector<Id> ids = Select(world, region, stretch);
  if (question.anchor && !options.include_anchor) std::erase(ids, *question.anchor);
  if (options.order == Order::kDistance) Sort(world, question, options.order, ids);
  if (options.limit && ids.size() > *options.limit) ids.resize(*options.limit);
  return ids;
}

const Point& DistanceOrigin(const World& world, const Question& question) {
  return question.distance_from.empty() ? world.at(question.anchor.value()).position
                                        : question.distance_from;
}

void Sort(const World& world, const Question& question, Order order, std::vector<Id>& ids) {
  if (order != Order::kDistance) return std::sort(ids.begin(), ids.end());
  const Point& from = DistanceOrigin(world, question);
  std::vector<std::pair<double, Id>> ranked;
  ranked.reserve(ids.size());
  for (const Id id : ids) ranked.emplace_back(Distance(from, world.at(id)), id);
  std::ranges::sort(ranked);
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = ranked[i].second;
}

}  // namespace ambit::oracle
