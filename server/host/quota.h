// How much of the machine this process may use.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace ambit::server {

// How many threads this process can keep busy: the CPUs of its affinity mask, or its cgroup's quota
// if that is less.
int UsableCpus();

// How much this process may hold before the kernel kills it: the machine's memory, or its cgroup's
// limit if that is less.
size_t UsableMemory();

// The tightest quota, in CPUs or in bytes, of this process's cgroup (v1 or v2) and its ancestors.
// `root` is where /proc and /sys are found.
std::optional<double> CpuQuota(const std::filesystem::path& root);
std::optional<double> MemoryQuota(const std::filesystem::path& root);

}  // namespace ambit::server
