#include "server/host/quota.h"

#include <gtest/gtest.h>

#include <map>
#include <string>

#include "tests/harness/temp_dir.h"

namespace ambit::server {
namespace {

// `files` are relative to the cgroup mount.
std::optional<double> QuotaOf(const std::string& groups,
                              const std::map<std::string, std::string>& files,
                              decltype(&CpuQuota) read = CpuQuota) {
  const test::TempDir root;
  const auto write = [&root](const std::string& name, const std::string& contents) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    root.Write(name, contents);
  };
  write("proc/self/cgroup", groups);
  for (const auto& [name, contents] : files) write("sys/fs/cgroup/" + name, contents);
  return read(root.path());
}

TEST(CpuQuotaTest, ReadsVersion2) {
  EXPECT_EQ(QuotaOf("0::/\n", {{"cpu.max", "250000 100000\n"}}), 2.5);
  EXPECT_EQ(QuotaOf("0::/\n", {{"cpu.max", "max 100000\n"}}), std::nullopt);
}

TEST(CpuQuotaTest, TheTightestAncestorWins) {
  EXPECT_EQ(QuotaOf("0::/pod/app\n", {{"cpu.max", "800000 100000\n"},
                                      {"pod/cpu.max", "50000 100000\n"},
                                      {"pod/app/cpu.max", "200000 100000\n"}}),
            0.5);
}

TEST(CpuQuotaTest, ReadsVersion1MountedAtItsOwnGroup) {
  const auto quota = [](const std::string& microseconds) {
    return QuotaOf("5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n",
                   {{"cpu,cpuacct/cpu.cfs_quota_us", microseconds},
                    {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  };
  EXPECT_EQ(quota("300000\n"), 3);
  EXPECT_EQ(quota("-1\n"), std::nullopt);
}

TEST(CpuQuotaTest, NonsenseIsNoQuota) {
  EXPECT_EQ(QuotaOf("", {}), std::nullopt);
  EXPECT_EQ(QuotaOf("what\n0::/\n", {{"cpu.max", "100 0\n"}}), std::nullopt);
}

TEST(MemoryQuotaTest, IsTheTightestOfEitherVersion) {
  EXPECT_EQ(
      QuotaOf("0::/pod/app\n", {{"pod/memory.max", "536870912\n"}, {"pod/app/memory.max", "max\n"}},
              MemoryQuota),
      536870912);
  EXPECT_EQ(QuotaOf("4:memory:/docker/1f\n", {{"memory/memory.limit_in_bytes", "268435456\n"}},
                    MemoryQuota),
            268435456);
  EXPECT_EQ(QuotaOf("0::/\n", {{"memory.max", "max\n"}}, MemoryQuota), std::nullopt);
}

}  // namespace
}  // namespace ambit::server
