#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <string_view>
#include <vector>

#include "tests/bench/id_scheme.h"
#include "tests/bench/stopwatch.h"

namespace ambit::bench {

// Stands for one question's answer, whatever the order of its ids.
struct Digest {
  uint64_t count = 0;
  uint64_t hash = 0;

  template <typename Ids>
  static Digest Of(const Ids& ids) {
    constexpr uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
    Digest digest;
    for (const uint64_t id : ids) {
      uint64_t mixed = (id + 1) * kOddMultiplier;
      mixed = (mixed ^ (mixed >> 32)) * kOddMultiplier;
      digest.hash += mixed ^ (mixed >> 32);
      ++digest.count;
    }
    return digest;
  }

  bool operator==(const Digest&) const = default;
};

uint64_t SumOf(const auto& values) {
  uint64_t sum = 0;
  for (const auto value : values) sum += static_cast<uint64_t>(value);
  return sum;
}

// For the answers of the core, or of the SDK.
uint64_t SumOfAnswers(const auto& answers) {
  uint64_t sum = 0;
  for (size_t i = 0, size = answers.size(); i < size; ++i) {
    const auto answer = answers[i];
    sum += SumOf(answer.ids) + SumOf(answer.other_ids);
    if constexpr (requires { answer.narrow_ids; }) sum += SumOf(answer.narrow_ids);
  }
  return sum;
}

// For the answers of the core, or of the SDK. The peers know an entity by 32 bits.
std::vector<Digest> DigestsOf(const auto& answers, IdScheme scheme = {}) {
  const auto index_of = [scheme](uint64_t id) -> uint32_t { return scheme.IndexOf(id); };
  std::vector<Digest> digests(answers.size());
  for (size_t i = 0; i < digests.size(); ++i) {
    const auto answer = answers[i];
    digests[i] = Digest::Of(std::views::transform(answer.ids, index_of));
    if constexpr (requires { answer.narrow_ids; }) {
      if (answer.ids.empty()) digests[i] = Digest::Of(answer.narrow_ids);
    }
  }
  return digests;
}

// One way of doing a case's work. It is given that work, and loads it, when it is made. Failures
// throw.
class Contender {
 public:
  virtual ~Contender() = default;

  // Timed: takes in the moves, asks, and leaves the ids in this process's memory.
  virtual void RunTick() = 0;
  // Timed: reads every answer of the last tick once, and returns a sum that depends on them.
  virtual uint64_t ReadAnswers() const = 0;
  // What the last tick took, if another process ran it and timed it.
  virtual std::optional<TickTime> own_time() const { return std::nullopt; }

  // One for each question of the last tick.
  virtual std::vector<Digest> Digests() const = 0;
  // How many of them may be wrong, if it decides by floats.
  virtual double share_misjudged() const { return 0; }

  // For measuring memory: frees the request, which is the caller's and not the index's.
  virtual void DropRequest() {}
  // The process that holds the index, if not this one.
  virtual std::optional<pid_t> server_pid() const { return std::nullopt; }
};

// Which ratios are reported.
enum class Role : uint8_t {
  kOther,
  kLibrary,
  kGrid,
  kCore,  // ambit in process.
  kCppSdk,
  kOtherSdk,
  kWire,        // The C++ SDK without shared memory.
  kNoRecovery,  // And without recovery.
  kEcho,        // gRPC alone, which has no answers to compare.
};

struct Entrant {
  std::string_view name;
  Role role;
  std::unique_ptr<Contender> contender;
};

}  // namespace ambit::bench
