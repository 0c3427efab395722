#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/query/filters/lookup.h"
#include "core/query/filters/membership.h"

namespace ambit::core {

// Some entities, by where or who they are. A write to any other cannot matter to a watch.
struct Scope {
  // An entity is in one if it touches it, once its radius is grown by its visible range.
  struct Ball {
    Coordinates center;
    double radius;
  };
  struct Key {
    enum class Kind : uint8_t { kId, kGroup };

    auto operator<=>(const Key&) const = default;

    Kind kind;
    uint64_t value;
  };

  void Clear();
  bool empty() const { return !everywhere && spheres.empty() && discs.empty() && keys.empty(); }

  bool everywhere = false;  // The rest then means nothing.
  Buffer<Ball> spheres;
  Buffer<Ball> discs;  // On the ground, and of any height.
  std::vector<Key> keys;
};

// Works out scopes for one question of a region. Reusing the object reuses its memory.
class ScopeMaker {
 public:
  // `context` must outlive the calls that follow.
  void Start(const LookupContext& context, Question question);

  // Adds all that an envelope holds in this scene.
  void AddMembers(const Envelope& envelope, Scope& scope);
  // Adds all that may be a viewer in any fog of the region.
  void AddViewers(const Region& region, Scope& scope);

 private:
  void AddBox(const Envelope& envelope, Scope& scope) const;
  void AddSights(const Region& viewers, double margin, Scope& scope);
  void BindViewers(const Region& viewers);

  LookupContext context_;
  Question question_{};
  Membership viewers_;
  Buffer<Slot> found_;
};

}  // namespace ambit::core
