#include <atomic>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "gtest/gtest.h"

namespace ambit::core {
namespace {

TEST(BufferTest, KeepsItsContentsAndAlignmentFromHeapToHugePages) {
  Buffer<uint64_t> buffer;
  constexpr uint64_t kCount = 1'000'000;
  for (uint64_t i = 0; i < kCount; ++i) {
    buffer.push_back(i);
    ASSERT_EQ(reinterpret_cast<uintptr_t>(buffer.data()) % 64, 0);
  }
  const Buffer<uint64_t> copy = buffer;
  buffer.assign(kCount, 0);
  for (uint64_t i = 0; i < kCount; ++i) ASSERT_EQ(copy[i], i);
}

TEST(ThreadPoolTest, RunsEachItemOnceForCallersAtOnce) {
  ThreadPool pool(4);
  const auto call = [&pool] {
    for (size_t count = 0; count < 3000; count += 37) {
      std::vector<int> runs(count);
      std::vector<size_t> by_worker(pool.threads());
      pool.ParallelFor(count, 8, [&](size_t begin, size_t end, int worker) {
        for (size_t i = begin; i < end; ++i) ++runs[i];
        by_worker.at(worker) += end - begin;
      });
      EXPECT_EQ(runs, std::vector<int>(count, 1));
      EXPECT_EQ(std::reduce(by_worker.begin(), by_worker.end()), count);
    }
  };
  const std::jthread other(call);
  call();
}

TEST(ThreadPoolTest, HandsAHelpersExceptionToTheCaller) {
  ThreadPool pool(2);
  std::atomic<bool> thrown = false;
  const auto body = [&](size_t /*begin*/, size_t /*end*/, int worker) {
    if (worker == 0) return thrown.wait(false);
    thrown = true;
    thrown.notify_all();
    throw std::length_error("from a helper");
  };
  EXPECT_THROW(pool.ParallelFor(100, 1, body), std::length_error);
}

}  // namespace
}  // namespace ambit::core
