#include "tests/harness/shared_data.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

namespace ambit::test {

std::filesystem::path SharedDir() { return AMBIT_SHARED_DIR; }

std::vector<std::filesystem::path> SharedMaps() {
  std::vector<std::filesystem::path> maps;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(SharedDir() / "data/maps", absent)) {
    if (entry.path().extension() == ".csv") maps.push_back(entry.path());
  }
  std::ranges::sort(maps);
  return maps;
}

oracle::World ReadMap(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line) || !line.starts_with("id,x,y,z,radius,tags")) {
    throw std::runtime_error(path.string() + " does not start with a map's header");
  }
  oracle::World world;
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream row(line);
    oracle::Id id = 0;
    oracle::Entity entity{oracle::Point(3)};
    row >> id;
    for (double& coordinate : entity.position) row >> coordinate;
    row >> entity.radius >> entity.tags;
    if (!row) throw std::runtime_error(path.string() + " has a bad row: " + line);
    world[id] = entity;
  }
  return world;
}

std::vector<oracle::World> SharedTrace(const std::string& name) {
  std::ifstream file(SharedDir() / "data/traces" / (name + ".csv"));
  std::string line;
  std::getline(file, line);  // The header: tick,id,x,y.
  std::vector<oracle::World> ticks;
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream row(line);
    size_t tick = 0;
    oracle::Id id = 0;
    oracle::Point position(2);
    row >> tick >> id >> position[0] >> position[1];
    if (!row) throw std::runtime_error("a trace has a bad row: " + line);
    ticks.resize(std::max(ticks.size(), tick + 1));
    ticks[tick][id] = {position};
  }
  return ticks;
}

oracle::Bodies SharedRobots() {
  std::ifstream file(SharedDir() / "data/bodies/robots.csv");
  std::string line;
  std::getline(file, line);  // The header: body,x,y,z,radius.
  oracle::Bodies robots;
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream row(line);
    std::string name;
    oracle::Ball ball{oracle::Point(3)};
    row >> name >> ball.center[0] >> ball.center[1] >> ball.center[2] >> ball.radius;
    if (!row) throw std::runtime_error("a robot has a bad row: " + line);
    robots[name].push_back(ball);
  }
  return robots;
}

}  // namespace ambit::test
