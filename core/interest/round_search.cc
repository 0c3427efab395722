#include "core/interest/round_search.h"

#include <algorithm>
#include <limits>

namespace ambit::core {
namespace {

constexpr size_t kPrefetchWatches = 8;

void PlaceSpheres(const Tree& tree, std::span<const Watch> watches, std::span<const WatchId> ids,
                  Sphere& spheres) {
  const size_t dimensions = tree.dimensions();
  spheres.center.resize(ids.size() * dimensions);
  spheres.radius.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    const Row later = watches[ids[std::min(i + kPrefetchWatches, ids.size() - 1)]].anchor;
    if (later != kNone) tree.PrefetchCenter(tree.slot(later));
    const Watch& watch = watches[ids[i]];
    watch.ReadCenter(tree, &spheres.center[i * dimensions]);
    spheres.radius[i] = watch.radius;
  }
}

}  // namespace

RoundSearch::RoundSearch()
    : queries_{Query{.region = {Sphere{}}}, Query{.region = {Sphere{.match = Match::kCenter}}},
               Query{.region = {Visible{}}, .include_anchor = true}} {}

void RoundSearch::Run(const Means& means, std::span<const Watch> watches,
                      std::span<const WatchId> ids, SlotSink sink,
                      const std::function<bool()>& cancelled) {
  Query& query = queries_[static_cast<size_t>(watches[ids[0]].form)];
  query.questions = ids.size();
  if (auto* spheres = std::get_if<Sphere>(&query.region.part)) {
    PlaceSpheres(means.scene.tree(), watches, ids, *spheres);
  } else {
    query.anchors.clear();
    for (const WatchId id : ids) query.anchors.push_back(watches[id].anchor_id);
  }
  StopToken stop(cancelled);
  runner_.Run({means.scene, query, unused_, means.pool, stop, means.options.kernel,
               means.options.limits, std::numeric_limits<size_t>::max(), means.sets, &sink});
}

}  // namespace ambit::core
