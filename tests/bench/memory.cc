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

constexpr size_t kEntities = 1'000'000;
constexpr size_t kAskers = 1'000;
constexpr int kTicks = 5;

double StatusBytes(pid_t pid, const std::string& field) {
  const std::string path = "/proc/" + std::to_string(pid) + "/status";
  std::ifstream status(path);
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field + ":")) return std::stod(line.substr(field.size() + 1)) * 1024;
  }
  throw std::runtime_error("no " + field + " in " + path);
}

void Measure(const std::string& name, MakeContender make, const Options& options) {
  if (!options.Wants(name)) return;
  const size_t entities = options.Shrunk(kEntities);
  RegionWork work(entities, entities, options.Shrunk(kAskers), Layout::kUniform, Question::kSphere);
  malloc_trim(0);
  const double before = StatusBytes(getpid(), "VmRSS");

  const std::unique_ptr<Contender> contender = make(work, options);
  Timing timing{name, Role::kOther};
  for (int tick = 0; tick < (options.ticks > 0 ? options.ticks : kTicks); ++tick) {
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
    PrintJson("memory", timing,
              absl::StrFormat(R"("peak_bytes_per_entity": %.1f, "rest_bytes_per_entity": %.1f)",
                              peak, rest));
  } else {
    absl::PrintF("  %-14s%11.1f%11.1f\n", name, peak, rest);
  }
}

}  // namespace

void MeasureMemory(const Options& options) {
  if (!options.json) {
    absl::PrintF("memory: bytes for each of %d entities\n", options.Shrunk(kEntities));
    absl::PrintF("  %-14s%11s%11s\n", "contender", "peak", "at rest");
  }
  Measure("ambit", MakeAmbit, options);  // First, while this process is fresh.
  Measure("ambit-grpc", MakeAmbitGrpc, options);
  if (!options.json) absl::PrintF("\n");
}

}  // namespace ambit::bench
