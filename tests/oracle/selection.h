#pragma once

#include "tests/oracle/regions.h"
#include "tests/oracle/stage.h"

namespace ambit::oracle {

// What becomes of entities that do not share the anchor's phase.
enum class Phases : uint8_t { kByBranch, kByBranchWithNoParties, kIgnored };

// A region, made ready to test the entities of one stage.
class Selection {
 public:
  // The stage must outlive it. `anchor` is null or one of its entities. `stretch` is as in
  // Viewpoint.
  Selection(const Stage& stage, Region region, const Entity* anchor,
            Phases phases = Phases::kByBranch, double stretch = 1);

  Truth Selects(Id id, const Entity& entity) const;

  // The same for an earlier member of a watch with this leave margin.
  Truth Keeps(Id id, const Entity& entity, double margin) const;
  // The same, for a watch whose stay region takes the place of this one's shapes.
  Truth PassesTests(Id id, const Entity& entity, double margin) const;

  // With its lists of ids sorted.
  const Region& region() const { return region_; }
  const Viewpoint& viewpoint() const { return viewpoint_; }

 private:
  void Prepare(Region& region) const;
  Truth Judge(Id id, const Entity& entity, const Viewpoint& viewpoint) const;

  const Stage& stage_;
  Region region_;
  Viewpoint viewpoint_;
  Phases phases_;
};

}  // namespace ambit::oracle
