#pragma once

#include <array>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/region/program.h"
#include "core/world/scene.h"

namespace ambit::core {

// Tests candidates against a figure that every question has alike about its anchor. The figure is
// placed once, and the candidates are brought into its frame, which is quicker than placing it for
// each question. That rounds differently, so those near its boundary are left to the caller.
class FigureFilter {
 public:
  // Returns whether the shape is such a figure. The arguments must outlive the filtering.
  bool Start(const Scene& scene, const Region& shape);

  // Keeps those that the anchor's figure selects, in no set order, and returns their end. `settle`
  // gives the exact verdict.
  Slot* Keep(Slot anchor, Slot* begin, Slot* end, absl::FunctionRef<bool(Slot)> settle);

 private:
  using Matrix = std::array<std::array<double, 3>, 3>;

  const Step& step() const { return program_.steps().front(); }
  // Turns from the world's axes, or from those of the ground, to the figure's.
  Matrix UnturnOf(Slot anchor) const;

  const Scene* scene_ = nullptr;
  Program program_;
  bool turned_ = false;
  bool on_ground_ = false;
  double outer_radius_ = 0;
  double inner_radius_ = 0;  // A centre that is nearer to the anchor is surely selected.
  Buffer<Slot> outer_;
  alignas(64) std::array<double, 4 * kLanes> block_{};  // Candidates, in the figure's frame.
};

}  // namespace ambit::core
