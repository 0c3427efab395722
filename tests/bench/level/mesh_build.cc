// What a mesh of a million triangles costs: to build, to hold, and to another world's ticks.
#include <algorithm>
#include <cmath>
#include <future>
#include <optional>

#include "absl/strings/str_format.h"
#include "tests/bench/case.h"
#include "tests/bench/core_scene.h"
#include "tests/bench/level/contenders.h"
#include "tests/bench/level/embree_scene.h"
#include "tests/bench/memory.h"
#include "tests/bench/report.h"
#include "tests/bench/sidecar.h"

namespace ambit::bench {
namespace {

constexpr const char* kName = "mesh-build";
constexpr size_t kTriangles = 1'000'000;
constexpr int kBuilds = 3;

// Copies of the real levels in a row, since no one of them is that large.
Surface LargeMesh(const std::vector<Surface>& levels, size_t triangles) {
  Geometry mesh;
  for (size_t copy = 0; mesh.triangles.size() < 3 * triangles; ++copy) {
    const Surface& level = levels[copy % levels.size()];
    for (const uint32_t corner : level.triangles) {
      mesh.triangles.push_back(mesh.vertices.size() / 3 + corner);
    }
    for (const auto& [x, y, z] : level.vertices) {
      mesh.vertices.insert(mesh.vertices.end(), {x + 200.0 * copy, y, z});
    }
  }
  return Surface(std::move(mesh));
}

// Of a second world on the same server, while the first is given the mesh.
double SlowestOtherTick(const Surface& mesh, const Options& options) {
  const Sidecar sidecar(options);
  World loading = sidecar.CreateWorld({.ground_axes = {0, 2}});
  World other = sidecar.CreateWorld({}, {}, "other");
  Tick load = loading.NewTick();
  Place(mesh, load);
  Tick tick = other.NewTick();
  Check(tick.Upsert({.id = 1, .position = {0, 0, 0}}));
  Checked(other.Run(tick));

  auto loaded = std::async(std::launch::async, [&] { Checked(loading.Run(load)); });
  double slowest = 0;
  while (loaded.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout) {
    const Stopwatch stopwatch;
    Checked(other.Run(tick));
    slowest = std::max(slowest, stopwatch.elapsed_ms());
  }
  loaded.get();
  return slowest;
}

}  // namespace

void RunMeshBuild(const Options& options) {
  const std::vector<Surface> levels = SharedLevels();
  if (levels.empty()) return SkipForData(kName);
  const Surface mesh = LargeMesh(levels, options.Shrunk(kTriangles));
  const size_t triangles = mesh.triangles.size() / 3;
  core::Tick load;
  load.writes.level = {EditOf(mesh)};

  Timing ambit{"ambit", Role::kCore};
  Timing embree{"embree", Role::kLibrary};
  double bytes = 0;
  for (int build = 0; build < kBuilds; ++build) {
    core::ThreadPool pool(1);
    core::TickRunner runner(pool);
    core::TickResult result;
    core::World world({.ground_axes = {0, 2}});
    const double before = ResidentBytes();
    ambit.Add(TimeOf([&] { Check(runner.Run(world, load, result)); }));
    bytes = (ResidentBytes() - before) / triangles;
    std::optional<EmbreeScene> scene;
    embree.Add(TimeOf([&] { scene.emplace(mesh, RTC_BUILD_QUALITY_MEDIUM); }));
  }
  const double stall = SlowestOtherTick(mesh, options);

  if (options.json) {
    PrintJson(
        kName, ambit,
        absl::StrFormat(R"("bytes_per_triangle": %.1f, "other_world_ms": %.3f)", bytes, stall));
    return PrintJson(kName, embree, absl::StrFormat(R"("triangles": %d)", triangles));
  }
  const double ms = std::ranges::min(ambit.tick_ms);
  absl::PrintF(
      "%s: %d triangles take %.0f ms, %.2f of Embree's time, and %.0f bytes each\n"
      "  the slowest tick of another world meanwhile: %.2f ms\n\n",
      kName, triangles, ms, ms / std::ranges::min(embree.tick_ms), bytes, stall);
}

}  // namespace ambit::bench
