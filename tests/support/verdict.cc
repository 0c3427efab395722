#include "tests/support/verdict.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace ambit::test {
namespace {

using oracle::Id;
using oracle::Order;

// Those of `ids` that are not in `others`, ascending.
std::vector<Id> Without(std::vector<Id> ids, std::vector<Id> others) {
  std::ranges::sort(ids);
  std::ranges::sort(others);
  std::vector<Id> rest;
  std::ranges::set_difference(ids, others, std::back_inserter(rest));
  return rest;
}

}  // namespace

Verdict::Verdict(const oracle::World& world, const oracle::Question& question,
                 const oracle::Options& options)
    : world_(world),
      question_(question),
      options_(options),
      exact_(oracle::Answer(world, question, options)) {}

std::string Verdict::Fault(const Observed& observed, double stretch) {
  if (!exact_) {
    return observed == Observed{.anchor_missing = true} ? "" : "answered without its anchor";
  }
  if (observed.anchor_missing) return "its anchor was not found";
  if (observed.ids.size() != (options_.count_only ? 0 : observed.count)) {
    return "the count does not fit the ids";
  }
  const std::string fault = MembersFault(observed, options_.conservative ? stretch : 1);
  return fault.empty() ? ColumnsFault(observed) : fault;
}

std::string Verdict::MembersFault(const Observed& observed, double stretch) {
  const size_t limit = options_.limit.value_or(UINT32_MAX);
  if (options_.count_only) {
    const size_t most = std::min(limit, stretch == 1 ? exact_->size() : Allowed(stretch).size());
    if (exact_->size() <= observed.count && observed.count <= most) return "";
    return "counted " + std::to_string(observed.count) + " for " + std::to_string(exact_->size());
  }

  Ids ids = observed.ids;
  if (options_.order == Order::kAny && !options_.limit) std::ranges::sort(ids);
  if (ids == *exact_) return "";

  const Ids extra = Without(ids, Allowed(stretch));
  if (!extra.empty()) return "has too many of " + Describe(extra[0]);
  // The answer must be the start of the list that holds both it and the exact one.
  Ids merged = Without(*exact_, ids);
  merged.insert(merged.end(), ids.begin(), ids.end());
  oracle::Sort(world_, question_, options_.order, merged);
  if (merged.size() > limit) merged.resize(limit);
  if (ids == merged) return "";
  const Ids lost = Without(merged, ids);
  if (!lost.empty()) return "lacks " + Describe(lost[0]);
  return ids.size() > limit ? "is over its limit" : "is out of order";
}

std::string Verdict::ColumnsFault(const Observed& observed) const {
  Observed right;
  if (options_.positions || options_.radii || options_.tags || options_.distances) {
    for (const Id id : observed.ids) {
      const oracle::Entity& entity = world_.at(id);
      if (options_.positions)
        std::ranges::copy(entity.position, std::back_inserter(right.positions));
      if (options_.radii) right.radii.push_back(entity.radius);
      if (options_.tags) right.tags.push_back(entity.tags);
      if (options_.distances) {
        right.distances.push_back(Distance(DistanceOrigin(world_, question_), entity));
      }
    }
  }
  if (observed.positions != right.positions) return "has the wrong positions";
  if (observed.radii != right.radii) return "has the wrong radii";
  if (observed.tags != right.tags) return "has the wrong tags";
  if (observed.distances != right.distances) return "has the wrong distances";
  return "";
}

const Verdict::Ids& Verdict::Allowed(double stretch) {
  const auto [entry, added] = allowed_.try_emplace(stretch);
  if (added) {
    entry->second =
        oracle::Answer(world_, question_, {.include_anchor = options_.include_anchor}, stretch)
            .value();
  }
  return entry->second;
}

std::string Verdict::Describe(Id id) const {
  const std::string text = "id " + std::to_string(id);
  if (!world_.contains(id)) return text + ", which does not exist";
  const oracle::Entity& entity = world_.at(id);
  return text + ", " + ToExpression(oracle::Sphere{entity.position, entity.radius}) +
         " with tags " + std::to_string(entity.tags);
}

}  // namespace ambit::test
