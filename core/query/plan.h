#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/region/region.h"
#include "core/tree/subdivider.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Sorts a template's questions into groups of neighbours, which find the tree in cache, and can
// often share one descent. Reusing the object reuses its memory.
class Plan {
 public:
  // `region` must have passed CheckRegion(). It and `snapshot` must outlive the use of the plan.
  void Make(const Snapshot& snapshot, const Region& region, size_t questions,
            std::span<const EntityId> anchors, ThreadPool& pool);

  // Each question whose anchor exists, or that has none, is in one group.
  size_t groups() const { return subdivider_.cells().size(); }
  std::span<const uint32_t> group(size_t index) const { return subdivider_.items(index); }
  std::span<const uint32_t> missing_anchors() const { return missing_anchors_; }

  // kNone if the questions have no anchors.
  Slot anchor(size_t question) const { return anchors_.empty() ? kNone : anchors_[question]; }

  // Where a question looks: the centre of the shared sphere, if there is one.
  const double* focus(size_t question) const { return &foci_[question * dimensions_]; }

  // If the region is a sphere that touches or holds centres, and-ed with parts that are the same
  // for every question: that sphere, and its step in the region's program. Otherwise null.
  const Sphere* shared_sphere() const { return shared_sphere_; }
  size_t shared_step() const { return shared_step_; }

 private:
  void FindFoci(const Tree& tree, const Region* varying, size_t questions, ThreadPool& pool);

  int dimensions_ = 0;
  const Sphere* shared_sphere_ = nullptr;
  size_t shared_step_ = 0;
  Buffer<Slot> anchors_;
  Buffer<uint32_t> missing_anchors_;
  Buffer<double> foci_;
  Subdivider subdivider_;
};

}  // namespace ambit::core
