#include "tests/harness/verdict.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "tests/oracle/contact.h"
#include "tests/oracle/describe.h"

namespace ambit::test {
namespace {

using oracle::Entity;
using oracle::Point;
using oracle::Row;
using oracle::RowKey;
using oracle::ToText;
using oracle::Truth;

// Null if there is none.
const Row* Find(const std::vector<Row>& rows, const RowKey& key) {
  const auto row = std::ranges::lower_bound(rows, key, {}, &Row::key);
  return row != rows.end() && row->key == key ? &*row : nullptr;
}

std::vector<RowKey> KeysOf(const Observed& observed) {
  std::vector<RowKey> keys(observed.ids.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = {observed.ids[i], observed.other_ids.empty() ? 0 : observed.other_ids[i]};
  }
  return keys;
}

// Fractions, times or distances; an answer has at most one of them.
const std::vector<double>& ValuesOf(const Observed& observed) {
  if (!observed.fractions.empty()) return observed.fractions;
  return observed.times.empty() ? observed.distances : observed.times;
}

Point RowOf(const std::vector<double>& column, size_t row, const Observed& observed) {
  const size_t width = column.size() / observed.ids.size();
  return {column.data() + row * width, column.data() + (row + 1) * width};
}

Contact ContactAt(const Observed& observed, size_t row) {
  return {observed.first_spheres[row], observed.second_spheres[row],
          RowOf(observed.contact_points, row, observed), RowOf(observed.normals, row, observed),
          observed.depths[row]};
}

// Whatever rounding does to one, it does to the other.
bool AreTwins(const Entity& a, const Entity& b) {
  return std::tie(a.position, a.radius, a.velocity, a.orientation, a.body) ==
         std::tie(b.position, b.radius, b.velocity, b.orientation, b.body);
}

}  // namespace

bool SameTurn(const Point& a, const Point& b) {
  const double sign = oracle::Dot(oracle::Unit(a), oracle::Unit(b)) < 0 ? 1 : -1;
  return oracle::Length(oracle::Plus(oracle::Unit(a), oracle::Unit(b), sign)) <=
         oracle::kRelativeError;
}

Verdict::Verdict(oracle::Stage stage, const oracle::Question& question,
                 const oracle::Options& options)
    : stage_(std::move(stage)),
      question_(question),
      options_(options),
      rows_(RowsOf(stage_, question, options)) {}

std::string Verdict::Fault(const Observed& observed, double stretch) {
  if (!rows_) return FailureFault(observed);
  std::string fault = LayoutFault(observed);
  if (!fault.empty()) return fault;
  if (observed.report != 0) return "has a report number";
  const Rows& rows = options_.conservative && stretch != 1 ? Stretched(stretch) : *rows_;
  if (options_.count_only) {
    const size_t limit = options_.limit.value_or(UINT32_MAX);
    const size_t least = std::min(limit, RowsThatAre(Truth::kYes));
    if (least <= observed.count && observed.count <= std::min(limit, rows.size())) return "";
    return "counted " + std::to_string(observed.count) + " for " + std::to_string(least);
  }
  Keys keys = KeysOf(observed);
  const bool in_any_order =
      question_.Is<std::monostate>() && options_.order == oracle::Order::kAny && !options_.limit;
  if (in_any_order) std::ranges::sort(keys);
  fault = MembersFault(keys, ValuesOf(observed), rows);
  return fault.empty() ? RowsFault(observed, rows) : fault;
}

std::string Verdict::FailureFault(Observed observed) const {
  if (!std::exchange(observed.not_found, false)) return "was given without its entity";
  if (!question_.Is<oracle::LineOfSight, oracle::Fit>()) {
    return observed == Observed() ? "" : "has rows although it failed";
  }
  const bool blocked =
      observed.count == 1 && (options_.count_only || observed.ids == std::vector{UINT64_MAX});
  return blocked ? LayoutFault(observed) : "failed, and reads as clear";
}

std::string Verdict::ReportFault(const Observed& observed, Ledger& ledger) {
  std::string fault = LayoutFault(observed);
  if (!fault.empty()) return fault;
  if (std::get<oracle::Pairs>(question_.collision).restart) ledger = {};
  if (observed.report != ++ledger.reports) return "is report " + std::to_string(observed.report);
  const Keys keys = KeysOf(observed);
  if (std::ranges::adjacent_find(keys, std::greater_equal()) != keys.end()) {
    return "is out of order";
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    const bool changed =
        observed.begun[i] ? ledger.pairs.insert(keys[i]).second : ledger.pairs.erase(keys[i]) == 1;
    if (!changed) return "reports no change for " + Describe(keys[i]);
  }
  fault = MembersFault({ledger.pairs.begin(), ledger.pairs.end()}, {}, *rows_);
  return fault.empty() ? RowsFault(observed, *rows_) : "in sum " + fault;
}

size_t Verdict::RowsThatAre(Truth truth) const {
  if (!rows_) return 0;
  return std::ranges::count(*rows_, truth, [](const Row& row) { return row.finding.truth; });
}

std::string Verdict::LayoutFault(const Observed& observed) const {
  if (observed.not_found) return "did not find an entity that exists";
  if (observed.out_of_range) return "did not find a moment that is held";
  const size_t rows = options_.count_only ? 0 : observed.count;
  const size_t axes = stage_.world().empty() ? 0 : stage_.world().begin()->second.position.size();
  const auto* pairs = std::get_if<oracle::Pairs>(&question_.collision);
  const bool timed = question_.Is<oracle::Course>() || (pairs != nullptr && pairs->seconds);
  const bool contacts = options_.contacts;
  // Ended pairs have points even when no entity is left to tell their width.
  const size_t width = axes == 0 && rows > 0 ? observed.normals.size() / rows : axes;
  const std::tuple<const char*, size_t, bool, size_t> columns[] = {
      {"ids", observed.ids.size(), true, 1},
      {"positions", observed.positions.size(), options_.positions, axes},
      {"radii", observed.radii.size(), options_.radii, 1},
      {"tags", observed.tags.size(), options_.tags, 1},
      {"distances", observed.distances.size(), options_.distances, 1},
      {"velocities", observed.velocities.size(), options_.velocities, axes},
      {"orientations", observed.orientations.size(), options_.orientations, 4},
      {"bodies", observed.bodies.size(), options_.bodies, 1},
      {"groups", observed.groups.size(), options_.groups, 1},
      {"phases", observed.phases.size(), options_.phases, 1},
      {"sights", observed.sights.size(), options_.sights, 1},
      {"visible_ranges", observed.visible_ranges.size(), options_.visible_ranges, 1},
      {"priorities", observed.priorities.size(), options_.priorities, 1},
      {"concealments", observed.concealments.size(), options_.concealments, 1},
      {"detections", observed.detections.size(), options_.detections, 1},
      {"fractions", observed.fractions.size(), question_.Is<oracle::Cast, oracle::LineOfSight>(),
       1},
      {"times", observed.times.size(), timed, 1},
      {"other_ids", observed.other_ids.size(), pairs != nullptr, 1},
      {"begun", observed.begun.size(), pairs != nullptr && pairs->standing != 0, 1},
      {"first_spheres", observed.first_spheres.size(), contacts, 1},
      {"second_spheres", observed.second_spheres.size(), contacts, 1},
      {"contact_points", observed.contact_points.size(), contacts, width},
      {"normals", observed.normals.size(), contacts, width},
      {"depths", observed.depths.size(), contacts, 1},
  };
  for (const auto& [name, size, wanted, each] : columns) {
    if (size == (wanted ? rows * each : 0)) continue;
    return "has " + std::to_string(size) + " " + name + " for " + std::to_string(rows) + " rows";
  }
  return "";
}

std::string Verdict::MembersFault(const Keys& keys, const std::vector<double>& values,
                                  const Rows& rows) const {
  const size_t limit = options_.limit.value_or(UINT32_MAX);
  if (keys.size() > limit) return "is over its limit";
  std::vector<bool> given(rows.size());
  std::optional<Row> last;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Row* found = Find(rows, keys[i]);
    if (found == nullptr || given[found - rows.data()]) {
      return "has too many of " + Describe(keys[i]);
    }
    given[found - rows.data()] = true;
    // A value that is given settles the row's place; RowsFault() checks the value.
    Row row = *found;
    if (!values.empty()) row.finding.lo = row.finding.hi = values[i];
    if (last && Precedes(row, *last)) return "is out of order at " + Describe(keys[i]);
    last = row;
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    if (given[i] || rows[i].finding.truth != Truth::kYes) continue;
    const bool cut = keys.size() == limit && !(last && Precedes(rows[i], *last));
    if (!cut) return "lacks " + Describe(rows[i].key);
  }
  return "";
}

std::string Verdict::RowsFault(const Observed& observed, const Rows& rows) const {
  const Keys keys = KeysOf(observed);
  const std::vector<double>& values = ValuesOf(observed);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!observed.begun.empty() && !observed.begun[i]) {
      if (!options_.contacts) continue;
      const Point zero(observed.normals.size() / keys.size());
      if (ContactAt(observed, i) == Contact{0, 0, zero, zero, 0}) continue;
      return "has a contact for the ended " + Describe(keys[i]);
    }
    const double value = values.empty() ? 0 : values[i];
    if (!values.empty()) {
      const oracle::Finding& right = Find(rows, keys[i])->finding;
      if (!(right.lo <= value && value <= right.hi)) {
        return "has " + ToText(value) + ", not " + ToText(right.lo) + " to " + ToText(right.hi) +
               ", for " + Describe(keys[i]);
      }
    }
    std::string fault = FieldsFault(observed, i);
    if (fault.empty() && options_.contacts) {
      auto [first, second] = PartiesOf(stage_, question_, keys[i]);
      fault = ContactFault(std::move(first), std::move(second), value, ContactAt(observed, i));
    }
    if (!fault.empty()) return "has " + fault + " for " + Describe(keys[i]);
  }
  return "";
}

std::string Verdict::FieldsFault(const Observed& observed, size_t row) const {
  const oracle::Options& asked = options_;
  if (!HasFields(asked)) return "";
  const Entity& entity = stage_.world().at(observed.ids[row]);
  const auto point = [&](const std::vector<double>& column) {
    return RowOf(column, row, observed);
  };
  const auto is_placed = [&] {
    return oracle::Length(oracle::Minus(point(observed.positions), entity.position)) <=
           stage_.blur();
  };
  if (asked.positions && !is_placed()) return "the wrong position";
  if (asked.radii && observed.radii[row] != entity.radius) return "the wrong radius";
  if (asked.tags && observed.tags[row] != entity.tags) return "the wrong tags";
  if (asked.velocities && point(observed.velocities) != VelocityOf(entity)) {
    return "the wrong velocity";
  }
  if (asked.orientations && !SameTurn(point(observed.orientations), OrientationOf(entity))) {
    return "the wrong orientation";
  }
  if (asked.groups && observed.groups[row] != entity.group) return "the wrong group";
  if (asked.phases && observed.phases[row] != entity.phase) return "the wrong phase";
  if (asked.sights && observed.sights[row] != entity.sight) return "the wrong sight";
  if (asked.visible_ranges && observed.visible_ranges[row] != entity.visible_range) {
    return "the wrong visible range";
  }
  if (asked.priorities && observed.priorities[row] != entity.priority) return "the wrong priority";
  if (asked.concealments && observed.concealments[row] != entity.concealment)
    return "the wrong concealment";
  if (asked.detections && observed.detections[row] != entity.detection)
    return "the wrong detection";
  return asked.bodies && observed.bodies[row] != entity.body ? "the wrong body" : "";
}

// Whether `a` must come before `b`.
bool Verdict::Precedes(const Row& a, const Row& b) const {
  if (!IsRanked(question_, options_)) return a.key < b.key;
  if (std::pair(a.finding.hi, a.key) < std::pair(b.finding.lo, b.key)) return true;
  return a.key < b.key && a.finding.lo <= b.finding.hi && stage_.blur() == 0 &&
         AreTwins(stage_.world().at(a.key.first), stage_.world().at(b.key.first));
}

const Verdict::Rows& Verdict::Stretched(double stretch) {
  const auto [entry, added] = stretched_.try_emplace(stretch);
  if (added) {
    entry->second = RowsOf(stage_, question_, options_, stretch).value();
    for (Row& row : entry->second) {
      const Row* exact = Find(*rows_, row.key);
      row.finding.truth = exact == nullptr ? Truth::kMaybe : exact->finding.truth;
    }
  }
  return entry->second;
}

std::string Verdict::Describe(const RowKey& key) const {
  const std::string first = test::Describe(stage_.world(), key.first);
  return question_.Is<oracle::Pairs>()
             ? first + " and " + test::Describe(stage_.world(), key.second)
             : first;
}

}  // namespace ambit::test
