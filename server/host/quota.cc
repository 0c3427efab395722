#include "server/host/quota.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"

namespace ambit::server {
namespace {

namespace fs = std::filesystem;

// The least limit that `read` finds in the directories of this process's cgroup (v2, or v1 for
// `controller`) and of its ancestors.
std::optional<double> TightestInCgroups(const fs::path& root, const char* controller,
                                        std::optional<double> (*read)(const fs::path& group)) {
  std::optional<double> tightest;
  const auto consider = [&](const fs::path& group) {
    const std::optional<double> limit = read(group);
    if (limit && (!tightest || *limit < *tightest)) tightest = limit;
  };
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // "id:controllers:path", with no controllers in v2.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::string& controllers = fields[1];
    if (!controllers.empty() &&
        !absl::c_linear_search(absl::StrSplit(controllers, ','), controller)) {
      continue;
    }
    // A container may see its own group at the mount point, whatever the path says.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    consider(group);
    for (const fs::path& child : fs::path(fields[2]).relative_path()) consider(group /= child);
  }
  return tightest;
}

// No limit is "max" in v2 and -1 in v1.
std::optional<double> GroupQuota(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

// No limit is "max" in v2, and a huge number in v1.
std::optional<double> GroupMemory(const fs::path& group) {
  for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
    if (double bytes = 0; std::ifstream(group / file) >> bytes && bytes > 0) return bytes;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> CpuQuota(const fs::path& root) {
  return TightestInCgroups(root, "cpu", GroupQuota);
}

int UsableCpus() {
  cpu_set_t mask;
  double cpus = std::thread::hardware_concurrency();
  if (sched_getaffinity(0, sizeof(mask), &mask) == 0) cpus = CPU_COUNT(&mask);
  // Rounded down: a thread more than the quota covers gets the whole process throttled.
  return std::max(1, static_cast<int>(std::min(cpus, CpuQuota("/").value_or(cpus))));
}

std::optional<double> MemoryQuota(const fs::path& root) {
  return TightestInCgroups(root, "memory", GroupMemory);
}

size_t UsableMemory() {
  const auto machine = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<size_t>(std::min(machine, MemoryQuota("/").value_or(machine)));
}

}  // namespace ambit::server
