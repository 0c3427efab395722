#pragma once

#include "tests/support/regions.h"
#include "tests/support/stage.h"

namespace ambit::oracle {

// A region, made ready to test the entities of one stage.
class Selection {
 public:
  // The stage must outlive it. `anchor` is null or one of its entities. `stretch` is as in
  // Viewpoint.
  Selection(const Stage& stage, Region region, const Entity* anchor, double stretch = 1);

  Truth Selects(Id id, const Entity& entity) const;

  // The same for an earlier member of a watch with this leave margin.
  Truth Keeps(Id id, const Entity& entity, double margin) const;

 private:
  void Prepare(Region& region) const;

  const Stage& stage_;
  Region region_;
  Viewpoint viewpoint_;
};

}  // namespace ambit::oracle
