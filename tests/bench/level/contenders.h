// The contenders in the cases of sight lines. `work` must outlive each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "ambit/tick.h"
#include "core/schema/values.h"
#include "tests/bench/contender.h"
#include "tests/bench/level/surface.h"
#include "tests/bench/options.h"

namespace ambit::bench {

// The lines on one surface, as x, y, z, x, y, z...
struct SightLines {
  size_t size() const { return from.size() / 3; }

  Surface surface;
  std::vector<float> from;
  std::vector<float> to;
};
using SightWork = std::vector<SightLines>;

using MakeSightContender = std::unique_ptr<Contender>(const SightWork& work,
                                                      const Options& options);

MakeSightContender MakeSightAmbit;
MakeSightContender MakeSightAmbitGrpc;
MakeSightContender MakeSightEmbree;
MakeSightContender MakeSightBullet;

void RunMeshBuild(const Options& options);

// Each gives a world the surface: one of the core, or one of the SDK.
core::LevelEdit EditOf(const Surface& surface);
void Place(const Surface& surface, Tick& tick);

// Keeps whether each line is blocked, for all the surfaces in turn.
class SightContender : public Contender {
 public:
  uint64_t ReadAnswers() const override { return SumOf(blocked_); }
  std::vector<Digest> Digests() const override {
    std::vector<Digest> digests;
    digests.reserve(blocked_.size());
    for (const uint8_t blocked : blocked_) digests.push_back({.count = blocked});
    return digests;
  }

 protected:
  std::vector<uint8_t>& blocked() { return blocked_; }

 private:
  std::vector<uint8_t> blocked_;
};

// `Scene` is made from a Surface, and has Blocks(from, to).
template <typename Scene>
class SightPeer : public SightContender {
 public:
  explicit SightPeer(const SightWork& work) : work_(work) {
    for (const SightLines& lines : work) scenes_.emplace_back(lines.surface);
  }

  void RunTick() override {
    blocked().clear();
    for (size_t scene = 0; scene < work_.size(); ++scene) {
      const auto& [surface, from, to] = work_[scene];
      for (size_t i = 0; i < from.size(); i += 3) {
        blocked().push_back(scenes_[scene].Blocks({from[i], from[i + 1], from[i + 2]},
                                                  {to[i], to[i + 1], to[i + 2]}));
      }
    }
  }

  double share_misjudged() const override { return 2e-4; }

 private:
  const SightWork& work_;
  std::deque<Scene> scenes_;
};

}  // namespace ambit::bench
