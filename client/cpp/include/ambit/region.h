// Regions, written as the question reads: Sphere(eye, 30) && !Sphere(smoke, 8).
//
// Building one never fails. Tick::Ask() checks it, and reports the first bad value.
#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "ambit/point.h"

namespace ambit {

namespace internal {
struct Access;
struct RegionPart;
}  // namespace internal

// A column of a template: a value for each question of a query. Make one with Each().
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

// A parameter of a region: one value shared by every question, or a Column.
// NOLINTBEGIN(google-explicit-constructor)
template <typename T>
struct Parameter {
  Parameter(T value) : values{value} {}
  // Any numbers make reals, but only integers make tag masks.
  template <typename Number>
    requires(std::is_floating_point_v<T> || std::is_integral_v<Number>)
  Parameter(const Column<Number>& column)
      : values(column.values.begin(), column.values.end()), per_question(true) {}

  std::vector<T> values;
  bool per_question = false;
};

// The same for a position: anything that makes a Point, or a Column.
struct PointParameter {
  template <typename... Source>
    requires(sizeof...(Source) > 0 && std::is_constructible_v<Point, const Source&...>)
  PointParameter(const Source&... source) {
    const Point point(source...);
    values.assign(point.coordinates().begin(), point.coordinates().end());
    values.resize(point.dimensions());
  }
  template <typename Number>
  PointParameter(const Column<Number>& column)
      : values(column.values.begin(), column.values.end()), per_question(true) {}

  std::vector<double> values;
  bool per_question = false;
};
// NOLINTEND(google-explicit-constructor)

// A test on an entity. Immutable, and cheap to copy.
class Region {
 protected:
  friend struct internal::Access;

  explicit Region(std::shared_ptr<const internal::RegionPart> part) : part_(std::move(part)) {}

  std::shared_ptr<const internal::RegionPart> part_;
};

// A region with an extent. It selects the entities that touch it, boundary included.
class Shape : public Region {
  friend struct internal::Access;
  using Region::Region;
};

Shape Sphere(PointParameter center, Parameter<double> radius);
// Axis-aligned, with lo <= hi on every axis.
Shape Box(PointParameter lo, PointParameter hi);

// The sphere about each question's anchor.
Shape Around(Parameter<double> radius);
// The same shape, with its points measured from each question's anchor.
Shape Anchored(const Shape& shape);

// Selects the entities whose centre is in the shape.
Shape Center(const Shape& shape);
// Selects the entities that lie wholly in the shape.
Shape Inside(const Shape& shape);

// Select the entities that have at least one bit of the mask, or every bit.
Region AnyTag(Parameter<uint64_t> mask);
Region AllTags(Parameter<uint64_t> mask);

Region Everything();
Region Nothing();

// A region as text, such as "sphere(0,0,0; 30) and not any_tag(4)". Only the server parses it, so a
// mistake in it refuses the whole tick: send text that a person typed in a tick of its own.
Region Expression(std::string text);

Region operator&&(const Region& a, const Region& b);
Region operator||(const Region& a, const Region& b);
Region operator!(const Region& region);

}  // namespace ambit
