#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "ambit/client.h"
#include "tests/harness/process.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {

// A real `ambit serve` that can be killed, and started again at the same address. If
// AMBIT_TEST_WIRE is set, its clients find no way to shared memory.
class Sidecar {
 public:
  const std::string& address() const { return address_; }

  void Start(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {AMBIT_BINARY, "serve", "--listen", address_});
    process_.emplace(flags);
    EXPECT_TRUE(process_->WaitForOutput("listening")) << process_->err();
    if (std::getenv("AMBIT_TEST_WIRE") != nullptr) unlink(directory_.File("s.memory").c_str());
  }
  // With SIGKILL.
  void Kill() { process_.reset(); }
  void Restart(const std::vector<std::string>& flags = {}) {
    Kill();
    Start(flags);
  }
  bool Logs(const std::string& text) { return process_->WaitForOutput(text); }
  pid_t pid() const { return process_.value().pid(); }
  void Signal(int signal) { process_->Signal(signal); }

 private:
  const TempDir directory_;
  const std::string address_ = "unix:" + directory_.File("s");
  std::optional<Process> process_;
};

// Whether `done` comes true within a minute.
bool Eventually(const auto& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

// The first reply of a world that has all its writers.
inline Result<Reply> RunWhenWhole(World& world, const Tick& tick) {
  Result<Reply> reply = Status(Code::kUnavailable, "");
  EXPECT_TRUE(Eventually([&] {
    reply = world.Run(tick);
    return reply.ok() ? !reply->restoring() : reply.status().code() != Code::kUnavailable;
  })) << reply.status().message();
  return reply;
}

inline std::vector<double> OnRing(double turns, double radius = 50) {
  return {radius * std::cos(2 * std::numbers::pi * turns),
          radius * std::sin(2 * std::numbers::pi * turns)};
}

inline Track Ring() {
  Track ring{.name = "ring", .left = {5}, .right = {5}};
  for (int i = 0; i < 64; ++i) {
    for (const double value : OnRing(i / 64.0)) ring.points.push_back(value);
  }
  return ring;
}

}  // namespace ambit::test
