#include "core/level/geometry.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "core/level/triangulate.h"
#include "core/schema/level.h"
#include "core/schema/outline.h"
#include "core/schema/weak_cache.h"

namespace ambit::core {
namespace {

// Joins equal vertices, and drops those that no triangle has.
GeometryDefinition Welded(const GeometryDefinition& mesh) {
  GeometryDefinition welded{.flipped = mesh.flipped};
  absl::flat_hash_map<std::array<double, 3>, uint32_t> numbers(mesh.triangles.size() / 6);
  welded.triangles.reserve(mesh.triangles.size());
  for (const uint32_t index : mesh.triangles) {
    const Vec3 vertex = Vec3::Of(&mesh.vertices[size_t{3} * index]);
    const auto [number, added] = numbers.try_emplace(vertex, numbers.size());
    if (added) welded.vertices.insert(welded.vertices.end(), vertex.begin(), vertex.end());
    welded.triangles.push_back(number->second);
  }
  return welded;
}

// The surface of a box or a polygon, as a mesh.
GeometryDefinition SurfaceOf(const GeometryDefinition& solid, const Space& space) {
  std::array<int, 3> axes = {space.ground[0], space.ground[1], space.height_axis()};
  std::vector<OutlinePoint> outline;
  std::array<double, 2> heights = {0, 1};
  if (const std::vector<double>& half = solid.half_extents; !half.empty()) {
    axes = {0, 1, 2};
    outline = {{-half[0], -half[1]}, {half[0], -half[1]}, {half[0], half[1]}, {-half[0], half[1]}};
    if (half.size() == 3) heights = {-half[2], half[2]};
  } else {
    ReadOutline(solid.corners, outline);
    std::ranges::copy(solid.height, heights.begin());
  }

  std::vector<Vec3> base(outline.size());
  for (size_t i = 0; i < outline.size(); ++i) {
    base[i][axes[0]] = outline[i][0];
    base[i][axes[1]] = outline[i][1];
  }
  if (AreaVectorOf(base)[axes[2]] < 0) std::ranges::reverse(base);
  GeometryDefinition mesh;
  for (const double height : heights) {
    for (Vec3 corner : base) {
      corner[axes[2]] = height;
      mesh.vertices.insert(mesh.vertices.end(), corner.begin(), corner.end());
    }
  }
  const auto top = static_cast<uint32_t>(base.size());
  const auto add = [&mesh](uint32_t a, uint32_t b, uint32_t c) {
    mesh.triangles.insert(mesh.triangles.end(), {a, b, c});
  };
  // The top comes first, so that it wins a tie with a side.
  std::vector<uint32_t> cap;
  if (space.dimensions == 3) Triangulate(base, cap);
  for (size_t i = 0; i < cap.size(); i += 3) add(top + cap[i], top + cap[i + 1], top + cap[i + 2]);
  for (size_t i = 0; i < cap.size(); i += 3) add(cap[i], cap[i + 2], cap[i + 1]);
  for (uint32_t i = 0; i < top; ++i) {
    const uint32_t next = (i + 1) % top;
    add(i, next, top + i);
    if (space.dimensions == 3) add(next, top + next, top + i);
  }
  return mesh;
}

}  // namespace

std::shared_ptr<const Geometry> Geometry::Share(const GeometryDefinition& definition,
                                                const Space& space) {
  static WeakCache<Geometry> cache;
  std::optional<GeometryDefinition> welded;
  if (definition.vertices.size() > definition.triangles.size()) welded = Welded(definition);
  const GeometryDefinition& shape = welded ? *welded : definition;
  const auto matches = [&](const Geometry& held) {
    return held.space_.dimensions == space.dimensions && held.space_.ground == space.ground &&
           (held.field_ ? SameShape(held.Definition(), shape) : SameShape(held.definition_, shape));
  };
  return cache.Get(absl::HashOf(DigestOf(shape), space.dimensions, space.ground), matches,
                   [&] { return std::make_shared<const Geometry>(shape, space); });
}

Geometry::Geometry(GeometryDefinition definition, const Space& space)
    : space_(space), definition_(std::move(definition)) {
  definition_.name.clear();
  if (!definition_.heights.empty()) {
    field_.emplace(definition_, space);
    definition_.heights = std::vector<double>();
    return;
  }
  if (definition_.triangles.empty()) surface_ = SurfaceOf(definition_, space);
  const GeometryDefinition& mesh = is_solid() ? surface_ : definition_;
  vertices_ = mesh.vertices.data();
  indexes_ = mesh.triangles;
  Box3 bounds;
  for (size_t i = 0; i < mesh.vertices.size(); i += 3) bounds.Add(Vec3::Of(vertices_ + i));
  bvh_ = Bvh(triangles(), bounds, [this](size_t index) {
    const Triangle own = triangle(index);
    return Box3{Min(Min(own[0], own[1]), own[2]), Max(Max(own[0], own[1]), own[2])};
  });
}

Geometry::Geometry(const Geometry& field, const Heights& heights)
    : space_(field.space_), definition_(field.definition_), field_(field.field_) {
  field_->Rewrite(heights);
}

GeometryDefinition Geometry::Definition() const {
  GeometryDefinition definition = definition_;
  if (!field_) return definition;
  definition.heights.reserve(field_->rows() * field_->columns());
  for (size_t j = 0; j < field_->rows(); ++j) {
    definition.heights.insert(definition.heights.end(), field_->row(j).begin(),
                              field_->row(j).end());
  }
  return definition;
}

}  // namespace ambit::core
