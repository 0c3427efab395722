#include "tests/oracle/level.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "tests/oracle/shapes.h"

namespace ambit::oracle {
namespace {

// Positive if the way from a through b to c turns left, seen along the last axis.
long double Bend(const Vector& a, const Vector& b, const Vector& c) {
  return (b - a).Cross(c - a).z;
}

std::vector<std::array<Vector, 3>> EarsOf(std::vector<Vector> ring) {
  std::vector<std::array<Vector, 3>> ears;
  for (size_t tried = 0; ring.size() >= 3; std::ranges::rotate(ring, ring.begin() + 1)) {
    if (++tried > ring.size()) throw std::invalid_argument("the polygon is not simple");
    const auto is_within = [&ring](const Vector& other) {
      return Bend(ring[0], ring[1], other) >= 0 && Bend(ring[1], ring[2], other) >= 0 &&
             Bend(ring[2], ring[0], other) >= 0;
    };
    if (Bend(ring[0], ring[1], ring[2]) <= 0 ||
        std::any_of(ring.begin() + 3, ring.end(), is_within))
      continue;
    ears.push_back({ring[0], ring[1], ring[2]});
    ring.erase(ring.begin() + 1);
    tried = 0;
  }
  return ears;
}

bool Encloses(const std::vector<Vector>& ring, const Vector& point) {
  bool inside = false;
  for (size_t i = 0; i < ring.size(); ++i) {
    const Vector& a = ring[i];
    const Vector& b = ring[(i + 1) % ring.size()];
    const long double bend = Bend(a, b, point);
    if (bend == 0 && (a - point).Dot(b - point) <= 0) return true;
    inside ^= (a.y > point.y) != (b.y > point.y) && (bend > 0) == (b.y > a.y);
  }
  return inside;
}

// Where the line through two points is in a polygon, at least from fraction 0 to 1.
Barrier::Spans SpansIn(const std::vector<Vector>& ring, const Vector& from, const Vector& to) {
  const Vector way = to - from;
  Barrier::Spans spans;
  std::vector<long double> cuts = {0, 1};
  for (size_t i = 0; i < ring.size() && way.Dot(way) > 0; ++i) {
    const Vector& a = ring[i];
    const Vector& b = ring[(i + 1) % ring.size()];
    if (Bend(from, to, a) * Bend(from, to, b) > 0) continue;
    if (const long double across = Bend(a, b, from) - Bend(a, b, to); across != 0) {
      spans.emplace_back(Bend(a, b, from) / across, Bend(a, b, from) / across);
    } else {
      const auto at = [&](const Vector& end) { return (end - from).Dot(way) / way.Dot(way); };
      spans.emplace_back(std::min(at(a), at(b)), std::max(at(a), at(b)));
    }
    cuts.insert(cuts.end(), {spans.back().first, spans.back().second});
  }
  std::ranges::sort(cuts);
  for (size_t i = 1; i < cuts.size(); ++i) {
    if (Encloses(ring, from + way * ((cuts[i - 1] + cuts[i]) / 2)))
      spans.emplace_back(cuts[i - 1], cuts[i]);
  }
  return spans;
}

}  // namespace

Barrier::Barrier(const Geometry& geometry, const Obstacle& obstacle, const Settings& settings)
    : dimensions_(settings.dimensions),
      axes_{settings.ground[0], settings.ground[1], HeightAxis(settings.ground)},
      position_(Vector::Of(obstacle.position)) {
  const long double w = obstacle.orientation[0];
  const Vector v = {obstacle.orientation[1], obstacle.orientation[2], obstacle.orientation[3]};
  const std::array<Vector, 3> units = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  bool square = true;
  for (int axis = 0; axis < 3; ++axis) {
    const Vector row =
        units[axis] * (w * w - v.Dot(v)) + v * (2 * v[axis]) + units[axis].Cross(v) * (2 * w);
    const long double norm = w * w + v.Dot(v);
    rows_[axis] = {row.x / norm, row.y / norm, row.z / norm};
    const int others = (row.x != 0) + (row.y != 0) + (row.z != 0) - 1;
    if (others == 0) rows_[axis] = Vector::Of(rows_[axis].Rounded());
    square &= others == 0;
  }

  const double scale = obstacle.scale;
  Point corners = geometry.corners;
  Point height = geometry.height;
  if (const Point& half = geometry.half_extents; !half.empty()) {
    axes_ = {0, 1, 2};
    corners = {half[0], half[1], -half[0], half[1], -half[0], -half[1], half[0], -half[1]};
    if (dimensions_ == 3) height = {-half[2], half[2]};
  }
  if (!height.empty()) heights_ = {scale * height[0], scale * height[1]};
  for (size_t i = 0; i < corners.size(); i += 2)
    outline_.push_back({scale * corners[i], scale * corners[i + 1]});
  long double area = 0;
  for (size_t i = 2; i < outline_.size(); ++i)
    area += Bend(outline_[0], outline_[i - 1], outline_[i]);
  if (area < 0) std::ranges::reverse(outline_);

  std::vector<Facet> facets = is_solid() ? FacetsOfSolid() : FacetsOfField(geometry);
  const bool mirrored = !facets.empty() && axes_[1] != (axes_[0] + 1) % 3;
  for (size_t i = 0; i < geometry.triangles.size(); ++i) {
    if (i % 3 == 0) facets.emplace_back();
    std::copy_n(&geometry.vertices[size_t{3} * geometry.triangles[i]], 3,
                facets.back()[i % 3].begin());
  }
  double largest = 0;
  for (Facet& facet : facets) {
    if (mirrored != geometry.flipped) std::swap(facet[1], facet[2]);
    for (Corner& corner : facet) {
      for (double& value : corner) value *= is_solid() ? 1 : scale;
      corner = Place(corner);
      for (const double value : corner) largest = std::max(largest, std::abs(value));
    }
  }
  if (!square || is_solid()) blur_ = 8 * std::numeric_limits<double>::epsilon() * largest;
  tree_ = std::make_unique<FacetTree>(std::move(facets));
}

Corner Barrier::Place(const Corner& scaled) const {
  const Vector own = Vector::Of(scaled);
  Corner placed = Vector{rows_[0].Dot(own), rows_[1].Dot(own), rows_[2].Dot(own)}.Rounded();
  for (int axis = 0; axis < 3; ++axis) placed[axis] += static_cast<double>(position_[axis]);
  return placed;
}

Corner Barrier::OnAxes(double first, double second, double up) const {
  Corner corner;
  corner[axes_[0]] = first;
  corner[axes_[1]] = second;
  corner[axes_[2]] = up;
  return corner;
}

std::vector<Facet> Barrier::FacetsOfField(const Geometry& field) const {
  std::vector<Facet> facets;
  const auto at = [&](uint32_t i, uint32_t j) {
    return OnAxes(field.cell * i, field.cell * j, field.heights[j * field.columns + i]);
  };
  for (uint32_t j = 1; size_t{j} * field.columns < field.heights.size(); ++j) {
    for (uint32_t i = 1; i < field.columns; ++i) {
      facets.push_back({at(i - 1, j - 1), at(i, j - 1), at(i, j)});
      facets.push_back({at(i - 1, j - 1), at(i, j), at(i - 1, j)});
    }
  }
  return facets;
}

std::vector<Facet> Barrier::FacetsOfSolid() const {
  std::vector<Facet> facets;
  const auto at = [this](const Vector& corner, int end) {
    return OnAxes(corner.Rounded()[0], corner.Rounded()[1], heights_[end]);
  };
  for (size_t i = 0; i < outline_.size(); ++i) {
    const Vector& next = outline_[(i + 1) % outline_.size()];
    facets.push_back({at(outline_[i], 0), at(next, 0), at(next, 1)});
    facets.push_back({at(outline_[i], 0), at(next, 1), at(outline_[i], 1)});
  }
  if (dimensions_ == 2) return facets;
  for (const auto& [a, b, c] : EarsOf(outline_)) {
    facets.push_back({at(a, 1), at(b, 1), at(c, 1)});
    facets.push_back({at(a, 0), at(c, 0), at(b, 0)});
  }
  return facets;
}

Vector Barrier::Own(const Vector& point) const {
  const Vector offset = point - position_;
  const Vector own = rows_[0] * offset.x + rows_[1] * offset.y + rows_[2] * offset.z;
  return {own[axes_[0]], own[axes_[1]], own[axes_[2]]};
}

Barrier::Spans Barrier::Within(const Vector& from, const Vector& to) const {
  if (!is_solid()) return {};
  const Vector start = Own(from);
  const Vector end = Own(to);
  long double enter = 0;
  long double leave = 1;
  if (const long double rise = end.z - start.z; rise != 0) {
    enter = std::max(enter, (heights_[rise > 0 ? 0 : 1] - start.z) / rise);
    leave = std::min(leave, (heights_[rise > 0 ? 1 : 0] - start.z) / rise);
  } else if (start.z < heights_[0] || start.z > heights_[1]) {
    return {};
  }
  if (enter > leave) return {};
  Spans spans = SpansIn(outline_, {start.x, start.y}, {end.x, end.y});
  for (auto& span : spans) span = {std::max(span.first, enter), std::min(span.second, leave)};
  std::erase_if(spans, [](const auto& span) { return span.first > span.second; });
  std::ranges::sort(spans);
  return spans;
}

void Level::Define(const std::string& name, Geometry geometry) {
  geometries_[name] = std::make_shared<const Geometry>(std::move(geometry));
  std::erase_if(barriers_,
                [&](const auto& each) { return obstacles_.at(each.first).geometry == name; });
}

void Level::Rewrite(const std::string& name, size_t first_column, size_t first_row, size_t columns,
                    const Point& heights) {
  Geometry field = geometry(name);
  for (size_t i = 0; i < heights.size(); ++i) {
    field.heights.at((first_row + i / columns) * field.columns + first_column + i % columns) =
        heights[i];
  }
  Define(name, std::move(field));
}

void Level::Put(Id id, const Obstacle& obstacle) {
  obstacles_[id] = obstacle;
  barriers_.erase(id);
}

void Level::Remove(Id id) {
  obstacles_.erase(id);
  barriers_.erase(id);
}

Barriers Level::Met(const Meeting& meeting) const {
  Barriers met;
  for (const auto& [id, obstacle] : obstacles_) {
    if (id == meeting.anchor || id == meeting.target ||
        !SharePhase(meeting.phase, obstacle.phase) ||
        (meeting.mask && (*meeting.mask & obstacle.tags) == 0)) {
      continue;
    }
    std::shared_ptr<const Barrier>& barrier = barriers_[id];
    if (!barrier)
      barrier = std::make_shared<Barrier>(geometry(obstacle.geometry), obstacle, settings_);
    met[id] = barrier.get();
  }
  return met;
}

}  // namespace ambit::oracle
