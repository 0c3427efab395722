#include "core/watch/watch_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/body/vectors.h"

namespace ambit::core {
namespace {

std::vector<int> FirstAxes(int count) {
  std::vector<int> axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace

WatchIndex::WatchIndex(const Space& space)
    : space_(FirstAxes(space.dimensions)),
      ground_(space.dimensions < 2 ? FirstAxes(1) : std::vector{space.ground[0], space.ground[1]}) {
}

void WatchIndex::Put(WatchId watch, const double* center, double radius) {
  MoveTo(watch, Home::kSpace);
  space_.Put(watch, center, radius);
  // Falls at once and rises slowly, so that a few huge watches do not count.
  usual_radius_ = usual_radius_ == 0 ? radius : std::min(radius, usual_radius_ * 1.1);
}

void WatchIndex::Put(WatchId watch, const Envelope& envelope) {
  for (const auto& [layer, home] : {std::pair(&space_, Home::kSpace), {&ground_, Home::kGround}}) {
    Coordinates center{};
    double squares = 0;
    for (const int axis : layer->axes()) {
      center[axis] = (envelope.lo[axis] + envelope.hi[axis]) / 2;
      const double half = (envelope.hi[axis] - envelope.lo[axis]) / 2;
      squares += half * half;
    }
    if (!(squares <= kMaxMagnitude * kMaxMagnitude)) continue;
    MoveTo(watch, home);
    return layer->Put(watch, center.data(), std::sqrt(squares));
  }
  MoveTo(watch, Home::kEverywhere);
}

void WatchIndex::Erase(WatchId watch) { MoveTo(watch, Home::kNowhere); }

void WatchIndex::Settle(ThreadPool& pool) {
  space_.Settle(pool);
  ground_.Settle(pool);
}

void WatchIndex::Find(const double* center, double radius, Buffer<WatchId>& found) {
  space_.Find(center, radius, found);
  ground_.Find(center, radius, found);
  for (const WatchId watch : everywhere_) found.push_back(watch);
}

void WatchIndex::MoveTo(WatchId watch, Home home) {
  Extend(homes_, size_t{watch} + 1);
  const Home old = std::exchange(homes_[watch], home);
  if (old == home) return;
  if (old == Home::kSpace) space_.Erase(watch);
  if (old == Home::kGround) ground_.Erase(watch);
  if (old == Home::kEverywhere) everywhere_.erase(watch);
  if (home == Home::kEverywhere) everywhere_.insert(watch);
}

WatchIndex::Layer::Layer(std::vector<int> axes)
    : axes_(std::move(axes)),
      spheres_({.dimensions = static_cast<int>(axes_.size())}),
      probe_{Sphere{.center = std::vector<double>(axes_.size()), .radius = {0}}} {
  search_.Start(scene_, probe_, sets_);
}

void WatchIndex::Layer::Put(WatchId watch, const double* center, double radius) {
  Upserts& upserts = writes_.upserts;
  upserts.ids.push_back(watch);
  double scale = radius;
  for (const int axis : axes_) {
    upserts.positions.push_back(center[axis]);
    scale += std::abs(center[axis]);
  }
  upserts.radii.push_back(radius + Slack(scale));
}

void WatchIndex::Layer::Settle(ThreadPool& pool) {
  if (writes_.rows() == 0) return;
  spheres_.Apply(writes_, workspace_, pool, unknown_);
  writes_.Clear();
}

void WatchIndex::Layer::Find(const double* center, double radius, Buffer<WatchId>& found) {
  if (spheres_.tree().size() == 0) return;
  auto& sphere = std::get<Sphere>(probe_.part);
  for (size_t i = 0; i < axes_.size(); ++i) sphere.center[i] = center[axes_[i]];
  // An envelope is promised to be reached only on each axis alone.
  sphere.radius[0] = (radius + Slack(radius)) * std::sqrt(axes_.size());
  search_.Bind({0, kNone});
  slots_.clear();
  search_.Find({}, kNone, slots_);
  for (const Slot slot : slots_) found.push_back(spheres_.tree().leaves().ids()[slot]);
}

}  // namespace ambit::core
