#include "core/collision/sweep_search.h"

#include <bit>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/collision/sweep_search.cc"
#include "hwy/foreach_target.h"

#include "core/query/search/best_first-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// Pruning grows the probe by this share of the radii and of the way travelled so far, which is far
// more than FirstTouch() can be out by, even at a tangent. A long ray is still thin near its start.
constexpr double kSlack = 0x1p-20;
// Pruning grows the probe by this share of its coordinates too, for the rounding of a body's
// spheres into place.
constexpr double kPlacingSlack = 0x1p-48;
// The least that pruning grows the probe by. Below it, squares underflow.
constexpr double kLeastSlack = 1e-130;

// A visitor for BestFirstSearch, whose keys are times. It works in each entity's own frame, where
// the entity stands still and the probe has the difference of their velocities.
template <bool kOthersMove, typename Dimensions>
class HitVisitor {
 public:
  static constexpr bool kBestFirst = true;

  HitVisitor(Dimensions dimensions, const Scene& scene, const Sweep& sweep, Kernel kernel,
             Ranking& hits)
      : dimensions_(dimensions), scene_(scene), sweep_(sweep), kernel_(kernel), hits_(hits) {
    double speed = 0;
    for (int axis = 0; axis < dimensions_; ++axis) {
      probe_radius_ += kPlacingSlack * std::abs(sweep.probe.center[axis]);
      speed += std::abs(sweep.velocity[axis]);
    }
    if constexpr (!kOthersMove) {
      const double growth = kSlack * speed + kLeastSlack;
      for (int axis = 0; axis < dimensions_; ++axis) {
        paces_[axis] = {1 / (growth + sweep.velocity[axis]), 1 / (growth - sweep.velocity[axis])};
      }
    }
  }

  double bound() const { return hits_.bound(); }

  HWY_INLINE LaneMask Children(uint32_t node, const RangeBlock& children, double* least) const {
    return LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA {
      Doubles enter = Splat(0);
      Doubles leave = Splat(bound());
      ClipToSlabs(node, children, lane, enter, leave);
      hn::Store(enter, kDoubles, least + lane);
      return enter <= leave;
    });
  }

  // Measures each member from where the probe comes nearest to it.
  HWY_INLINE LaneMask Members(uint32_t leaf, const EntityBlock& members) const {
    const double* velocities = kOthersMove ? sweep_.others->members(leaf) : nullptr;
    const auto offset = [&](int axis, int lane) AMBIT_SIMD_LAMBDA {
      return Column(members.lo, axis, lane) - Splat(sweep_.probe.center[axis]);
    };
    HWY_ALIGN std::array<double, kLanes> times;
    HWY_ALIGN std::array<double, kLanes> reaches;
    for (int lane = 0; lane < kLanes; lane += hn::MaxLanes(kDoubles)) {
      Doubles closing = Splat(0);
      Doubles speed_squared = Splat(std::numeric_limits<double>::min());
      Doubles apart = Splat(0);
      for (int axis = 0; axis < dimensions_; ++axis) {
        const Doubles velocity = Relative(velocities, axis, lane);
        closing = hn::MulAdd(offset(axis, lane), velocity, closing);
        speed_squared = hn::MulAdd(velocity, velocity, speed_squared);
        apart = apart + hn::Abs(offset(axis, lane));
      }
      const Doubles time = hn::Min(hn::Max(closing / speed_squared, Splat(0)), Splat(bound()));
      hn::Store(time, kDoubles, &times[lane]);
      hn::Store(hn::MulAdd(apart, Splat(kSlack), Reach(members, lane)), kDoubles, &reaches[lane]);
    }
    return MaybeWithin(
        kernel_, dimensions_,
        [&](int axis, int lane) AMBIT_SIMD_LAMBDA {
          return hn::NegMulAdd(Column(times.data(), 0, lane), Relative(velocities, axis, lane),
                               offset(axis, lane));
        },
        [&](int lane) AMBIT_SIMD_LAMBDA { return Column(reaches.data(), 0, lane); });
  }

  void Visit(uint32_t leaf, const EntityBlock& /*members*/, LaneMask lanes) {
    for (; lanes != 0; lanes &= lanes - 1) {
      const Slot slot = leaf * kLanes + std::countr_zero(lanes);
      if (slot == sweep_.ignored[0] || slot == sweep_.ignored[1]) continue;
      Coordinates travel;
      for (int axis = 0; axis < dimensions_; ++axis) {
        const double own = kOthersMove ? sweep_.others->values(slot)[axis * kLanes] : 0;
        travel[axis] = (sweep_.velocity[axis] - own) * sweep_.duration;
      }
      const Solid other = scene_.SolidAt(slot);
      if (const auto fraction = sweep_.may_leave ? FirstImpact(sweep_.probe, travel.data(), other)
                                                 : FirstTouch(sweep_.probe, travel.data(), other)) {
        hits_.Offer({*fraction * sweep_.duration, scene_.tree().leaves().ids()[slot], slot});
      }
    }
  }

 private:
  // The time that the probe's high face takes to rise by 1, and its low face to fall by 1.
  struct Paces {
    double up;
    double down;
  };

  // Narrows a span of time to when the probe's box may meet each child's.
  HWY_INLINE void ClipToSlabs(uint32_t node, const RangeBlock& children, int lane, Doubles& enter,
                              Doubles& leave) const {
    // Keeps the times at which a face that starts `gap` short, and takes `pace` for each unit that
    // it gains, is level or beyond. A face that stays level gives NaN, which rules nothing out.
    const auto clip = [&](Doubles gap, Doubles pace) AMBIT_SIMD_LAMBDA {
      const Doubles time = gap * pace;
      const auto gains = Splat(0) < pace;
      enter = hn::IfThenElse(hn::And(gains, enter < time), time, enter);
      leave = hn::IfThenElse(hn::AndNot(gains, time < leave), time, leave);
    };
    const Doubles reach = Reach(children, lane);
    const Doubles growth = kOthersMove ? Growth(node, lane) : Splat(0);
    for (int axis = 0; axis < dimensions_; ++axis) {
      const Doubles center = Splat(sweep_.probe.center[axis]);
      const Doubles below = Column(children.lo, axis, lane) - center - reach;
      const Doubles above = center - Column(children.hi, axis, lane) - reach;
      if constexpr (kOthersMove) {
        clip(below, Splat(1) / (growth + Relative(sweep_.others->lo(node), axis, lane)));
        clip(above, Splat(1) / (growth - Relative(sweep_.others->hi(node), axis, lane)));
      } else {
        clip(below, Splat(paces_[axis].up));
        clip(above, Splat(paces_[axis].down));
      }
    }
  }

  HWY_INLINE Doubles Reach(const RangeBlock& block, int lane) const {
    return (Splat(probe_radius_) + Column(block.hi, dimensions_, lane)) * Splat(1 + kSlack);
  }

  // The probe's velocity, less those in a block of the others'.
  HWY_INLINE Doubles Relative(const double* velocities, int axis, int lane) const {
    const Doubles velocity = Splat(sweep_.velocity[axis]);
    return kOthersMove ? velocity - Column(velocities, axis, lane) : velocity;
  }

  // How fast the slack grows, for the fastest approach under each child.
  HWY_INLINE Doubles Growth(uint32_t node, int lane) const {
    Doubles speed = Splat(0);
    for (int axis = 0; axis < dimensions_; ++axis) {
      speed = speed + hn::Max(hn::Abs(Relative(sweep_.others->lo(node), axis, lane)),
                              hn::Abs(Relative(sweep_.others->hi(node), axis, lane)));
    }
    return hn::MulAdd(speed, Splat(kSlack), Splat(kLeastSlack));
  }

  const Dimensions dimensions_;
  const Scene& scene_;
  const Sweep& sweep_;
  const Kernel kernel_;
  Ranking& hits_;
  double probe_radius_ = sweep_.probe.radius + kLeastSlack;
  std::array<Paces, kMaxDimensions> paces_;  // Unless the others move.
};

template <bool kOthersMove, typename Dimensions>
void SearchWithVisitor(Dimensions dimensions, const Scene& scene, const Sweep& sweep,
                       RegionFilter& filter, Kernel kernel, Ranking& hits) {
  HitVisitor<kOthersMove, Dimensions> visitor(dimensions, scene, sweep, kernel, hits);
  BestFirstSearch(scene, filter, visitor).Run();
}

}  // namespace

void SearchHits(const Scene& scene, const Sweep& sweep, RegionFilter& filter, Kernel kernel,
                Ranking& hits) {
  WithDimensions(scene.dimensions(), [&](auto dimensions) HWY_ATTR {
    if (sweep.others != nullptr) {
      SearchWithVisitor<true>(dimensions, scene, sweep, filter, kernel, hits);
    } else {
      SearchWithVisitor<false>(dimensions, scene, sweep, filter, kernel, hits);
    }
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(SearchHits);

void FindHits(const Scene& scene, const Sweep& sweep, RegionFilter& filter, Kernel kernel,
              Ranking& hits) {
  HWY_DYNAMIC_DISPATCH(SearchHits)(scene, sweep, filter, kernel, hits);
}

Contact ContactOf(const Scene& scene, const Sweep& sweep, const Ranking::Entry& hit) {
  Solid probe = sweep.probe;
  Solid other = scene.SolidAt(hit.slot);
  // Measured from the entity, so that a contact far from the origin keeps its normal and depth.
  Coordinates origin;
  for (int axis = 0; axis < scene.dimensions(); ++axis) {
    const double own = sweep.others != nullptr ? sweep.others->values(hit.slot)[axis * kLanes] : 0;
    origin[axis] = other.center[axis] + own * hit.key;
    probe.center[axis] =
        (probe.center[axis] - other.center[axis]) + (sweep.velocity[axis] - own) * hit.key;
    other.center[axis] = 0;
  }
  Contact contact = DeepestContact(probe, other);
  for (int axis = 0; axis < scene.dimensions(); ++axis) contact.point[axis] += origin[axis];
  return contact;
}

}  // namespace ambit::core
#endif
