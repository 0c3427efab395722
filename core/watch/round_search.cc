#include "core/watch/round_search.h"

#include <algorithm>
#include <cassert>
#include <limits>
#include <vector>

namespace ambit::core {
namespace {

constexpr size_t kPrefetchWatches = 8;

void PlaceCenters(const Tree& tree, std::span<const Watch> watches, std::span<const WatchId> ids,
                  std::vector<double>& centers) {
  const size_t dimensions = tree.dimensions();
  centers.resize(ids.size() * dimensions);
  for (size_t i = 0; i < ids.size(); ++i) {
    const Row later = watches[ids[std::min(i + kPrefetchWatches, ids.size() - 1)]].anchor;
    if (later != kNone) tree.PrefetchCenter(tree.slot(later));
    watches[ids[i]].ReadCenter(tree, &centers[i * dimensions]);
  }
}

}  // namespace

RoundSearch::RoundSearch()
    : queries_{Query{.region = {Sphere{}}, .include_anchor = true},
               Query{.region = {Sphere{.match = Match::kCenter}}, .include_anchor = true},
               Query{.region = {Visible{}}, .include_anchor = true}} {}

void RoundSearch::Run(const Context& context, std::span<const Watch> watches,
                      std::span<const WatchId> ids, RowSink sink,
                      const std::function<bool()>& cancelled) {
  assert(!ids.empty() && watches[ids[0]].form != Watch::Form::kIrregular);
  Query& query = queries_[static_cast<size_t>(watches[ids[0]].form)];
  query.questions = ids.size();
  auto* const spheres = std::get_if<Sphere>(&query.region.part);
  // Anchors give their centres in the tree's order, which is quicker than in that of the watches.
  const bool anchored = spheres == nullptr || std::ranges::all_of(ids, [&](WatchId id) {
                          return watches[id].anchored && watches[id].on_anchor;
                        });
  query.anchors.resize(anchored ? ids.size() : 0);
  for (size_t i = 0; i < query.anchors.size(); ++i) {
    query.anchors[i] = context.scene.snapshot().id(watches[ids[i]].anchor);
  }
  if (spheres != nullptr) {
    spheres->placement = anchored ? Placement::kAnchored : Placement::kFixed;
    spheres->center.clear();
    if (!anchored) PlaceCenters(context.scene.tree(), watches, ids, spheres->center);
    spheres->radius.resize(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) spheres->radius[i] = watches[ids[i]].radius;
  }
  StopToken stop(cancelled);
  runner_.Run({context.scene, query, unused_, context.pool, stop, context.options.kernel,
               context.options.limits, std::numeric_limits<size_t>::max(), context.sets, &sink});
}

}  // namespace ambit::core
