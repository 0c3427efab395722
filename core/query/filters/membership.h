#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/query/question.h"
#include "core/query/search/search.h"
#include "core/region/program.h"
#include "core/schema/region.h"
#include "core/world/scene.h"

namespace ambit::core {

class Lookups;
class SharedSets;

// Whether an entity's membership can change when neither it nor the anchor has been written, and
// no track or body has been defined.
inline bool DependsOnOthers(const Region& region) { return CountOf<SeenBy>(region) > 0; }

// A box that the enclosing sphere of each selected entity touches, once its radius is grown by its
// visible range and by its own rounding. An end is infinite where there is no bound, and `lo` is
// above `hi` if nothing can be selected.
struct Envelope {
  Coordinates lo;
  Coordinates hi;
};

// A template's region in one scene, bound to one question after another. It tests single entities,
// or finds them all. It treats the anchor like any other entity. Reusing the object
// reuses its memory.
//
// Threads: one at a time for each object.
class Membership {
 public:
  Membership();
  Membership(Membership&& other) noexcept;
  Membership& operator=(Membership&& other) noexcept;
  ~Membership();

  // `region` has passed CheckRegion(). The arguments must outlive the testing. `sets` must serve
  // no other scene, and no other region that has had this one's address.
  void Start(const Scene& scene, const Region& region, SharedSets& sets);

  // Costs a little for each part of the region. Lists and fog are worked out only when needed.
  void Bind(Question question);

  // Exactly whether a search would find the entity.
  bool Selects(Slot slot) { return Test(0, slot, std::nullopt, false); }
  // Whether an earlier member may stay. `margin`, 0 or more, is for parts that are in no Margin.
  bool Keeps(Slot slot, double margin) { return Test(0, slot, margin, false); }
  // Whether the region would keep the entity if its shapes decided in the entity's favour. Those
  // that stand in for a test which the entity fails do not; `stay` in watch.proto has the rule.
  bool PassesTests(Slot slot, double margin) { return PassesTests(0, slot, margin, false, false); }
  // Keeps, in order, those that one step and its operands select. Returns their end.
  Slot* KeepSelected(uint32_t step, Slot* begin, Slot* end);

  // Bounds what Selects() accepts; given a margin, what Keeps() does too.
  Envelope Enclose(std::optional<double> margin = std::nullopt) {
    return Enclose(0, margin, false);
  }

  // Appends the slots of those selected, other than `skip`, in no set order.
  void Find(SearchOptions options, Slot skip, Buffer<Slot>& found) {
    search_.Run(*scene_, program_, options, skip, found);
  }
  const Search::Visits& visits() const { return search_.visits(); }

  // For other descents of the same scene.
  const Program& program() const { return program_; }

  // Program::Widen() and Program::Waive(). A Visible that is widened sees every phase. Until the
  // next Bind(), they leave only Find() fit to be called.
  void Widen(uint32_t step, const Coordinates& lo, const Coordinates& hi, double radius);
  void Waive(uint32_t step) { program_.Waive(step); }

 private:
  // `excluded` says that the step is under an odd number of negations.
  bool Test(uint32_t index, Slot slot, std::optional<double> margin, bool excluded);
  // True if the step counts in the entity's favour. `beside_shape`: an `and` around it has a shape.
  bool PassesTests(uint32_t index, Slot slot, double margin, bool excluded, bool beside_shape);
  Envelope Enclose(uint32_t index, std::optional<double> margin, bool excluded);
  std::optional<double> MarginWithin(const Step& step, std::optional<double> outer) const;

  const Scene* scene_ = nullptr;
  uint32_t question_ = 0;
  Program program_;
  Search search_;
  std::unique_ptr<Lookups> lookups_;
};

}  // namespace ambit::core
