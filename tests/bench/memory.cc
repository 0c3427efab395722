#include "tests/bench/memory.h"

#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>
#include <string>

#include "absl/strings/str_format.h"
#include "tests/bench/region/contenders.h"
#include "tests/bench/report.h"

namespace ambit::bench {
namespace {

constexpr size_t kAskers = 1'000;

struct Load {
  const char* name;
  size_t entities;
  size_t movers;
  int ticks;
  int history = 0;
};

constexpr Load kMillion = {"memory", 1'000'000, 1'000'000, 5};
constexpr Load kNoHistory = {"memory-no-history", 100'000, 5'000, 200};
constexpr Load kHistory = {"memory-history", 100'000, 5'000, 200, 90};

double StatusBytes(pid_t pid, const std::string& field) {
  const std::string path = "/proc/" + std::to_string(pid) + "/status";
  std::ifstream status(path);
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field + ":")) return std::stod(line.substr(field.size() + 1)) * 1024;
  }
  throw std::runtime_error("no " + field + " in " + path);
}

void Measure(const Load& load, const std::string& name, MakeContender make, Options options) {
  if (!options.Wants(name)) return;
  options.history = load.history;
  const size_t entities = options.Shrunk(load.entities);
  RegionWork work(entities, options.Shrunk(load.movers), options.Shrunk(kAskers), Layout::kUniform,
                  Question::kSphere);
  const double before = ResidentBytes();

  const std::unique_ptr<Contender> contender = make(work, options);
  Timing timing{name, Role::kOther};
  for (int tick = 0; tick < (options.ticks > 0 ? options.ticks : load.ticks); ++tick) {
    work.scene.Step();
    const Stopwatch stopwatch;
    contender->RunTick();
    contender->ReadAnswers();
    timing.Add({stopwatch.elapsed_ms(), stopwatch.cpu_ms()});
  }
  contender->DropRequest();
  malloc_trim(0);  // Or the allocator may keep the request's pages.

  const pid_t pid = contender->server_pid().value_or(getpid());
  const double baseline = pid == getpid() ? before : 0;
  const double peak = (StatusBytes(pid, "VmHWM") - baseline) / entities;
  const double rest = (StatusBytes(pid, "VmRSS") - baseline) / entities;
  if (options.json) {
    PrintJson(load.name, timing,
              absl::StrFormat(R"("peak_bytes_per_entity": %.1f, "rest_bytes_per_entity": %.1f)",
                              peak, rest));
  } else {
    absl::PrintF("  %-14s%9d%9d%9d%11.1f%11.1f\n", name, entities, options.Shrunk(load.movers),
                 load.history, peak, rest);
  }
}

}  // namespace

double ResidentBytes() {
  malloc_trim(0);
  return StatusBytes(getpid(), "VmRSS");
}

void MeasureMemory(const Options& options) {
  if (!options.json) {
    absl::PrintF("memory: bytes for each entity\n  %-14s%9s%9s%9s%11s%11s\n", "contender",
                 "entities", "movers", "history", "peak", "at rest");
  }
  Measure(kMillion, "ambit", MakeAmbit, options);  // First, while this process is fresh.
  for (const Load& load : {kMillion, kNoHistory, kHistory}) {
    Measure(load, "ambit-grpc", MakeAmbitGrpc, options);
  }
  if (!options.json) absl::PrintF("\n");
}

}  // namespace ambit::bench
