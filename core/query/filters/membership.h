#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/query/question.h"
#include "core/query/search/search.h"
#include "core/region/program.h"
#include "core/schema/region.h"
#include "core/world/scene.h"

namespace ambit::core {

class LineMemory;
class Lookups;
class SharedSets;

// Whether an entity's membership can change when neither it nor the anchor has been written, and
// no track, body or level has been.
inline bool DependsOnOthers(const Region& region) { return CountOf<SeenBy>(region) > 0; }

// A box that the enclosing sphere of each selected entity touches, once its radius is grown by its
// visible range and by its own rounding. An end is infinite where there is no bound, and `lo` is
// above `hi` if nothing can be selected.
struct Envelope {
  // A test of group, ids or fog, with the leave margin that it has.
  struct Listing {
    const Region* test;
    double margin;
  };

  // Takes in all that `other` holds.
  void Unite(const Envelope& other, int dimensions);

  Coordinates lo;
  Coordinates hi;
  // What these select may be outside the box too.
  absl::InlinedVector<Listing, 2> listings;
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
  // no other scene, and no other region that has had this one's address. A region that tests lines
  // is as WithLinesLast() gives it.
  void Start(const Scene& scene, const Region& region, SharedSets& sets,
             LineMemory* lines = nullptr);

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
  // Starts fetching what that will look up for some entities.
  void Prefetch(std::span<const Slot> slots) const;

  // Bounds what Selects() accepts; given a margin, what Keeps() does too.
  Envelope Enclose(std::optional<double> margin = std::nullopt) {
    return Enclose(0, margin, false);
  }

  // Appends the slots of those selected, other than `skip`, in no set order.
  void Find(SearchOptions options, Slot skip, Buffer<Slot>& found);
  // Does so by testing each of a group, phase or list of ids that the region requires. Returns
  // false, having done nothing, unless one has at most `most` entities.
  bool FindInList(size_t most, Slot skip, Buffer<Slot>& found);
  const Search::Visits& visits() const { return search_.visits(); }

  // For other descents of the same scene.
  const Program& program() const { return program_; }

  // Program::Widen() and Program::Waive(). A Visible that is widened sees every phase, and through
  // any concealment. Until the next Bind(), they leave only Find() fit to be called.
  void Widen(uint32_t step, const Coordinates& lo, const Coordinates& hi, double radius);
  void Waive(uint32_t step) {
    program_.Waive(step);
    most_to_list_ = 0;
  }

 private:
  // `excluded` says that the step is under an odd number of negations.
  bool Test(uint32_t index, Slot slot, std::optional<double> margin, bool excluded);
  bool ListRequired(uint32_t index, size_t most, Buffer<Slot>& found);
  // Which of up to 16 entities, as lanes, a step and its operands select.
  LaneMask SelectAmong(uint32_t index, std::span<const Slot> slots, LaneMask wanted);
  // True if the step counts in the entity's favour. `beside_shape`: an `and` around it has a shape.
  bool PassesTests(uint32_t index, Slot slot, double margin, bool excluded, bool beside_shape);
  Envelope Enclose(uint32_t index, std::optional<double> margin, bool excluded);
  std::optional<double> MarginWithin(const Step& step, std::optional<double> outer) const;

  const Scene* scene_ = nullptr;
  uint32_t question_ = 0;
  bool has_sight_ = false;
  bool has_group_ = false;
  bool shares_tag_ = false;
  size_t most_to_list_ = 0;  // By the cost of the last descent. It affects only speed.
  Program program_;
  Search search_;
  std::unique_ptr<Lookups> lookups_;
};

}  // namespace ambit::core
