#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/body/body.h"
#include "core/body/rotation.h"
#include "core/tree/layout.h"
#include "core/world/row_columns.h"

namespace ambit::core {

// Entities that do not share a phase never collide or see each other.
inline bool SharePhase(uint32_t a, uint32_t b) { return a == b || a == 0 || b == 0; }

// The optional fields of entities, by row, and the bodies that they name. A field that no entity
// has been given takes no memory.
class EntityExtras {
 public:
  explicit EntityExtras(int dimensions) : dimensions_(dimensions) {}

  bool has_velocities() const { return !velocities_.empty(); }
  double velocity(Row row, int axis) const { return velocities_[size_t{row} * dimensions_ + axis]; }
  void SetVelocity(Row row, const double* velocity);

  bool has_orientations() const { return !orientations_.empty(); }
  const Orientation& orientation(Row row) const { return orientations_[row]; }
  void SetOrientation(Row row, const double* orientation);

  bool has_bodies() const { return body_users_ > 0; }
  // Null if the entity has none.
  const Body* body(Row row) const { return bodies_[body_refs_[row].body].body.get(); }
  // The radius given to an entity that has a body, which the tree does not hold.
  double own_radius(Row row) const { return body_refs_[row].own_radius; }
  // `name` is empty for none, or has been defined.
  void SetBody(Row row, std::string_view name, double own_radius);

  uint64_t group(Row row) const { return groups_.key(row); }
  // The rows of each group.
  const RowLists& groups() const { return groups_; }
  void SetGroup(Row row, uint64_t group) { groups_.Set(row, group); }

  bool has_phases() const { return !phases_.empty(); }
  uint32_t phase(Row row) const { return static_cast<uint32_t>(phases_.key(row)); }
  // The rows of each phase but 0.
  const RowLists& phases() const { return phases_; }
  void SetPhase(Row row, uint32_t phase) { phases_.Set(row, phase); }

  double sight(Row row) const { return sights_[row]; }
  void SetSight(Row row, double sight) { sights_.Set(row, sight); }

  bool has_beacons() const { return !beacons_.empty(); }
  double visible_range(Row row) const { return visible_ranges_[row]; }
  // Beacons are the entities whose visible range is above 0. Calls `visit(Row)`, in no set order.
  template <typename Visit>
  void ForEachBeacon(Visit&& visit) const {
    beacons_.ForEach(1, std::forward<Visit>(visit));
  }
  void SetVisibleRange(Row row, double range);

  bool has_priorities() const { return !prioritized_.empty(); }
  // The rows whose priority is not 1, under the key kRaised if it is above.
  static constexpr uint64_t kRaised = 1;
  const RowLists& prioritized() const { return prioritized_; }
  // Each of these two may stay true once the last entity that had the field has gone.
  bool has_concealments() const { return !concealments_.empty(); }
  bool has_detections() const { return !detections_.empty(); }
  double priority(Row row) const { return priorities_[row]; }
  double concealment(Row row) const { return concealments_[row]; }
  double detection(Row row) const { return detections_[row]; }
  void SetPriority(Row row, double priority);
  void SetConcealment(Row row, double concealment) { concealments_.Set(row, concealment); }
  void SetDetection(Row row, double detection) { detections_.Set(row, detection); }

  // Who owns each row, and the rows of each owner.
  const RowLists& owners() const { return owners_; }
  void SetOwner(Row row, uint64_t owner) { owners_.Set(row, owner); }

  // The last version that added or teleported the entity, in a world that keeps history.
  uint64_t jumped_at(Row row) const { return jumps_[row]; }
  void SetJumpedAt(Row row, uint64_t version) { jumps_.Set(row, version); }

  // Takes away every field but `jumped_at`.
  void Clear(Row row);

  // Null if there is no such body.
  const Body* FindBody(std::string_view name) const { return bodies_[IndexOf(name)].body.get(); }
  std::shared_ptr<const Body> ShareBody(std::string_view name) const {
    return bodies_[IndexOf(name)].body;
  }
  size_t CountUsers(std::string_view name) const { return bodies_[IndexOf(name)].users; }
  // By name.
  std::vector<const Body*> ListBodies() const;
  // Replaces any body of the same name.
  void DefineBody(std::shared_ptr<const Body> body);
  // Requires that no entity has it. Ignores an unknown name.
  void RemoveBody(std::string_view name);

 private:
  struct BodyRef {
    uint32_t body = 0;
    double own_radius = 0;

    bool operator==(const BodyRef&) const = default;
  };
  struct BodyUse {
    std::shared_ptr<const Body> body;
    size_t users = 0;
  };

  uint32_t IndexOf(std::string_view name) const;

  int dimensions_;
  SparseColumn<double> velocities_;
  SparseColumn<Orientation> orientations_{kUnturned};
  SparseColumn<BodyRef> body_refs_;
  RowLists groups_;
  RowLists phases_;
  SparseColumn<double> sights_;
  SparseColumn<double> visible_ranges_;
  RowLists beacons_;
  SparseColumn<double> priorities_{1};
  RowLists prioritized_;
  SparseColumn<double> concealments_;
  SparseColumn<double> detections_;
  RowLists owners_;
  SparseColumn<uint64_t> jumps_;

  std::vector<BodyUse> bodies_{1};  // Index 0 is no body.
  std::vector<uint32_t> free_bodies_;
  std::map<std::string, uint32_t, std::less<>> body_indexes_;
  size_t body_users_ = 0;
};

}  // namespace ambit::core
