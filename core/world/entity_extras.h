#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "core/body/body.h"
#include "core/body/rotation.h"
#include "core/tree/layout.h"

namespace ambit::core {

// A value for each row, stored only up to the last row that has been given one other than `blank`.
template <typename T>
class SparseColumn {
 public:
  explicit SparseColumn(T blank = {}) : blank_(blank) {}

  bool empty() const { return values_.empty(); }
  const T& operator[](size_t row) const { return row < values_.size() ? values_[row] : blank_; }

  void Set(size_t row, const T& value) {
    if (row >= values_.size() && value == blank_) return;
    while (values_.size() <= row) values_.push_back(blank_);
    values_[row] = value;
  }

 private:
  T blank_;
  Buffer<T> values_;
};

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
  const Body* body(Row row) const { return bodies_[wearings_[row].body].body.get(); }
  // The radius given to an entity that has a body, which the tree does not hold.
  double own_radius(Row row) const { return wearings_[row].own_radius; }
  // `name` is empty for none, or has been defined.
  void SetBody(Row row, std::string_view name, double own_radius);

  // The last version that added or teleported the entity, in a world that keeps history.
  uint64_t jumped_at(Row row) const { return jumps_[row]; }
  void SetJumpedAt(Row row, uint64_t version) { jumps_.Set(row, version); }

  // Takes away the entity's velocity, orientation and body.
  void Clear(Row row);

  // Null if there is no such body.
  const Body* FindBody(std::string_view name) const { return bodies_[IndexOf(name)].body.get(); }
  size_t CountUsers(std::string_view name) const { return bodies_[IndexOf(name)].users; }
  // By name.
  std::vector<const Body*> ListBodies() const;
  // Replaces any body of the same name.
  void DefineBody(std::shared_ptr<const Body> body);
  // Requires that no entity has it. Ignores an unknown name.
  void RemoveBody(std::string_view name);

 private:
  struct Wearing {
    uint32_t body = 0;
    double own_radius = 0;

    bool operator==(const Wearing&) const = default;
  };
  struct BodyUse {
    std::shared_ptr<const Body> body;
    size_t users = 0;
  };

  uint32_t IndexOf(std::string_view name) const;

  int dimensions_;
  SparseColumn<double> velocities_;
  SparseColumn<Orientation> orientations_{kUnturned};
  SparseColumn<Wearing> wearings_;
  SparseColumn<uint64_t> jumps_;

  std::vector<BodyUse> bodies_{1};  // Index 0 is no body.
  std::vector<uint32_t> free_bodies_;
  std::map<std::string, uint32_t, std::less<>> body_indexes_;
  size_t body_users_ = 0;
};

}  // namespace ambit::core
