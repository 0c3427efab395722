// The values in a query. Each is shared by all its questions, or is a column with a row for each:
//
//   Sphere({0, 0, 0}, 30)            one question
//   Sphere(Each(centers), 30)        a question for each centre
#pragma once

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <type_traits>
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

// A number, or a Column.
// NOLINTBEGIN(google-explicit-constructor)
template <typename T>
struct Parameter {
  Parameter(T value) : values{value} {}
  // Any numbers make reals, but only integers make tag masks.
  template <typename Number>
    requires(std::is_floating_point_v<T> ? std::is_arithmetic_v<Number>
                                         : std::is_integral_v<Number>)
  Parameter(const Column<Number>& column)
      : values(column.values.begin(), column.values.end()), per_question(true) {}

  std::vector<T> values;
  bool per_question = false;
};

// Anything that makes a Point, or a Column.
struct PointParameter {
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
      : values(column.values.begin(), column.values.end()), per_question(true) {}

  std::vector<double> values;
  bool per_question = false;
};

// Anything that makes a Quaternion, or a Column of them. Unturned by default.
struct OrientationParameter {
  OrientationParameter() = default;
  template <std::convertible_to<Quaternion> Source>
  OrientationParameter(const Source& source) {
    Add(source);
  }
  OrientationParameter(const Column<Quaternion>& column) : per_question(true) {
    for (const Quaternion& orientation : column.values) Add(orientation);
  }

  std::vector<double> values;  // w, x, y, z, w...
  bool per_question = false;

 private:
  void Add(const Quaternion& q) { values.insert(values.end(), q.wxyz().begin(), q.wxyz().end()); }
};

// One id, or a range with an id for each question.
struct IdParameter {
  IdParameter(EntityId id) : values{id} {}
  IdParameter(std::initializer_list<EntityId> ids) : values(ids), per_question(true) {}
  template <std::ranges::range Range>
    requires std::is_integral_v<std::ranges::range_value_t<Range>>
  IdParameter(const Range& ids)
      : values(std::ranges::begin(ids), std::ranges::end(ids)), per_question(true) {}

  std::vector<EntityId> values;
  bool per_question = false;
};
// NOLINTEND(google-explicit-constructor)

}  // namespace ambit
