// What the tests that look something up in the world have in common. Each has:
//
//   void Start(const LookupContext& context, const Step& step);
//   void Bind(Question question);
//   // `growth` is a leave margin, negative if the step is excluded.
//   bool Holds(Slot slot, double growth);
//   // As in BlockLookups.
//   Verdict Children(uint32_t node, LaneMask wanted);
//   LaneMask Members(uint32_t leaf, LaneMask wanted);
//   // Optional. Appends all that hold, if they are at most `most`, and says whether it did.
//   bool List(size_t most, Buffer<Slot>& found);
//   // Optional. Keeps those that hold, or if `negated` the others, and returns their end.
//   Slot* Keep(Slot* begin, Slot* end, bool negated);
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "core/query/filters/shared_sets.h"
#include "core/query/question.h"
#include "core/region/program.h"
#include "core/world/scene.h"

namespace ambit::core {

// The most entities that all of a program's steps may list together.
inline constexpr size_t kMostListed = size_t{1} << 24;

class LineMemory;

struct LookupContext {
  const Snapshot& snapshot() const { return scene->snapshot(); }
  const Tree& tree() const { return scene->tree(); }
  const EntityExtras& extras() const { return snapshot().extras(); }
  Row row(Slot slot) const { return tree().leaves().row(slot); }

  const Scene* scene = nullptr;
  SharedSets* sets = nullptr;
  // The most entities that one step may choose to list, which bounds the memory of a large region.
  size_t most_listed = kMostListed;
  LineMemory* lines = nullptr;
};

// The `wanted` members of a leaf whose slots pass `test`.
template <typename Test>
LaneMask MembersWhere(uint32_t leaf, LaneMask wanted, Test test) {
  LaneMask passing = 0;
  for (; wanted != 0; wanted &= wanted - 1) {
    const int lane = std::countr_zero(wanted);
    passing |= LaneMask{test(leaf * kLanes + lane)} << lane;
  }
  return passing;
}

// Decides when to list a set from its index rather than go on testing entities one by one: once the
// testing has cost as much as the listing would. So a small set prunes at once, and a large one
// costs nothing to a question that other parts already confine.
class ListingBudget {
 public:
  void Spend(size_t entities) { spent_ += entities; }

  // Whether listing so many entities has been paid for. If it has, the spending starts afresh.
  bool Affords(size_t entities) {
    if (entities > spent_ + kAlwaysAffordable) return false;
    spent_ = 0;
    return true;
  }

 private:
  static constexpr size_t kAlwaysAffordable = 16;

  size_t spent_ = 0;
};

// Describes a set for SharedSets. Equal keys must mean equal sets.
class SetKey {
 public:
  void Start(Lookup kind) { bytes_.assign(1, static_cast<char>(kind)); }

  template <typename T>
  void Add(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }
  template <typename T>
  void AddAll(std::span<const T> values) {
    Add(values.size());
    if (values.empty()) return;
    bytes_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Adds to a key all that decides what a region selects in one question. An anchor counts only for
// what is read from it, so that a whole team's questions about its own group have one key.
void AddRegion(const Region& region, const LookupContext& context, Question question, SetKey& key);

}  // namespace ambit::core
