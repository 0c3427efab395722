#include "tests/bench/level/surface.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include "client/cli/level/level_files.h"
#include "tests/harness/shared_data.h"

namespace ambit::bench {
namespace {

// These make metres of each file's units.
constexpr double kTerrainCell = 4;
constexpr double kTerrainScale = 1.0 / 92;
constexpr double kPandoraScale = 0.05;

std::set<std::filesystem::path> SharedFiles(const char* folder,
                                            const std::set<std::string>& extensions) {
  std::set<std::filesystem::path> paths;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(test::SharedDir() / "data" / folder, absent)) {
    if (extensions.contains(entry.path().extension())) paths.insert(entry.path());
  }
  return paths;
}

Geometry GeometryOf(const absl::StatusOr<core::GeometryDefinition>& read) {
  if (!read.ok()) throw std::runtime_error(read.status().ToString());
  return {read->name, read->vertices, read->triangles, read->heights, read->columns, read->cell};
}

}  // namespace

Surface::Surface(Geometry mesh_or_field)
    : geometry(std::move(mesh_or_field)), triangles(geometry.triangles) {
  geometry.name = "surface";
  for (std::vector<double>* values : {&geometry.vertices, &geometry.heights}) {
    for (double& value : *values) value = static_cast<float>(value);
  }
  const auto add = [this](float x, float y, float z) { vertices.push_back({x, y, z}); };
  for (size_t i = 0; i < geometry.vertices.size(); i += 3) {
    add(geometry.vertices[i], geometry.vertices[i + 1], geometry.vertices[i + 2]);
  }
  const uint32_t columns = geometry.columns;
  for (uint32_t i = 0; i < geometry.heights.size(); ++i) {
    const uint32_t row = i / columns;
    add(geometry.cell * (i % columns), geometry.heights[i], geometry.cell * row);
    if (row == 0 || i % columns == 0) continue;
    triangles.insert(triangles.end(), {i - columns - 1, i - 1, i, i - columns - 1, i, i - columns});
  }
}

double Surface::HeightAt(double x, double z) const {
  double column = 0;
  double row = 0;
  const double across = std::modf(x / geometry.cell, &column);
  const double along = std::modf(z / geometry.cell, &row);
  const double* const near = &geometry.heights[row * geometry.columns + column];
  const double* const far = near + geometry.columns;
  const double side = along > across ? far[0] : near[1];
  return near[0] + std::max(across, along) * (side - near[0]) +
         std::min(across, along) * (far[1] - side);
}

std::vector<Surface> SharedLevels() {
  std::vector<Surface> levels;
  for (const std::filesystem::path& path : SharedFiles("levels", {".obj", ".gltf", ".glb"})) {
    Geometry mesh = GeometryOf(cli::ReadMeshFile(path));
    for (double& value : mesh.vertices) value *= path.stem() == "pandora" ? kPandoraScale : 1;
    levels.emplace_back(std::move(mesh));
  }
  return levels;
}

std::vector<Surface> SharedTerrains() {
  std::vector<Surface> terrains;
  for (const std::filesystem::path& path : SharedFiles("terrain", {".png"})) {
    terrains.emplace_back(GeometryOf(cli::ReadHeightMap(path, kTerrainCell, kTerrainScale)));
  }
  return terrains;
}

void SkipForData(const char* case_name) {
  std::cerr << case_name << ": skipped, since " << test::SharedDir() << " has no levels\n";
}

Surface Extended(const Surface& terrain, double side) {
  const Geometry& field = terrain.geometry;
  const uint32_t columns = static_cast<uint32_t>(side / field.cell) + 2;
  const auto mirrored = [](size_t index, size_t size) {
    return static_cast<size_t>(std::abs(std::remainder(index, 2.0 * (size - 1))));
  };
  std::vector<double> heights;
  for (size_t j = 0; j < columns; ++j) {
    const size_t row = mirrored(j, field.heights.size() / field.columns);
    for (size_t i = 0; i < columns; ++i) {
      heights.push_back(field.heights[row * field.columns + mirrored(i, field.columns)]);
    }
  }
  return Surface(Geometry::HeightField("", std::move(heights), columns, field.cell));
}

}  // namespace ambit::bench
