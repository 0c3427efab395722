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

void WatchIndex::Put(WatchId watch, const Scope& scope) {
  static const Scope kNothing;
  const Scope& bounded = scope.everywhere ? kNothing : scope;
  Extent& extent = extents_[watch];
  space_.Put(watch, std::exchange(extent.spheres, bounded.spheres.size()), bounded.spheres);
  ground_.Put(watch, std::exchange(extent.discs, bounded.discs.size()), bounded.discs);
  if (extent.keys != bounded.keys) {
    for (const Scope::Key key : extent.keys) keyed_.erase({key, watch});
    extent.keys = bounded.keys;
    for (const Scope::Key key : extent.keys) keyed_.emplace(key, watch);
  }
  if (scope.everywhere) {
    everywhere_.insert(watch);
  } else {
    everywhere_.erase(watch);
  }
  if (scope.empty()) extents_.erase(watch);
  for (const Scope::Ball& ball : bounded.spheres) {
    // Falls at once and rises slowly, so that a few huge watches do not count.
    usual_radius_ = usual_radius_ == 0 ? ball.radius : std::min(ball.radius, usual_radius_ * 1.1);
  }
}

void WatchIndex::Settle(ThreadPool& pool) {
  space_.Settle(pool);
  ground_.Settle(pool);
}

void WatchIndex::FindNear(const double* center, double radius, Buffer<WatchId>& found) {
  space_.Find(center, radius, found);
  ground_.Find(center, radius, found);
}

void WatchIndex::FindKeyed(Scope::Key key, Buffer<WatchId>& found) const {
  for (auto next = keyed_.lower_bound({key, 0}); next != keyed_.end() && next->first == key;
       ++next) {
    found.push_back(next->second);
  }
}

WatchIndex::Layer::Layer(std::vector<int> axes)
    : axes_(std::move(axes)),
      spheres_({.dimensions = static_cast<int>(axes_.size())}),
      probe_{Sphere{.center = std::vector<double>(axes_.size()), .radius = {0}}} {
  search_.Start(scene_, probe_, sets_);
}

void WatchIndex::Layer::Put(WatchId watch, size_t before, std::span<const Scope::Ball> balls) {
  const auto id_of = [watch](uint64_t ball) { return ball << 32 | watch; };
  for (size_t i = balls.size(); i < before; ++i) writes_.removes.push_back(id_of(i));
  Upserts& upserts = writes_.upserts;
  for (size_t i = 0; i < balls.size(); ++i) {
    upserts.ids.push_back(id_of(i));
    double scale = balls[i].radius;
    for (const int axis : axes_) {
      upserts.positions.push_back(balls[i].center[axis]);
      scale += std::abs(balls[i].center[axis]);
    }
    upserts.radii.push_back(balls[i].radius + Slack(scale));
  }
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
  for (const Slot slot : slots_) {
    found.push_back(static_cast<WatchId>(spheres_.tree().leaves().ids()[slot]));
  }
}

}  // namespace ambit::core
