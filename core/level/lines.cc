#include "core/level/lines.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace ambit::core {
namespace {

constexpr size_t kFewestTogether = 4;
// The most obstacles that are given a pass over all the lines, and that are looked at to choose
// them.
constexpr size_t kMostShared = 8;
constexpr size_t kMostLookedAt = 64;

using Shared = absl::InlinedVector<Placed, kMostShared>;

Box3 AreaOf(std::span<const Line> lines) {
  Box3 area;
  for (const Line& line : lines) {
    area.Add({Min(line.ray.from, line.ray.to), Max(line.ray.from, line.ray.to)});
  }
  return area;
}

// Lists the obstacles that are worth such a pass, and says whether no other is in the area.
bool ListShared(const Level& level, const Box3& area, Shared& shared) {
  Shared small;
  size_t near = 0;
  level.Search(Beam::Around(area), {}, [&](const Placed& placed) {
    const bool is_large = !placed.geometry.is_solid() &&
                          Magnitude(placed.obstacle.bounds.half()) >= Magnitude(area.half()) / 4;
    Shared& kind = is_large ? shared : small;
    if (kind.size() < kMostShared) kind.push_back(placed);
    return ++near > kMostLookedAt;
  });
  if (near > kMostShared) return false;
  for (const Placed& placed : small) shared.push_back(placed);
  return true;
}

void TestOneByOne(const Placed& placed, std::span<Line> lines) {
  for (Line& line : lines) {
    const Ray& ray = line.ray;
    if (placed.obstacle.bounds.Within({Min(ray.from, ray.to), Max(ray.from, ray.to)}).empty() ||
        line.blocked() || !line.filter.Passes(placed.obstacle)) {
      continue;
    }
    Blocks(placed, ray, Beam::Along(ray.from, ray.to), line.blocker);
  }
}

// Lists the lines that nothing has blocked so far and that an obstacle may, as its geometry has
// them.
void ListOpen(const Obstacle& obstacle, std::span<Line> lines, Line** open, Segments& rays) {
  const Pose pose = obstacle.pose;
  size_t count = 0;
  for (Line& line : lines) {
    open[count] = &line;
    const Vec3 from = pose.Unplace(line.ray.from);
    const Vec3 to = pose.Unplace(line.ray.to);
    for (int axis = 0; axis < 3; ++axis) {
      rays.from[axis][count] = from[axis];
      rays.to[axis][count] = to[axis];
    }
    count +=
        static_cast<size_t>(line.filter.Passes(obstacle)) & static_cast<size_t>(!line.blocked());
  }
  rays.size = count;
}

// Tests a mesh or a height field against those lines.
void TestTogether(const Placed& placed, const Box3& area, std::span<Line> lines) {
  std::array<Line*, Segments::kMost> open;
  Segments rays;
  ListOpen(placed.obstacle, lines, open.data(), rays);
  const Beam own = placed.obstacle.pose.Unplace(Beam::Around(area));
  rays.area = {own.from - own.half, own.from + own.half};
  rays.error = placed.obstacle.pose.ErrorIn(rays.area);
  const auto blocks_at = [&](size_t i, uint32_t index) {
    const Ray& ray = open[i]->ray;
    if (!Crosses(placed.triangle(index), ray.from, ray.to, ray.ends)) return false;
    open[i]->blocker = {placed.key, index};
    return true;
  };

  if (const HeightField* field = placed.geometry.field()) {
    using enum HeightField::Sight;
    std::array<HeightField::Sight, Segments::kMost> sights;
    field->LookAlongEach(rays, sights.data());
    for (size_t i = 0; i < rays.size; ++i) {
      open[i]->blocker.obstacle = sights[i] == kBlocked ? placed.key : Blocker::kNothing;
      if (sights[i] != kUnsure) continue;
      field->Search(rays.beam(i), 1, [&](uint32_t index) { return blocks_at(i, index); });
    }
  } else if (placed.geometry.bvh().IsNear(rays.area)) {
    placed.geometry.bvh().SearchEach(
        rays, [&](std::span<const uint32_t> meetings, uint8_t* going) __attribute__((flatten)) {
          for (const uint32_t each : meetings) placed.geometry.Prefetch(each >> Bvh::kRayBits);
          for (const uint32_t each : meetings) {
            const size_t i = each % Segments::kMost;
            if (going[i] != 0 && blocks_at(i, each >> Bvh::kRayBits)) going[i] = 0;
          }
        });
  } else {
    TestOneByOne(placed, lines);
  }
}

void FindForBatch(const Level& level, std::span<Line> lines) {
  Shared shared;
  const Box3 area = AreaOf(lines);
  const bool complete = lines.size() >= kFewestTogether && ListShared(level, area, shared);
  if (!complete && shared.empty()) {
    for (Line& line : lines) IsBlocked(level, line.ray, line.filter, line.blocker);
    return;
  }
  for (Line& line : lines) {
    if (line.blocked() && !StillBlocks(level, line.ray, line.filter, line.blocker)) {
      line.blocker = {};
    }
  }
  for (const Placed& placed : shared) {
    placed.geometry.is_solid() ? TestOneByOne(placed, lines) : TestTogether(placed, area, lines);
  }
  if (complete) return;
  for (Line& line : lines) {
    if (line.blocked()) continue;
    const Beam beam = Beam::Along(line.ray.from, line.ray.to);
    level.Search(beam, line.filter, [&](const Placed& placed) {
      return std::ranges::count(shared, placed.key, &Placed::key) == 0 &&
             Blocks(placed, line.ray, beam, line.blocker);
    });
  }
}

}  // namespace

bool GainsByNeighbors(const Level& level) {
  constexpr size_t kTrianglesInCache = 200'000;
  size_t triangles = 0;
  return level.size() > 3 ||
         level.Search(Beam::Around(level.bounds()), {}, [&](const Placed& placed) {
           return placed.geometry.field() != nullptr ||
                  (triangles += placed.geometry.triangles()) > kTrianglesInCache;
         });
}

void FindBlockers(const Level& level, std::span<Line> lines) {
  for (size_t batches = (lines.size() + Segments::kMost - 1) / Segments::kMost; batches > 0;
       --batches) {
    const size_t count = (lines.size() + batches - 1) / batches;
    FindForBatch(level, lines.first(count));
    lines = lines.subspan(count);
  }
}

}  // namespace ambit::core
