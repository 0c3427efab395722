#pragma once

#include <cstdint>

#include "core/level/rays.h"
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

  // Whether IsBlocked() takes this origin's lines, until the question changes.
  virtual bool Takes(const LineOrigin& origin) = 0;
  virtual bool IsBlocked(Row target, const Ray& ray, const ObstacleFilter& filter) = 0;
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

  bool Holds(Slot slot, double growth = 0);
  Verdict Children(uint32_t /*node*/, LaneMask /*wanted*/) const {
    return {kAllLanes, level_->empty() ? kAllLanes : 0};
  }
  LaneMask Members(uint32_t leaf, LaneMask wanted) {
    return MembersWhere(leaf, wanted, [this](Slot slot) { return Holds(slot); });
  }

 private:
  Vec3 Raised(Slot slot, double height) const;

  LookupContext context_;
  const Unblocked* test_ = nullptr;
  const Level* level_ = nullptr;
  int up_ = 0;
  LineOrigin origin_;
  bool remembers_ = false;
};

}  // namespace ambit::core
