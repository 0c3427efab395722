#include "core/level/lines.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/level/crossings.h"

namespace ambit::core {
namespace {

constexpr size_t kFewestTogether = 4;
// The most obstacles that are given a pass over all the lines, and that are looked at to choose
// them.
constexpr size_t kMostShared = 8;
constexpr size_t kMostLookedAt = 64;

using Shared = absl::InlinedVector<Placed, kMostShared>;

Box3 BoxAround(const Ray& ray) { return {Min(ray.from, ray.to), Max(ray.from, ray.to)}; }

Box3 AreaOf(std::span<const Line> lines) {
  Box3 area;
  for (const Line& line : lines) area.Add(BoxAround(line.ray));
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
    if (placed.obstacle.bounds.Within(BoxAround(ray)).empty() || line.blocked() ||
        !line.filter.Passes(placed.obstacle)) {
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

// Does a Bvh::VisitEach for a mesh.
[[gnu::flatten]] void TestTriangles(const Placed& placed, std::span<const uint32_t> meetings,
                                    Line* const* lines, uint8_t* going) {
  static_assert(Bvh::kMostMeetings <= Crossings::kMost);
  Crossings crossings;
  const Pose pose = placed.obstacle.pose;
  const Geometry::Mesh mesh = placed.geometry.mesh();
  // Each loop is short, so that its misses of the cache overlap.
  std::array<std::array<const double*, 3>, Crossings::kMost> corners;
  for (size_t i = 0; i < meetings.size(); ++i) {
    corners[i] = mesh.corners(meetings[i] >> Bvh::kRayBits);
    for (const double* corner : corners[i]) __builtin_prefetch(corner + 1);
  }
  for (size_t i = 0; i < meetings.size(); ++i) {
    const Ray& ray = lines[meetings[i] % Segments::kMost]->ray;
    const Vec3 from = ray.from;
    crossings.Set(3, i, ray.to - from);
    for (int corner = 0; corner < 3; ++corner) {
      crossings.Set(corner, i, pose.Place(Vec3::Of(corners[i][corner])) - from);
    }
  }
  crossings.Weigh(meetings.size());
  std::array<uint8_t, Crossings::kMost> likely;
  size_t count = 0;
  for (size_t i = 0; i < meetings.size(); ++i) {
    likely[count] = i;
    count += crossings.verdicts[i] >= 0 ? 1 : 0;
  }
  for (const size_t i : std::span(likely).first(count)) {
    Line& line = *lines[meetings[i] % Segments::kMost];
    const uint32_t index = meetings[i] >> Bvh::kRayBits;
    if (crossings.verdicts[i] > 0 ||
        CrossesExactly(placed.triangle(index), line.ray.from, line.ray.to, line.ray.ends)) {
      line.blocker = {placed.key, index};
      going[meetings[i] % Segments::kMost] = 0;
    }
  }
}

// Tests a mesh or a height field against those lines.
void TestTogether(const Placed& placed, const Box3& area, std::span<Line> lines) {
  std::array<Line*, Segments::kMost> open;
  Segments rays;
  ListOpen(placed.obstacle, lines, open.data(), rays);
  const Beam own = placed.obstacle.pose.Unplace(Beam::Around(area));
  rays.area = {own.from - own.half, own.from + own.half};
  rays.error = placed.obstacle.pose.ErrorIn(rays.area);

  if (const HeightField* field = placed.geometry.field()) {
    using enum HeightField::Sight;
    std::array<HeightField::Sight, Segments::kMost> sights;
    field->LookAlongEach(rays, sights.data());
    for (size_t i = 0; i < rays.size; ++i) {
      open[i]->blocker.obstacle = sights[i] == kBlocked ? placed.key : Blocker::kNothing;
      if (sights[i] != kUnsure) continue;
      field->Search(rays.beam(i), 1, [&](uint32_t index) {
        const Ray& ray = open[i]->ray;
        if (!Crosses(placed.triangle(index), ray.from, ray.to, ray.ends)) return false;
        open[i]->blocker = {placed.key, index};
        return true;
      });
    }
  } else if (placed.geometry.bvh().IsNear(rays.area)) {
    placed.geometry.bvh().SearchEach(rays, [&](std::span<const uint32_t> meetings, uint8_t* going) {
      TestTriangles(placed, meetings, open.data(), going);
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
