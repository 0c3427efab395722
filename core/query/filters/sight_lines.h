#pragma once

#include <cstdint>
#include <span>

#include "core/level/lines.h"
#include "core/query/filters/lookup.h"

namespace ambit::core {

// The obstacles that a question meets. `viewer` may be kNone.
ObstacleFilter FilterFor(const Snapshot& world, Slot viewer, const std::vector<uint64_t>& masks,
                         uint32_t question);

// The lines from one eye, but for their targets.
struct LineOrigin {
  bool operator==(const LineOrigin&) const = default;

  Vec3 eye{};
  double target_height = 0;
  ObstacleFilter filter;
};

// Remembers the lines of one origin from one version to the next.
class LineMemory {
 public:
  virtual ~LineMemory() = default;

  // Whether FindBlockers() takes this origin's lines, until the question changes.
  virtual bool Takes(const LineOrigin& origin) = 0;
  // Each line ends at the entity in its slot. Only their blockers mean anything afterwards.
  virtual void FindBlockers(std::span<const Slot> targets, std::span<Line> lines) = 0;

  // While it is set, every line counts as clear, since the caller will test them later.
  bool defers = false;
};

// The test of whether no obstacle hides an entity from a viewer; lookup.h states what each member
// does.
class UnblockedTest {
 public:
  void Start(const LookupContext& context, const Step& step) {
    Start(context, std::get<Unblocked>(step.source->part));
  }
  void Start(const LookupContext& context, const Unblocked& test);
  // The question's anchor is the viewer.
  void Bind(Question question);

  bool Holds(Slot slot, double /*growth*/ = 0) {
    return AllAreClear() || !Test({&slot, 1})[0].blocked();
  }
  // What blocks the line to each target. They last until the next call. Requires a level.
  std::span<const Line> Test(std::span<const Slot> targets);
  Slot* Keep(Slot* begin, Slot* end, bool negated);
  Verdict Children(uint32_t /*node*/, LaneMask /*wanted*/) const {
    return {kAllLanes, level_->empty() ? kAllLanes : 0};
  }
  LaneMask Members(uint32_t leaf, LaneMask wanted);

 private:
  bool AllAreClear() const {
    return level_->empty() || (context_.lines != nullptr && context_.lines->defers);
  }
  Vec3 CenterOf(Slot slot) const;
  Vec3 Rise(double height) const {
    return {up_ == 0 ? height : 0, up_ == 1 ? height : 0, up_ == 2 ? height : 0};
  }

  LookupContext context_;
  const Unblocked* test_ = nullptr;
  const Level* level_ = nullptr;
  int up_ = 0;
  LineOrigin origin_;
  bool remembers_ = false;
  Buffer<Line> lines_;
};

}  // namespace ambit::core
