#include "cover_map.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

namespace example {
namespace {

constexpr double kStepsPerMetre = 92;
constexpr uint64_t kTree = 8;

void ReadHeights(const std::string& path, Map& map) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  const auto check = [&](int succeeded) { Require(succeeded != 0, path + ": " + image.message); };
  check(png_image_begin_read_from_file(&image, path.c_str()));
  image.format = PNG_FORMAT_LINEAR_Y;
  std::vector<uint16_t> samples(size_t{image.width} * image.height);
  check(png_image_finish_read(&image, nullptr, samples.data(), 0, nullptr));
  map.columns = image.width;
  for (const uint16_t sample : samples) map.heights.push_back(sample / kStepsPerMetre);
}

std::vector<Thing> ReadThings(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  Require(std::getline(file, line) && line.starts_with("id,x,y,z,radius,tags"),
          path + ": cannot read a header of id,x,y,z,radius,tags");
  std::vector<Thing> things;
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream cells(line);
    Thing& thing = things.emplace_back();
    double z = 0;
    cells >> thing.id >> thing.place.x >> thing.place.y >> z >> thing.radius >> thing.tags;
    Require(!cells.fail(), path + ": cannot read line " + std::to_string(things.size() + 1));
  }
  return things;
}

}  // namespace

Map ReadMap(const std::string& entities, const std::string& heights) {
  Map map;
  map.things = ReadThings(entities);
  ReadHeights(heights, map);
  return map;
}

Map GenerateMap() {
  Map map;
  map.columns = 129;
  for (uint32_t row = 0; row < map.columns; ++row) {
    for (uint32_t column = 0; column < map.columns; ++column) {
      const double x = kCell * column;
      const double y = kCell * row;
      map.heights.push_back(20 + 12 * std::sin(x / 37) * std::cos(y / 45) +
                            4 * std::sin((x + 2 * y) / 29));
    }
  }
  std::mt19937 random(1);
  const auto within = [&random](double side) { return side * random() / std::mt19937::max(); };
  for (uint64_t id = 1; id <= 1000; ++id) {
    const Vec2 place = {within(map.size().x), within(map.size().y)};
    map.things.push_back(id <= 200 ? Thing{id, place, 0.8, kUnit} : Thing{id, place, 1.5, kTree});
  }
  return map;
}

}  // namespace example
