#include "core/query/search/sphere_scan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/query/search/sphere_scan.cc"
#include "hwy/foreach_target.h"

#include "core/query/search/best_first-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

alignas(64) constexpr std::array<double, kLanes> kZeros{};

// Probes are listed this many ahead of their visits, unless they have this many leaves.
constexpr size_t kProbesPerBatch = 8;
constexpr size_t kLeavesPerBatch = 256;
// A modest probe gives up beyond this many parents of leaves.
constexpr size_t kMostModestParents = 40;
// About how many leaves stay in cache once they have been fetched.
constexpr size_t kCachedLeaves = 1024;

// Lists each probe's leaves a little ahead of its visit, so that they reach the cache meanwhile.
class Pipeline {
 public:
  Pipeline(const Tree& tree, SphereScan::Visit visit, SphereScan::Workspace& room)
      : leaves_(tree.leaves()), dimensions_(tree.dimensions()), visit_(visit), room_(room) {
    for (auto& batch : room.batches) Clear(batch, 0);
    Extend(room.fetched, kCachedLeaves);
  }

  bool stopped() const { return stopped_; }
  SphereScan::Workspace::Batch& batch() { return room_.batches[newer_]; }

  // Ends the probe whose centre and leaves have been appended to the batch.
  HWY_INLINE void EndProbe(bool given_up) {
    batch().given_up.push_back(given_up);
    batch().ends.push_back(batch().leaves.size());
    if (batch().ends.size() == kProbesPerBatch || batch().leaves.size() > kLeavesPerBatch) Step();
  }
  void Finish() {
    Step();
    Step();
  }

 private:
  static void Clear(SphereScan::Workspace::Batch& batch, size_t first) {
    batch.first = first;
    batch.centers.clear();
    batch.leaves.clear();
    batch.ends.clear();
    batch.given_up.clear();
  }

  HWY_NOINLINE void Step() {
    const size_t listed = std::min(batch().leaves.size(), 2 * kLeavesPerBatch);
    uint32_t* const fetched = room_.fetched.data();
    uint32_t* unfetched = room_.unfetched.Room(listed);
    uint32_t* last = unfetched;
    for (const uint32_t leaf : std::span(batch().leaves).first(listed)) {
      *last = leaf;
      last += std::exchange(fetched[leaf % kCachedLeaves], leaf) != leaf ? 1 : 0;
    }
    const size_t next = batch().first + batch().ends.size();
    newer_ ^= 1;
    const auto& older = batch();
    // Fetches are spread among the visits, since a CPU can wait for only so many at once.
    const size_t share = (last - unfetched) / std::max<size_t>(older.ends.size(), 1) + 1;
    for (size_t i = 0, begin = 0; i < older.ends.size() && !stopped_; begin = older.ends[i++]) {
      for (size_t count = 0; count < share && unfetched != last; ++count) {
        leaves_.Prefetch(*unfetched++);
      }
      stopped_ = !visit_(older.first + i, {&older.centers[i * dimensions_],
                                           {older.leaves.data() + begin, older.ends[i] - begin},
                                           older.given_up[i]});
    }
    Clear(batch(), next);
  }

  const Leaves& leaves_;
  const int dimensions_;
  const SphereScan::Visit visit_;
  SphereScan::Workspace& room_;
  int newer_ = 0;
  bool stopped_ = false;
};

// `Count` is that of the axes on which ranges are tested.
template <typename Count>
struct Scanner {
  // A box grown by a radius, on those axes.
  struct Target {
    double lo[kRoomFor<Count>];
    double hi[kRoomFor<Count>];
    double radius;
  };

  HWY_INLINE Target TargetOf(const double* lo, const double* hi, int stride, double radius) const {
    Target target;
    for (int i = 0; i < count; ++i) {
      target.lo[i] = lo[axes.list[i] * stride];
      target.hi[i] = hi[axes.list[i] * stride];
    }
    target.radius = radius;
    return target;
  }

  // The lanes that the target may touch, with a radius of at least their `least`.
  HWY_INLINE LaneMask Near(const Target& target, const RangeBlock& block,
                           const double* least) const {
    const auto near = [&](auto radius) AMBIT_SIMD_LAMBDA {
      return WithinSquared(
          count,
          [&](int i, int lane) AMBIT_SIMD_LAMBDA {
            return GapTo(block, axes.list[i], lane, target.lo[i], target.hi[i]);
          },
          [&](int lane)
              AMBIT_SIMD_LAMBDA { return radius(lane) + Column(block.hi, dimensions, lane); });
    };
    if (HWY_LIKELY(link_radii.empty())) {
      return near([&](int /*lane*/) AMBIT_SIMD_LAMBDA { return Splat(target.radius); });
    }
    return near([&](int lane) AMBIT_SIMD_LAMBDA {
      return hn::Max(Splat(target.radius), Column(least, 0, lane));
    });
  }

  HWY_INLINE LaneMask NearChildren(const Target& target, uint32_t node) const {
    const double* least = link_radii.empty() ? nullptr : &link_radii[node * kLanes];
    return Near(target, nodes.block(node), least) & FirstLanes(nodes.header(node).count);
  }

  bool GivesUp() const { return modest && room.parents.size() > kMostModestParents; }

  // Lists the leaves' parents under a node that is above them.
  HWY_NOINLINE void ListParents(const Target& target, uint32_t node) const {
    for (LaneMask lanes = NearChildren(target, node) & wanted(node); lanes != 0 && !GivesUp();
         lanes &= lanes - 1) {
      const Link link = node * kLanes + std::countr_zero(lanes);
      if (nodes.header(node).height > 2) {
        ListParents(target, nodes.child(link));
      } else {
        AddParent(link);
      }
    }
  }

  HWY_INLINE void AddParent(Link link) const {
    const size_t index = room.parents.size();
    room.parents.push_back(nodes.child(link));
    Extend(room.ranges, (index / kLanes + 1) * 2 * half);
    const double* const from = nodes.ranges(link);
    double* const to = &room.ranges[index / kLanes * 2 * half + index % kLanes];
    const RangeBlock children = nodes.block(nodes.child(link));
    for (int i = 0; i < count; ++i) {
      const int column = axes.list[i] * kLanes;
      to[column] = from[column];
      to[half + column] = from[half + column];
      FetchLines(children.lo + column, kLanes);
      FetchLines(children.hi + column, kLanes);
    }
    to[half - kLanes] = link_radii.empty() ? 0 : link_radii[link];
    to[2 * half - kLanes] = from[2 * half - kLanes];
    FetchLines(children.hi + half - kLanes, kLanes);
    nodes.PrefetchChildren(nodes.child(link));
  }

  HWY_INLINE std::span<const uint32_t> NearParents(const Target& target) const {
    const size_t listed = room.parents.size();
    uint32_t* const first = room.near_parents.Room(listed + kLanes);
    uint32_t* last = first;
    for (size_t i = 0; i < listed; i += kLanes) {
      const double* const lo = &room.ranges[i / kLanes * 2 * half];
      const LaneMask near = Near(target, {lo, lo + half}, lo + half - kLanes) &
                            FirstLanes(std::min<size_t>(listed - i, kLanes));
      last = StoreLanes(&room.parents[i], near, last);
    }
    return {first, last};
  }

  // `group` is one probe, or several about the entities of one parent. `radius` is their greatest.
  HWY_NOINLINE void Scan(std::span<const SphereScan::Probe> group, double radius,
                         Pipeline& pipeline) const {
    const auto center_of = [&](const SphereScan::Probe& probe) {
      return probe.center != nullptr ? std::pair(probe.center, 1)
                                     : std::pair(tree.leaves().values(probe.anchor), kLanes);
    };
    for (const SphereScan::Probe& probe : group) {
      if (probe.center == nullptr) tree.PrefetchCenter(probe.anchor);
    }
    room.parents.clear();
    if (tree.height() == 1) {
      room.parents.push_back(tree.root());
    } else if (group.size() == 1) {
      const auto [center, stride] = center_of(group[0]);
      ListParents(TargetOf(center, center, stride, radius), tree.root());
    } else {
      const double* const range = nodes.ranges(nodes.header(group[0].parent).link);
      ListParents(TargetOf(range, range + half, kLanes, radius), tree.root());
    }
    const bool given_up = GivesUp();
    if (given_up) room.parents.clear();
    // Whole blocks of the list are read.
    std::fill_n(room.parents.Room(kLanes), kLanes, 0);

    const bool shared = group.size() > 1 && tree.height() > 1;
    for (size_t i = 0; i < group.size() && !pipeline.stopped(); ++i) {
      auto& batch = pipeline.batch();
      const auto [center, stride] = center_of(group[i]);
      double* const copy = batch.centers.Room(dimensions);
      for (int axis = 0; axis < dimensions; ++axis) copy[axis] = center[axis * stride];
      batch.centers.EndAt(copy + dimensions);
      const Target target = TargetOf(center, center, stride, group[i].radius);
      const std::span<const uint32_t> parents = shared ? NearParents(target) : room.parents;
      uint32_t* last = batch.leaves.Room((parents.size() + 1) * kLanes);
      for (const uint32_t parent : parents) {
        last = StoreLanes(nodes.children(parent), NearChildren(target, parent), last);
      }
      batch.leaves.EndAt(last);
      pipeline.EndProbe(given_up);
    }
  }

  const Count count;
  const AxisList axes;
  const bool modest;
  const Tree& tree;
  const std::span<const double> link_radii;
  const SphereScan::Wanted wanted;
  SphereScan::Workspace& room;
  const Nodes& nodes = tree.nodes();
  const int dimensions = tree.dimensions();
  const int half = (dimensions + 1) * kLanes;  // Of a block of ranges.
};

// The part of `lanes` that covers the vector of doubles that starts at `lane`, as a mask.
HWY_INLINE auto DoublesMask(LaneMask lanes, int lane) {
  constexpr int kStep = hn::MaxLanes(kDoubles);
  const LaneMask own = lanes >> lane & FirstLanes(kStep);
#if HWY_MAX_BYTES >= 64
  const auto bytes = std::bit_cast<std::array<uint8_t, 8>>(uint64_t{own});
  return hn::LoadMaskBits(kDoubles, bytes.data());
#else
  HWY_ALIGN static constexpr auto kMasks = [] {
    std::array<uint64_t, kStep << kStep> masks{};
    for (size_t i = 0; i < masks.size(); ++i) masks[i] = 0 - (i / kStep >> i % kStep & 1);
    return masks;
  }();
  return hn::MaskFromVec(hn::BitCast(kDoubles, hn::Load(kWords, &kMasks[own * kStep])));
#endif
}

HWY_INLINE LaneMask PassingTags(const TagTests& tests, const uint64_t* tags) {
  return LanesWhere(kWords, [&](int lane) AMBIT_SIMD_LAMBDA {
    const auto own = hn::Load(kWords, tags + lane);
    const auto lacks = hn::Or(hn::And(own, hn::Set(kWords, tests.any)),
                              hn::Set(kWords, tests.any == 0 ? 1 : 0)) == hn::Zero(kWords);
    return hn::AndNot(
        lacks, hn::And(own, hn::Set(kWords, tests.all | tests.none)) == hn::Set(kWords, tests.all));
  });
}

// Unless `kFilters`, the test is of a sphere, with no tags and nothing to settle.
template <bool kFilters, typename Dimensions>
HWY_INLINE size_t TestEach(Dimensions dimensions, const Leaves& leaves, const SphereTest test,
                           std::span<const BlockLanes> before, Buffer<BlockLanes>& now,
                           Buffer<LaneChanges>& changes) {
  double center[kMaxDimensions];
  const bool flat = kFilters && test.ground != nullptr;
  const auto column_of = [&](int axis) { return flat ? (*test.ground)[axis] : axis; };
  for (int axis = 0; axis < dimensions; ++axis) center[axis] = test.center[column_of(axis)];
  const int axes = kFilters ? leaves.axes() : dimensions + 1;
  const double* const blocks = leaves.blocks();
  const uint8_t* const counts = leaves.counts();
  now.clear();
  changes.clear();
  BlockLanes* kept = now.Room(before.size());
  LaneChanges* changed = changes.Room(before.size());
  size_t members = 0;
  for (const BlockLanes each : before) {
    const double* const columns = blocks + size_t{each.block} * axes * kLanes;
    const double* const radii = test.by_center ? kZeros.data() : columns + (axes - 1) * kLanes;
    LaneMask lanes = WithinSquared(
        dimensions,
        [&](int axis, int lane) AMBIT_SIMD_LAMBDA {
          return Splat(center[axis]) - Column(columns, column_of(axis), lane);
        },
        [&](int lane) AMBIT_SIMD_LAMBDA {
          return hn::IfThenElse(DoublesMask(each.lanes, lane), Splat(test.members_radius),
                                Splat(test.radius)) +
                 Column(radii, 0, lane);
        });
    lanes &= FirstLanes(counts[each.block]);
    const LaneMask unskipped = ~(LaneMask{each.block == test.skip / kLanes} << test.skip % kLanes);
    if constexpr (kFilters) {
      if (test.tags != nullptr) lanes &= PassingTags(*test.tags, leaves.block(each.block).any_tags);
      if (test.settle != nullptr) lanes = (*test.settle)(each.block, each.lanes, lanes & unskipped);
    }
    lanes &= unskipped;
    members += hwy::PopCount(lanes);
    PutPair(kept, each.block, lanes);
    kept += lanes != 0 ? 1 : 0;
    PutPair(changed, each.block, (lanes & ~each.lanes) | (each.lanes & ~lanes) << kLanes);
    changed += lanes != each.lanes ? 1 : 0;
  }
  now.EndAt(kept);
  changes.EndAt(changed);
  return members;
}

}  // namespace

void ScanSpheres(const Snapshot& world, std::span<const double> link_radii,
                 std::span<const SphereScan::Probe> probes, SphereScan::Visit visit,
                 SphereScan::Wanted wanted, SphereScan::Workspace& room) {
  const Tree& tree = world.tree();
  const std::array<int, 2> ground = world.space().ground;
  const Bounds extent = tree.Extent();
  const int dimensions = tree.dimensions();
  Pipeline pipeline(tree, visit, room);
  for (size_t first = 0, last = 0; !pipeline.stopped() && first < probes.size(); first = last) {
    double radius = probes[first].radius;
    const auto joins = [&one = probes[first]](const SphereScan::Probe& other) {
      return one.center == nullptr && other.center == nullptr && one.parent == other.parent &&
             one.modest == other.modest && one.flat == other.flat;
    };
    for (++last; last < probes.size() && joins(probes[last]); ++last) {
      radius = std::max(radius, probes[last].radius);
    }
    const AxisList axes = AxesWhere(dimensions, [&](int axis) {
      if (probes[first].flat) return axis == ground[0] || axis == ground[1];
      return extent[dimensions + 1 + axis] - extent[axis] > 2 * probes[first].radius;
    });
    WithDimensions(axes.count, [&](auto count) HWY_ATTR {
      Scanner<decltype(count)>{count, axes, probes[first].modest, tree, link_radii, wanted, room}
          .Scan(probes.subspan(first, last - first), radius, pipeline);
    });
  }
  pipeline.Finish();
}

size_t TestListed(const Leaves& leaves, const SphereTest& test, std::span<const BlockLanes> before,
                  Buffer<BlockLanes>& now, Buffer<LaneChanges>& changes) {
  return WithDimensions(
      test.ground != nullptr ? 2 : leaves.axes() - 1, [&](auto dimensions) HWY_ATTR {
        return test.tags == nullptr && test.settle == nullptr && test.ground == nullptr
                   ? TestEach<false>(dimensions, leaves, test, before, now, changes)
                   : TestEach<true>(dimensions, leaves, test, before, now, changes);
      });
}

Slot* StoreSlots(std::span<const BlockLanes> leaves, Slot* out) {
  for (const BlockLanes each : leaves) out = StoreSetLanes(each.block * kLanes, each.lanes, out);
  return out;
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(ScanSpheres);
HWY_EXPORT(TestListed);
HWY_EXPORT(StoreSlots);

void SphereScan::Run(const Snapshot& world, std::span<const double> link_radii,
                     std::span<const Probe> probes, Visit visit, Wanted wanted) {
  HWY_DYNAMIC_DISPATCH(ScanSpheres)(world, link_radii, probes, visit, wanted, workspace_);
}

size_t TestLeaves(const Leaves& leaves, const SphereTest& test, std::span<const BlockLanes> before,
                  Buffer<BlockLanes>& now, Buffer<LaneChanges>& changes) {
  return HWY_DYNAMIC_DISPATCH(TestListed)(leaves, test, before, now, changes);
}

void ListSlots(std::span<const BlockLanes> leaves, Buffer<Slot>& slots) {
  slots.clear();
  slots.EndAt(HWY_DYNAMIC_DISPATCH(StoreSlots)(leaves, slots.Room((leaves.size() + 1) * kLanes)));
}

}  // namespace ambit::core
#endif
