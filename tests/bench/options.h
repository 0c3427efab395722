#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tests/bench/id_scheme.h"

namespace ambit::bench {

// One MoveAll() of floats or of doubles, a Move() for each entity, or floats and SetVelocities().
enum class MoveStyle : uint8_t { kFloats, kDoubles, kEach, kVelocities };

struct Options {
  std::vector<std::string> only;  // Contenders; empty for all.
  int ticks = 0;                  // 0 lets each case choose.
  int threads = 1;                // For ambit. The peers have one.
  size_t shrink = 1;              // Divides every count.
  std::string simd;               // The widest instruction set for ambit.
  int history = 0;                // Of the server's world, in the region cases.
  bool json = false;
  bool shared_memory = true;
  int warm_up_ticks = 2;
  MoveStyle move_style = MoveStyle::kFloats;
  IdScheme ids;
  std::map<std::string, std::string> sdk_commands;  // By language. See README.md.

  bool Wants(std::string_view contender) const {
    return only.empty() || std::ranges::find(only, contender) != only.end();
  }
  size_t Shrunk(size_t count) const { return std::max<size_t>(count / shrink, 1); }
};

inline std::filesystem::path ThisProgram() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace ambit::bench
