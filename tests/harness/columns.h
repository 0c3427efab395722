// Turns the oracle's lists of questions into the columns of a template.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tests/oracle/oracle.h"
#include "tests/oracle/watch.h"

namespace ambit::test {

// The same part of each question's region.
using Parts = std::vector<const oracle::Region*>;

// Of questions or of watches.
template <typename Item>
Parts RegionsOf(const std::vector<Item>& items) {
  Parts parts;
  for (const Item& item : items) parts.push_back(&item.region);
  return parts;
}
inline Parts RegionsOf(const oracle::Query& query) { return RegionsOf(query.questions); }

// Empty if the watches have none.
inline Parts StaysOf(const oracle::Watches& watches) {
  Parts parts;
  for (const oracle::Watch& watch : watches) {
    if (watch.stay) parts.push_back(&*watch.stay);
  }
  return parts;
}

inline Parts OperandsOf(Parts parts, size_t index) {
  for (const oracle::Region*& part : parts) part = &oracle::OperandsOf(*part)->at(index);
  return parts;
}

// The value or point that `field` gives for each item, end to end; or just one, if all are alike.
template <typename Item, typename Field>
auto ColumnOf(const std::vector<Item>& items, Field field) {
  const auto& first = std::invoke(field, items.front());
  using Row = std::remove_cvref_t<decltype(first)>;
  constexpr bool kPoints = std::is_same_v<Row, oracle::Point>;
  const bool shared = std::ranges::all_of(
      items, [&](const Item& item) { return std::invoke(field, item) == first; });
  std::conditional_t<kPoints, Row, std::vector<Row>> column;
  for (size_t i = 0; i < (shared ? 1 : items.size()); ++i) {
    const Row& row = std::invoke(field, items[i]);
    if constexpr (kPoints) {
      column.insert(column.end(), row.begin(), row.end());
    } else {
      column.push_back(row);
    }
  }
  return column;
}

template <typename Kind, typename Row>
auto ColumnOf(const Parts& parts, Row Kind::* member) {
  return ColumnOf(parts, [member](const oracle::Region* region) -> const Row& {
    return std::get<Kind>(region->part).*member;
  });
}

// Empty if the value is left to the anchor.
template <typename Kind, typename Row>
std::vector<Row> GivenColumnOf(const Parts& parts, std::optional<Row> Kind::* member) {
  std::vector<Row> column;
  for (const std::optional<Row>& row : ColumnOf(parts, member)) {
    if (row) column.push_back(*row);
  }
  return column;
}

// The same for a member of each question's collision.
template <typename Kind, typename Row>
auto ColumnOf(const oracle::Query& query, Row Kind::* member) {
  return ColumnOf(query.questions, [member](const oracle::Question& question) -> const Row& {
    return std::get<Kind>(question.collision).*member;
  });
}

// The shapes of a query of fits.
inline Parts ShapesOf(const oracle::Query& query) {
  Parts parts;
  for (const oracle::Question& question : query.questions) {
    parts.push_back(&std::get<oracle::Fit>(question.collision).shape.value());
  }
  return parts;
}

// Empty if the questions have none.
inline std::vector<double> MaxDistancesOf(const oracle::Query& query) {
  if (!query.questions.front().max_distance) return {};
  return ColumnOf(query.questions,
                  [](const oracle::Question& question) { return question.max_distance.value(); });
}

template <typename T>
void OmitIfAllZero(std::vector<T>& column) {
  if (std::ranges::all_of(column, [](T value) { return value == 0; })) column.clear();
}

// A body's centres end to end, and its radii.
inline std::pair<std::vector<double>, std::vector<double>> ColumnsOf(const oracle::Body& body) {
  std::vector<double> centers;
  std::vector<double> radii;
  for (const oracle::Ball& ball : body) {
    centers.insert(centers.end(), ball.center.begin(), ball.center.end());
    radii.push_back(ball.radius);
  }
  return {centers, radii};
}

// Empty if the questions or watches have none.
template <typename Item>
std::vector<oracle::Id> AnchorsOf(const std::vector<Item>& items) {
  std::vector<oracle::Id> anchors;
  for (const Item& item : items) {
    if (item.anchor) anchors.push_back(*item.anchor);
  }
  return anchors;
}
inline std::vector<oracle::Id> AnchorsOf(const oracle::Query& query) {
  return AnchorsOf(query.questions);
}

}  // namespace ambit::test
