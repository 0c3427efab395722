#include "core/query/batch/leaf_lister.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/query/batch/leaf_lister.cc"
#include "hwy/foreach_target.h"

#include "core/query/search/best_first-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

template <typename Count>
HWY_INLINE LaneMask Touching(Count count, const LeafLister::Needs& needs, const Hull& hull,
                             int dimensions, const RangeBlock& children) {
  const std::optional<double> common_radius = needs.common_radius;
  return MaybeWithin(
      needs.kernel, count,
      [&](int i, int lane) AMBIT_SIMD_LAMBDA {
        const int axis = needs.axes.list[i];
        return GapTo(children, axis, lane, hull.lo[axis], hull.hi[axis]);
      },
      [&](int lane) AMBIT_SIMD_LAMBDA {
        return common_radius ? Splat(hull.radius + *common_radius)
                             : ReachOf(children, dimensions, lane, hull.radius);
      });
}

template <typename Count>
HWY_INLINE void PrefetchRanges(Count count, const AxisList& axes, const RangeBlock& children) {
  for (int i = 0; i < count; ++i) {
    FetchLines(children.lo + axes.list[i] * kLanes, kLanes);
    FetchLines(children.hi + axes.list[i] * kLanes, kLanes);
  }
}

}  // namespace

bool ListLeaves(const Tree& tree, std::span<const Hull> hulls, LeafLister::Needs needs,
                RegionFilter& filter, size_t most, Buffer<LeafLister::PendingNode>& pending,
                Buffer<BlockLanes>& found, size_t* ends) {
  const Nodes& nodes = tree.nodes();
  const Leaves& leaves = tree.leaves();
  const int dimensions = tree.dimensions();
  const AxisList axes = needs.axes;
  return WithDimensions(axes.count, [&](auto count) HWY_ATTR {
    for (size_t next = 0; next < pending.size(); ++next) {
      const LeafLister::PendingNode visit = pending[next];
      const NodeHeader header = nodes.header(visit.node);
      const LaneMask near =
          Touching(count, needs, hulls[visit.hull], dimensions, nodes.block(visit.node)) &
          FirstLanes(header.count);
      const Verdict passing =
          visit.all_pass ? Verdict::Exactly(near) : filter.Children(visit.node, near);
      LaneMask lanes = near & passing.maybe;

      if (header.height > 1) {
        // A node that is entered seldom gives fewer than two leaves.
        if (2 * (pending.size() - next - 1 + std::popcount(lanes)) > most) return false;
        for (; lanes != 0; lanes &= lanes - 1) {
          const int lane = std::countr_zero(lanes);
          const uint32_t child = nodes.child(visit.node * kLanes + lane);
          PrefetchRanges(count, axes, nodes.block(child));
          if (!needs.common_radius) FetchLines(nodes.block(child).hi + dimensions * kLanes, kLanes);
          FetchLine(&nodes.header(child));
          if (!visit.all_pass) nodes.PrefetchTags(child);
          nodes.PrefetchChildren(child);
          pending.push_back({child, visit.hull, (passing.sure >> lane & 1) != 0});
        }
        continue;
      }

      if (found.size() + std::popcount(lanes) > most) return false;
      BlockLanes* out = found.Room(kLanes);
      for (; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        const uint32_t leaf = nodes.child(visit.node * kLanes + lane);
        const bool sure = (passing.sure >> lane & 1) != 0;
        if (found.size() < LeafLister::kMostToPrefetch) {
          sure ? needs.Prefetch(leaves, leaf) : leaves.PrefetchTags(leaf);
        }
        *out++ = {leaf, FirstLanes(leaves.count(leaf)) | (sure ? 0 : LeafLister::kUnfiltered)};
      }
      found.EndAt(out);
      ends[visit.hull] = found.size();
    }
    return true;
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(ListLeaves);

bool LeafLister::List(const Tree& tree, std::span<const Hull> hulls, Needs needs,
                      RegionFilter& filter, size_t most) {
  pending_.resize(hulls.size());
  for (size_t hull = 0; hull < hulls.size(); ++hull) {
    pending_[hull] = {tree.root(), static_cast<uint16_t>(hull), filter.passes_all()};
  }
  leaves_.clear();
  ends_.assign(hulls.size(), 0);
  // Every leaf is at one depth, so they come hull by hull.
  const bool listed = HWY_DYNAMIC_DISPATCH(ListLeaves)(tree, hulls, needs, filter, most, pending_,
                                                       leaves_, ends_.data());
  for (size_t hull = 1; hull < hulls.size(); ++hull) {
    ends_[hull] = std::max(ends_[hull], ends_[hull - 1]);
  }
  if (listed && !filter.passes_all()) Filter(tree, needs, filter);
  listed_ += leaves_.size();
  return listed;
}

void LeafLister::Filter(const Tree& tree, const Needs& needs, RegionFilter& filter) {
  size_t kept = 0;
  size_t next = 0;
  for (size_t& end : ends_) {
    for (; next < end; ++next) {
      BlockLanes each = leaves_[next];
      if ((each.lanes & kUnfiltered) != 0) {
        each.lanes = filter.Members(each.block, each.lanes ^ kUnfiltered);
        if (each.lanes == 0) continue;
        if (kept < kMostToPrefetch) needs.Prefetch(tree.leaves(), each.block);
      }
      leaves_[kept++] = each;
    }
    end = kept;
  }
  leaves_.resize(kept);
}

}  // namespace ambit::core
#endif
