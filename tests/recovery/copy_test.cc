// A Journal's copy of confirmed ticks, against a plain map.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "client/cpp/src/recovery/held_writes.h"
#include "client/cpp/src/recovery/journal.h"
#include "tests/generators/random.h"

namespace ambit::internal {
namespace {

using Triple = std::array<double, 3>;

struct Copied {
  Triple position = {};
  Triple velocity = {};
  double radius = 0;
  uint64_t tags = 0;

  bool operator==(const Copied&) const = default;
};
using CopiedById = std::map<EntityId, Copied>;

CopiedById Restored(Journal& journal) {
  const core::Upserts upserts = journal.Open(/*whole=*/true, {}).writes.upserts;
  CopiedById entities;
  for (size_t row = 0; row < upserts.ids.size(); ++row) {
    Copied& entity = entities[upserts.ids[row]];
    std::copy_n(&upserts.positions[3 * row], 3, entity.position.begin());
    if (!upserts.extras.velocities.empty()) {
      std::copy_n(&upserts.extras.velocities[3 * row], 3, entity.velocity.begin());
    }
    if (!upserts.radii.empty()) entity.radius = upserts.radii[row];
    if (!upserts.tags.empty()) entity.tags = upserts.tags[row];
  }
  return entities;
}

void Shuffle(std::vector<EntityId>& ids, test::Random& random) {
  for (size_t i = 1; i < ids.size(); ++i) std::swap(ids[i], ids[random.Below(i + 1)]);
}

// Makes ticks whose lists of ids resemble the last tick's, and applies them to a map.
class CopiedGame {
 public:
  explicit CopiedGame(uint64_t seed) : random_(seed), ids_(random_.Pick({5, 60, 600})) {
    const uint64_t stride = random_.Pick<uint64_t>({1, uint64_t{1} << 48, random_.Bits() | 1});
    for (size_t i = 0; i < ids_.size(); ++i) ids_[i] = i * stride;
  }

  Writes NextTick(CopiedById& model) {
    Writes writes;
    for (size_t n = random_.Below(4); n > 0; --n) {
      model.erase(writes.removes.emplace_back(random_.Pick(ids_)));
    }
    if (random_.OneIn(8)) return writes;
    for (size_t n = random_.OneIn(30) ? ids_.size() : random_.Below(4); n > 0; --n) {
      const EntityId id = writes.upserts.ids.emplace_back(random_.Pick(ids_));
      model[id] = {.position = AddTriple(writes.upserts.positions)};
    }
    Copied nobody;
    const auto entity = [&](EntityId id) -> Copied& {
      return model.contains(id) ? model[id] : nobody;
    };
    core::Patch& velocities = writes.PatchOf(core::schema::Upserts::kVelocities.number);
    for (const EntityId id : velocities.ids = Vary(steered_)) {
      entity(id).velocity = AddTriple(velocities.extras.velocities);
    }
    core::Patch& radii = writes.PatchOf(core::schema::Upserts::kRadii.number);
    for (const EntityId id : radii.ids = Vary(resized_)) {
      entity(id).radius = radii.radii.emplace_back(random_.Whole(0, 9));
    }
    core::Patch& tags = writes.PatchOf(Writes::kTags);
    for (const EntityId id : tags.ids = Vary(tagged_)) {
      entity(id).tags &= ~tags.clear_tags.emplace_back(random_.Bits());
      entity(id).tags |= tags.set_tags.emplace_back(random_.Below(256));
    }
    const bool floats = random_.OneIn(2);
    Writes::Moves& moves = writes.moves;
    for (const EntityId id : moves.ids = Vary(moved_)) {
      entity(id).position = floats ? AddTriple(moves.positions_f32) : AddTriple(moves.positions);
    }
    return writes;
  }

 private:
  template <typename Real>
  Triple AddTriple(std::vector<Real>& column) {
    Triple values;
    for (double& value : values) value = column.emplace_back(random_.Real(-100, 100));
    return values;
  }

  // Takes runs out of the list and puts others in, with repeats, and now and then shuffles it.
  std::vector<EntityId> Vary(std::vector<EntityId>& list) {
    if (random_.OneIn(10)) return {};
    for (size_t edits = random_.Below(6); edits > 0; --edits) {
      const size_t at = random_.Below(list.size() + 1);
      const size_t run = random_.Pick({1, 1, 3, 40});
      if (random_.Below(ids_.size()) < list.size()) {
        list.erase(list.begin() + at, list.begin() + std::min(at + run, list.size()));
      } else {
        for (size_t i = 0; i < run; ++i) list.insert(list.begin() + at, random_.Pick(ids_));
      }
    }
    if (random_.OneIn(12)) Shuffle(list, random_);
    return list;
  }

  test::Random random_;
  std::vector<EntityId> ids_;
  std::vector<EntityId> moved_;
  std::vector<EntityId> steered_;
  std::vector<EntityId> resized_;
  std::vector<EntityId> tagged_;
};

TEST(CopyTest, EqualsAMapAfterEveryTick) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    CopiedGame game(seed);
    Journal journal(3, {0, 1});
    CopiedById model;
    for (uint64_t sequence = 1; sequence <= 200; ++sequence) {
      CopiedById next = model;
      journal.Record(sequence, game.NextTick(next));
      if (sequence % 17 == 0) {
        journal.Settle({.sequence = sequence, .status = {Code::kInvalidArgument, "refused"}});
      } else if (sequence % 23 == 0) {
        journal.Resolve(sequence, {});
        model = std::move(next);
      } else {
        journal.Settle({.sequence = sequence});
        model = std::move(next);
      }
      ASSERT_TRUE(Restored(journal) == model) << "seed " << seed << ", tick " << sequence;
    }
  }
}

TEST(CopyTest, LooksUpFewIdsBeyondThoseThatStoppedMoving) {
  constexpr size_t kMovers = 20'000;
  test::Random random(1);
  for (const bool shuffled : {false, true}) {
    for (const size_t run : {1, 2, 10, 100, 1000}) {
      SCOPED_TRACE(testing::Message() << "runs of " << run << ", shuffled " << shuffled);
      Writes held;
      Writes newer;
      for (EntityId serial = 0; serial < kMovers; ++serial) {
        // Of every 20 runs of ids, one starts and another stops.
        const size_t place = serial / run % 20;
        const EntityId id = serial % 3 << 48 | serial;
        if (place != 3) held.moves.ids.push_back(id);
        if (place != 11) newer.moves.ids.push_back(id);
      }
      if (shuffled) Shuffle(newer.moves.ids, random);
      DropOverwritten(newer, held);
      EXPECT_GE(held.moves.ids.size(), kMovers / 20);
      EXPECT_LE(held.moves.ids.size(), kMovers / 8);
    }
  }
}

}  // namespace
}  // namespace ambit::internal
