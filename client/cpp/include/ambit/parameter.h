// The values in a query. Each is shared by all its questions, or is a column with a row for each:
//
//   Sphere({0, 0, 0}, 30)            one question
//   Sphere(Each(centers), 30)        a question for each centre
#pragma once

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include "ambit/point.h"
#include "ambit/quaternion.h"

namespace ambit {

// A value for each question of a query. Make one with Each().
template <typename T>
struct Column {
  std::vector<T> values;
};

// Copies a range of numbers into a column. Points are given flat: x, y, z, x, y, z...
template <std::ranges::range Range>
  requires std::is_arithmetic_v<std::ranges::range_value_t<Range>>
auto Each(const Range& values) {
  using T = std::ranges::range_value_t<Range>;
  return Column<T>{std::vector<T>(std::ranges::begin(values), std::ranges::end(values))};
}

// The same for a range of anything that makes a Quaternion.
template <std::ranges::range Range>
  requires std::convertible_to<std::ranges::range_value_t<Range>, Quaternion>
Column<Quaternion> Each(const Range& values) {
  return {std::vector<Quaternion>(std::ranges::begin(values), std::ranges::end(values))};
}

// The same for a range of lists of ids.
template <std::ranges::range Range>
  requires std::is_integral_v<std::ranges::range_value_t<std::ranges::range_value_t<Range>>>
Column<std::vector<EntityId>> Each(const Range& lists) {
  Column<std::vector<EntityId>> column;
  for (const auto& ids : lists) {
    column.values.emplace_back(std::ranges::begin(ids), std::ranges::end(ids));
  }
  return column;
}

namespace internal {

template <typename T>
struct Values {
  std::vector<T> values;
  bool per_question = false;
};

template <typename T, typename Range>
Values<T> PerQuestion(const Range& range) {
  return {std::vector<T>(std::ranges::begin(range), std::ranges::end(range)), true};
}

}  // namespace internal

// A number, or a Column.
// NOLINTBEGIN(google-explicit-constructor)
template <typename T>
struct Parameter : internal::Values<T> {
  Parameter(T value) : internal::Values<T>{{value}} {}
  // Any numbers make reals, but only integers make tag masks.
  template <typename Number>
    requires(std::is_floating_point_v<T> ? std::is_arithmetic_v<Number>
                                         : std::is_integral_v<Number>)
  Parameter(const Column<Number>& column)
      : internal::Values<T>(internal::PerQuestion<T>(column.values)) {}
};

// Anything that makes a Point, or a Column.
struct PointParameter : internal::Values<double> {
  template <typename... Source>
    requires(sizeof...(Source) > 0 && std::is_constructible_v<Point, const Source&...>)
  PointParameter(const Source&... source) {
    const Point point(source...);
    values.assign(point.coordinates().begin(), point.coordinates().end());
    values.resize(point.dimensions());
  }
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  PointParameter(const Column<Number>& column)
      : Values(internal::PerQuestion<double>(column.values)) {}
};

// Anything that makes a Quaternion, or a Column of them. Unturned by default.
struct OrientationParameter : internal::Values<double> {
  OrientationParameter() = default;
  template <std::convertible_to<Quaternion> Source>
  OrientationParameter(const Source& source) {
    Add(source);
  }
  OrientationParameter(const Column<Quaternion>& column) {
    per_question = true;
    for (const Quaternion& orientation : column.values) Add(orientation);
  }

 private:
  void Add(const Quaternion& q) { values.insert(values.end(), q.wxyz().begin(), q.wxyz().end()); }
};

// One id, or a range with an id for each question.
struct IdParameter : internal::Values<EntityId> {
  IdParameter(EntityId id) : Values{{id}} {}
  IdParameter(std::initializer_list<EntityId> ids) : Values(internal::PerQuestion<EntityId>(ids)) {}
  template <std::ranges::range Range>
    requires std::is_integral_v<std::ranges::range_value_t<Range>>
  IdParameter(const Range& ids) : Values(internal::PerQuestion<EntityId>(ids)) {}
};

// One list of ids for every question, or Each(lists).
struct IdListParameter : internal::Values<std::vector<EntityId>> {
  IdListParameter(std::initializer_list<EntityId> ids) { values.emplace_back(ids); }
  template <std::ranges::range Range>
    requires std::is_integral_v<std::ranges::range_value_t<Range>>
  IdListParameter(const Range& ids) {
    values.emplace_back(std::ranges::begin(ids), std::ranges::end(ids));
  }
  IdListParameter(Column<std::vector<EntityId>> lists) : Values{std::move(lists.values), true} {}
};
// NOLINTEND(google-explicit-constructor)

}  // namespace ambit
