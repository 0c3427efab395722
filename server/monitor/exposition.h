// The names, labels and meanings of the metrics.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "server/monitor/counts.h"

namespace ambit::server {

struct Engine;

struct Reading {
  std::chrono::system_clock::time_point started;
  size_t connections = 0;
  ServerCounts counts;
  size_t worlds = 0;
  size_t entities = 0;
  size_t watches = 0;
  std::vector<WorldReading> named_worlds;
};

// `reading`, with the gauges of the engine and the process, in Prometheus's text format.
std::string Exposition(const Engine& engine, Reading reading);

}  // namespace ambit::server
