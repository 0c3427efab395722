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
#include "ambit/spare_columns.h"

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
  Values() = default;
  template <typename Range = std::initializer_list<T>>
  Values(const Range& range, bool each) : per_question(each) {
    if constexpr (std::is_arithmetic_v<T> && std::ranges::sized_range<const Range>) {
      values = TakeSpare<T>(std::ranges::size(range));
    }
    values.assign(std::ranges::begin(range), std::ranges::end(range));
  }
  Values(const Values& other) : Values(other.values, other.per_question) {}
  Values(Values&&) noexcept = default;
  Values& operator=(Values other) noexcept {
    values.swap(other.values);
    per_question = other.per_question;
    return *this;
  }
  ~Values() {
    if constexpr (std::is_arithmetic_v<T>) {
      if (values.capacity() > 0) Spare(values);
    }
  }

  std::vector<T> values;
  bool per_question = false;
};

}  // namespace internal

// A number, or a Column.
// NOLINTBEGIN(google-explicit-constructor)
template <typename T>
struct Parameter : internal::Values<T> {
  Parameter(T value) : internal::Values<T>({value}, false) {}
  // Any numbers make reals, but only integers make tag masks.
  template <typename Number>
    requires(std::is_floating_point_v<T> ? std::is_arithmetic_v<Number>
                                         : std::is_integral_v<Number>)
  Parameter(const Column<Number>& column) : internal::Values<T>(column.values, true) {}
};

// Anything that makes a Point, or a Column.
struct PointParameter : internal::Values<double> {
  template <typename... Source>
    requires(sizeof...(Source) > 0 && std::is_constructible_v<Point, const Source&...>)
  PointParameter(const Source&... source) {
    const Point point(source...);
    values = internal::TakeSpare<double>(point.dimensions());
    values.assign(point.coordinates().begin(), point.coordinates().end());
    values.resize(point.dimensions());
  }
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  PointParameter(const Column<Number>& column) : Values(column.values, true) {}
};

// Anything that makes a Quaternion, or a Column of them. Unturned by default.
struct OrientationParameter : internal::Values<double> {
  OrientationParameter() = default;
  template <std::convertible_to<Quaternion> Source>
  OrientationParameter(const Source& source) {
    values = internal::TakeSpare<double>(4);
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
  IdParameter(EntityId id) : Values({id}, false) {}
  IdParameter(std::initializer_list<EntityId> ids) : Values(ids, true) {}
  template <std::ranges::range Range>
    requires std::is_integral_v<std::ranges::range_value_t<Range>>
  IdParameter(const Range& ids) : Values(ids, true) {}
};

// One list of ids for every question, or Each(lists).
struct IdListParameter : internal::Values<std::vector<EntityId>> {
  IdListParameter(std::initializer_list<EntityId> ids) { values.emplace_back(ids); }
  template <std::ranges::range Range>
    requires std::is_integral_v<std::ranges::range_value_t<Range>>
  IdListParameter(const Range& ids) {
    values.emplace_back(std::ranges::begin(ids), std::ranges::end(ids));
  }
  IdListParameter(Column<std::vector<EntityId>> lists) {
    values = std::move(lists.values);
    per_question = true;
  }
};
// NOLINTEND(google-explicit-constructor)

}  // namespace ambit
