#include "server/host/cpus.h"

#include <sched.h>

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

}  // namespace

std::optional<double> CpuQuota(const fs::path& root) {
  std::optional<double> tightest;
  const auto consider = [&tightest](const fs::path& group) {
    const std::optional<double> quota = GroupQuota(group);
    if (quota && (!tightest || *quota < *tightest)) tightest = quota;
  };
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // "id:controllers:path", with no controllers in v2.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::string& controllers = fields[1];
    if (!controllers.empty() && !absl::c_linear_search(absl::StrSplit(controllers, ','), "cpu")) {
      continue;
    }
    // A container may see its own group at the mount point, whatever the path says.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    consider(group);
    for (const fs::path& child : fs::path(fields[2]).relative_path()) consider(group /= child);
  }
  return tightest;
}

int UsableCpus() {
  cpu_set_t mask;
  double cpus = std::thread::hardware_concurrency();
  if (sched_getaffinity(0, sizeof(mask), &mask) == 0) cpus = CPU_COUNT(&mask);
  // Rounded down: a thread more than the quota covers gets the whole process throttled.
  return std::max(1, static_cast<int>(std::min(cpus, CpuQuota("/").value_or(cpus))));
}

}  // namespace ambit::server
