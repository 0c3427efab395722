#include "tests/cases/watch_history.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

namespace ambit::test {
namespace {

using oracle::Id;
using oracle::Key;
using oracle::Watch;
using oracle::WatchChanges;
using oracle::Watches;
using oracle::Writes;
using ::testing::AssertionResult;

constexpr size_t kFirstStalled = 4;

// Longer than any queue of updates that is worth keeping.
constexpr size_t kStall = 36;

bool Names(const WatchChanges& changes, Key key) {
  return std::ranges::count(changes.follows, key) > 0 ||
         std::ranges::any_of(changes.sets, [key](const Watches& watches) {
           return std::ranges::count(watches, key, &Watch::key) > 0;
         });
}

}  // namespace

WatchHistory::WatchHistory(const WatchSubjectMaker& make_subjects, const Plan& plan)
    : priority_decades_(plan.terrain.priority_decades),
      plan_([plan = plan]() mutable {
        plan.terrain.dimensions = plan.settings.dimensions;
        plan.terrain.height_axis = oracle::HeightAxis(plan.settings.ground);
        if (plan.first_priority > 0) plan.terrain.priority_decades = 0;
        return plan;
      }()),
      random_(plan.seed),
      churn_(plan_.terrain, plan.population, random_),
      trial_(make_subjects, plan.settings) {}

AssertionResult WatchHistory::Begin() {
  const Writes writes = churn_.Begin();
  WatchChanges changes;
  WatchMaker maker = Maker();
  for (const bool lenient : {false, true}) {
    Add(0, maker.MakePlain(plan_.plain / 2, lenient), changes);
  }
  for (size_t made = 0; made < plan_.varied; made += 3) Add(0, maker.MakeVaried(3), changes);
  if (plan_.terrain.replicated) {
    for (size_t made = 0; made < plan_.plain / 2; made += 4) Add(0, maker.MakeCapped(4), changes);
    // One that keeps up has positions alone.
    for (const size_t subscriber : {2, 4, 5}) trial_.ChooseFields(subscriber, Fields());
  }
  return trial_.Tick(0, writes, changes);
}

AssertionResult WatchHistory::Step() {
  ++steps_;
  // Now and then stream 1 writes several versions in a row.
  const size_t stream = steps_ % 16 > 12 || random_.OneIn(8) ? 1 : 0;
  if (random_.OneIn(60)) trial_.HangUp(1);
  if (random_.OneIn(8)) {
    if (AssertionResult refused = Refuse(stream); !refused) return refused;
  }
  const Writes writes = NextWrites();
  const WatchChanges changes = random_.OneIn(2) ? NextChanges(stream) : WatchChanges();
  AssertionResult result = trial_.Tick(stream, writes, changes);
  for (size_t subscriber = kStreams; result && subscriber < kParties; ++subscriber) {
    result = Attend(subscriber);
  }
  return result << "\n  in step " << steps_ << ", of " << writes.removes.size() << " removes, "
                << writes.upserts.size() << " upserts, " << writes.patches.size() << " patches, "
                << writes.moves.size() << " moves and " << writes.bodies.size() << " bodies";
}

AssertionResult WatchHistory::Finish() {
  for (size_t stream = 0; stream < kStreams; ++stream) {
    if (AssertionResult result = trial_.Tick(stream, {}); !result) return result;
    trial_.HangUp(stream);
  }
  for (size_t subscriber = kStreams; subscriber < kParties; ++subscriber) {
    if (AssertionResult result = trial_.Read(subscriber); !result) return result;
  }
  return ::testing::AssertionSuccess();
}

WatchMaker WatchHistory::Maker() {
  return {churn_.world(), plan_.terrain, plan_.settings.ground, churn_.favourites(), random_};
}

oracle::Options WatchHistory::Fields() {
  oracle::Options fields;
  for (const auto field : oracle::kFields) fields.*field = random_.OneIn(2);
  fields.positions = fields.positions && random_.OneIn(2);  // Moves would hide other changes.
  fields.orientations = fields.orientations && plan_.terrain.turns();
  return fields;
}

// Small enough to read, but for both ends of the range.
Key WatchHistory::NewKey() { return keys_.emplace_back(keys_.size() - 1); }

// A subscriber's own keys may be those of streams too.
Key WatchHistory::FreeKey(size_t party, const WatchChanges& changes) {
  for (int tries = keys_.empty() ? 0 : 4; tries > 0; --tries) {
    const Key key = random_.Pick(keys_);
    const auto holds = [&](size_t other) { return trial_.WatchesOf(other).contains(key); };
    const bool taken = party < kStreams ? holds(0) || holds(1) : holds(party);
    if (!taken && !trial_.FollowsOf(party).contains(key) && !Names(changes, key) &&
        !trial_.doubted().contains(key)) {
      return key;
    }
  }
  return NewKey();
}

std::vector<Key> WatchHistory::KeysOf(size_t party) const {
  std::vector<Key> keys;
  for (const auto& [key, live] : trial_.WatchesOf(party)) keys.push_back(key);
  return keys;
}

// The anchors and some members of a few watches.
std::vector<Id> WatchHistory::Aims() {
  std::vector<Id> aims;
  for (const size_t party : {size_t{0}, size_t{0}, size_t{0}, random_.Below(kParties)}) {
    if (trial_.WatchesOf(party).empty()) continue;
    const auto& [watch, roster] = *trial_.WatchesOf(party).at(random_.Pick(KeysOf(party)));
    if (watch.anchor) aims.push_back(*watch.anchor);
    for (size_t i = 0; i < 2 && !roster.members.empty(); ++i) {
      aims.push_back(
          std::next(roster.members.begin(), random_.Below(roster.members.size()))->first);
    }
  }
  return aims;
}

Writes WatchHistory::NextWrites() {
  const size_t entities = plan_.population.entities;
  if (steps_ == plan_.first_priority) {
    plan_.terrain.priority_decades = priority_decades_;
    return churn_.Promote(1000);
  }
  if (plan_.first_priority > 0 && steps_ + 3 > plan_.first_priority &&
      steps_ < plan_.first_priority + 3) {
    return churn_.Change(2, Aims());
  }
  if (plan_.terrain.replicated && random_.OneIn(10)) return {};
  if (plan_.marching && !random_.OneIn(10)) {
    const double spacings = random_.OneIn(12) ? 4 : 0.25;
    const size_t changes = random_.Pick({0, 3, 20});
    return churn_.March(spacings, changes, random_.OneIn(24) ? entities / 4 : 0);
  }
  switch (random_.Below(20)) {
    case 0:
      return {};
    case 1:
    case 2:
    case 3:
      return churn_.MoveAll();
    case 4:
      return churn_.Change(entities / random_.Pick({2, 10, 30}), Aims());
    case 5:
      return churn_.Move(entities / random_.Pick({3, 20}), Aims());
    case 6:
    case 7:
    case 8:
      return churn_.Move(random_.Pick({1, 2, 6}), Aims());
    default:
      return churn_.Change(random_.Pick({1, 2, 3, 3, 5, 8}), Aims());
  }
}

// Gives the watches keys, and adds them together or one by one.
void WatchHistory::Add(size_t party, Watches watches, WatchChanges& changes) {
  const bool restored = trial_.restores() && random_.OneIn(6);
  const bool together = random_.OneIn(2);
  for (size_t i = 0; i < watches.size(); ++i) {
    watches[i].key = restored ? NewKey() : FreeKey(party, changes);
    if (restored) Restore(watches[i]);
    if (i == 0 || !together) changes.sets.emplace_back();
    changes.sets.back().push_back(std::move(watches[i]));
  }
}

// Some of those nearby, and some that are far away or gone.
void WatchHistory::Restore(Watch& watch) {
  const oracle::World& world = churn_.world();
  const auto add = [&](Id id) { watch.members[id] = random_.Below(watch.bands.size() + 1); };
  for (int i = random_.Pick({0, 2, 5}); i > 0; --i) add(random_.Pick(churn_.favourites()));
  if (random_.OneIn(3)) add(random_.Bits());
  if (!watch.anchor || !world.contains(*watch.anchor)) return;
  const double reach = 2.5 * plan_.terrain.spacing;
  for (const auto& [id, entity] : world) {
    const double apart = oracle::SquaredDistance(entity.position, world.at(*watch.anchor).position);
    if (apart <= reach * reach && !random_.OneIn(3)) add(id);
  }
}

// Drops or changes one of the party's watches.
void WatchHistory::Alter(size_t party, WatchChanges& changes) {
  if (trial_.WatchesOf(party).empty()) return;
  const Key key = random_.Pick(KeysOf(party));
  if (trial_.doubted().contains(key)) return;
  const size_t kind = random_.Below(8);
  if (kind < 3) changes.drops.push_back(key);
  if (kind < 2) return;
  WatchMaker maker = Maker();
  Watch watch = trial_.WatchesOf(party).at(key)->watch;
  watch.members.clear();
  if (kind == 3 && plan_.varied > 0) watch = maker.MakeVaried(1)[0];
  if (kind != 3) maker.Tweak(watch);
  watch.key = key;
  if (trial_.restores() && random_.OneIn(8)) Restore(watch);  // A change ignores them.
  changes.sets.push_back({std::move(watch)});
}

WatchChanges WatchHistory::NextChanges(size_t party) {
  WatchChanges changes;
  for (const Key key : KeysOf(party)) {
    if (trial_.doubted().contains(key)) changes.drops.push_back(key);
  }
  if (random_.OneIn(8)) changes.drops.push_back(random_.Bits());
  for (int i = random_.Pick({0, 1, 1, 4}); i > 0; --i) Alter(party, changes);

  const size_t wanted = party == 0 ? plan_.plain + plan_.varied : 5;
  if (trial_.WatchesOf(party).size() < wanted || random_.OneIn(6)) {
    WatchMaker maker = Maker();
    const size_t count = party == 0 ? random_.Pick({1, 3, 6}) : 2;
    if (plan_.terrain.replicated && random_.OneIn(4)) {
      Add(party, maker.MakeCapped(count), changes);
    } else if (plan_.varied == 0 || random_.OneIn(4)) {
      Add(party, maker.MakePlain(count, random_.OneIn(2)), changes);
    } else {
      Add(party, maker.MakeVaried(count), changes);
    }
  }
  return changes;
}

// The tick would empty a corner of the world and change watches, but for one fault.
AssertionResult WatchHistory::Refuse(size_t stream) {
  Writes writes = {.removes = churn_.favourites()};
  WatchChanges changes = NextChanges(stream);
  const std::vector<Key> others = KeysOf(1 - stream);
  if (!others.empty() && random_.OneIn(2)) {
    writes.removes = {churn_.world().begin()->first};
    changes.sets.push_back({{.key = random_.Pick(others)}});
  } else {
    writes.upserts.emplace_back(churn_.world().begin()->first, churn_.world().begin()->second);
    writes.upserts[0].second.body = "undefined";
  }
  return trial_.Refuse(stream, writes, changes);
}

AssertionResult WatchHistory::Attend(size_t subscriber) {
  if (steps_ < std::max(next_reads_[subscriber], 2 * subscriber - 3)) {
    return ::testing::AssertionSuccess();
  }
  const bool stalls = subscriber >= kFirstStalled;
  next_reads_[subscriber] = steps_ + (stalls ? kStall + subscriber : random_.Pick({1, 1, 1, 3}));
  if (random_.OneIn(80)) trial_.HangUp(subscriber);

  const std::set<Key>& follows = trial_.FollowsOf(subscriber);
  if (!stalls && !follows.empty() && !random_.OneIn(4)) return trial_.Read(subscriber);
  WatchChanges changes = NextChanges(subscriber);
  if (!follows.empty())
    changes.drops.push_back(*std::next(follows.begin(), random_.Below(follows.size())));
  // Some are held now, some were, and some will be.
  for (size_t i = follows.empty() ? 30 : 3; i > 0; --i) {
    const Key key = random_.OneIn(10) ? NewKey() : random_.Pick(keys_);
    if (!trial_.WatchesOf(subscriber).contains(key) && !Names(changes, key)) {
      changes.follows.push_back(key);
    }
  }
  return trial_.Read(subscriber, changes);
}

}  // namespace ambit::test
