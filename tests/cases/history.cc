#include "tests/cases/history.h"

#include <algorithm>
#include <utility>

#include "tests/generators/query_maker.h"

namespace ambit::test {

using oracle::Id;
using ::testing::AssertionResult;

History::History(Trial& trial, const Scene& scene, int dimensions, uint64_t seed)
    : trial_(trial),
      scene_(scene),
      dimensions_(dimensions),
      random_(seed),
      scattered_ids_(random_.OneIn(2)) {}

AssertionResult History::Add(size_t count) {
  oracle::Writes writes;
  while (writes.upserts.size() < count) {
    const Id id = NewId();
    writes.upserts.emplace_back(id, scene_.MakeEntity(random_, dimensions_));
  }
  return Run(writes);
}

AssertionResult History::Remove(size_t count) {
  std::vector<Id> ids = IdsOf(world_);
  if (random_.OneIn(2)) {
    // From one side, which empties whole branches of an index.
    std::ranges::stable_sort(ids, {}, [this](Id id) { return world_.at(id).position[0]; });
  } else {
    for (size_t i = 1; i < ids.size(); ++i) std::swap(ids[i], ids[random_.Below(i + 1)]);
  }
  ids.resize(std::min(count, ids.size()));
  return Run({.removes = ids});
}

AssertionResult History::Churn(size_t rows) {
  oracle::Writes writes;
  std::vector<Id> named;
  size_t patch_fields = 1;
  while (named.size() < rows) {
    const Id id = ids_.empty() || random_.OneIn(12)    ? NewId()
                  : !named.empty() && random_.OneIn(4) ? random_.Pick(named)
                                                       : random_.Pick(ids_);
    named.push_back(id);
    const size_t kind = random_.Below(8);
    if (kind < 1) {
      writes.removes.push_back(id);
    } else if (kind < 3) {
      writes.upserts.emplace_back(id, scene_.MakeEntity(random_, dimensions_));
    } else if (kind < 5) {
      if (random_.OneIn(2)) patch_fields = 1 + random_.Below(15);
      writes.patches.push_back(MakePatch(id, patch_fields));
    } else {
      writes.moves.emplace_back(id, Destination(id));
    }
  }
  return Run(writes);
}

AssertionResult History::MoveAll() {
  oracle::Writes writes;
  for (const Id id : ids_) {
    if (world_.contains(id)) writes.moves.emplace_back(id, Destination(id));
  }
  if (!writes.moves.empty() && random_.OneIn(2)) {
    writes.moves[random_.Below(writes.moves.size())].first = random_.Pick(ids_);
  }
  return Run(writes);
}

Id History::NewId() {
  // Counting down from 0 gives both ends of the range; an odd factor keeps ids distinct.
  const Id serial = ids_.size();
  return ids_.emplace_back(!scattered_ids_ ? serial
                           : serial < 8    ? 0 - serial
                                           : serial * 0x9E37'79B9'7F4A'7C15);
}

// A leap, or a short step that is likely to stay within a leaf.
oracle::Point History::Destination(Id id) {
  oracle::Point point = scene_.MakePoint(random_, dimensions_);
  const auto entity = world_.find(id);
  if (entity == world_.end() || random_.OneIn(2)) return point;
  for (int axis = 0; axis < dimensions_; ++axis) {
    const double from = entity->second.position[axis];
    point[axis] = from + (point[axis] - from) / 128;
  }
  return point;
}

// `fields` has a bit for each of the patch's four fields.
oracle::Patch History::MakePatch(Id id, size_t fields) {
  oracle::Patch patch{id};
  if ((fields & 1) != 0) patch.radius = scene_.radius(random_);
  if ((fields & 2) != 0) patch.tags = RandomTags(random_);
  if ((fields & 4) != 0) patch.clear_tags = RandomTags(random_);
  if ((fields & 8) != 0) patch.set_tags = RandomTags(random_);
  return patch;
}

AssertionResult History::Run(const oracle::Writes& writes) {
  std::vector<oracle::Query> queries;
  // Looks at where some of the changed entities were, and where they end up.
  const auto probe = [&](const auto& rows) {
    for (size_t i = 0; i < std::min<size_t>(rows.size(), 2); ++i) {
      const auto entity = world_.find(rows[i].first);
      if (entity == world_.end()) continue;
      queries.push_back(Asking(oracle::Sphere{entity->second.position, 0, oracle::Match::kCenter}));
    }
  };
  probe(writes.moves);
  Apply(writes, world_);
  probe(writes.moves);
  probe(writes.upserts);

  QueryMaker maker(world_, dimensions_, random_);
  const auto ask = [&](oracle::Query query) {
    query.options.conservative = random_.OneIn(5);
    queries.push_back(std::move(query));
  };
  for (size_t i = 0; i < load_.singles; ++i) ask(maker.MakeQuery(1));
  if (load_.template_questions > 0) ask(maker.MakeQuery(load_.template_questions));
  if (load_.crowd_questions > 0) ask(maker.MakeCrowdQuery(load_.crowd_questions));
  return trial_.Run(writes, queries);
}

}  // namespace ambit::test
