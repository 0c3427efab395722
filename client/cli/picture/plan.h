#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "client/cli/csv/entity_file.h"
#include "client/cli/picture/plane.h"
#include "core/base/dimensions.h"
#include "core/world/writes.h"

namespace ambit::cli {

// A world's entities, seen from above. What it is made from must outlive it.
class Plan {
 public:
  Plan(const EntityTable& table, const core::Space& space,
       std::span<const core::BodyDefinition> bodies = {});

  size_t size() const { return table_.size(); }
  const core::Space& space() const { return space_; }

  // About the entity's centre, and large enough to hold all of it.
  Disc Bound(size_t row) const;
  std::vector<Disc> Bounds() const;
  // Its own sphere, or those of its body.
  std::vector<Disc> Spheres(size_t row) const;

 private:
  struct KnownBody {
    const core::BodyDefinition* definition = nullptr;
    double reach = 0;
  };

  const EntityTable& table_;
  core::Space space_;
  std::map<std::string_view, KnownBody> bodies_;
};

}  // namespace ambit::cli
