#pragma once

#include <filesystem>
#include <optional>

namespace ambit::server {

// How many threads this process can keep busy: the CPUs of its affinity mask, or its cgroup's quota
// if that is less.
int UsableCpus();

// The tightest quota, in CPUs, of this process's cgroup (v1 or v2) and its ancestors. `root` is
// where /proc and /sys are found.
std::optional<double> CpuQuota(const std::filesystem::path& root);

}  // namespace ambit::server
