#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "ambit/region.h"
#include "client/cpp/src/query/given.h"
#include "client/cpp/src/query/spares.h"

namespace ambit::internal {

// One part of a Region. Its operands are shared, so combining regions copies no column.
struct RegionPart {
  // Whether its operands are sent as those of `outer`, which holds it, as in (a && b) && c.
  bool Continues(const core::Region& outer) const {
    return core::Is<core::AllOf, core::AnyOf>(own) && own.part.index() == outer.part.index() &&
           !operands.empty();
  }
  bool too_large() const { return depth > core::kMaxRegionDepth || parts > core::kMaxRegionParts; }
  void SpareColumns() { SpareAll(own); }

  core::Region own;  // Without operands.
  Given given;
  absl::InlinedVector<std::shared_ptr<const RegionPart>, 2> operands;
  // As sent, with chains flattened.
  size_t depth = 1;
  size_t parts = 1;
};

// Copies a region into the core's form, and counts its rows. An error starts with `field`.
absl::Status Flatten(const Region& region, std::string_view field, QuestionCounter& counter,
                     core::Region& out);

}  // namespace ambit::internal
