// Real data, which lies in the folder `shared` beside the checkout. Where it is absent, tests skip:
//
//   if (SharedMaps().empty()) GTEST_SKIP() << "no maps in " << SharedDir();
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/oracle/entities.h"

namespace ambit::test {

std::filesystem::path SharedDir();

// The entity files of real maps, by name. Empty if they are absent.
std::vector<std::filesystem::path> SharedMaps();

// Reads a clean file whose columns start id,x,y,z,radius,tags. Throws on any other.
oracle::World ReadMap(const std::filesystem::path& path);

// The recorded movement with this name, in 2D: who is where in each tick. Empty if it is absent.
std::vector<oracle::World> SharedTrace(const std::string& name);

// Real robots as bodies, in 3D. Empty if they are absent.
oracle::Bodies SharedRobots();

}  // namespace ambit::test
