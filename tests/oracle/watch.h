// The oracle's watches. The protocol states what each member means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "tests/oracle/regions.h"
#include "tests/oracle/stage.h"

namespace ambit::oracle {

using Key = uint64_t;
using Members = std::map<Id, uint32_t>;  // Each one's band.

struct Watch {
  Key key = 0;
  Region region;
  std::optional<Id> anchor;
  bool include_anchor = false;
  double leave_margin = 0;
  std::optional<Region> stay;
  uint32_t cap = 0;
  std::vector<double> bands;
  Point distance_from;
  std::vector<Id> always;
  Members members;  // To start from.
  uint32_t budget = 0;
};

// Watches that differ only in their numbers, and have the same bands.
using Watches = std::vector<Watch>;

// What one tick or one subscriber's request does to watches.
struct WatchChanges {
  std::vector<Key> drops;
  std::vector<Watches> sets;
  std::vector<Key> follows;
};

// Which of a region's tests of tags, group, phase and ids count against an entity.
struct Objections {
  std::set<size_t> tests;  // By their order.
  bool other_phase = false;
  bool excluded_tag = false;
  bool tests_sight = false;
  double concealment = 0;

  bool SameAs(const Objections& other) const {
    return tests == other.tests && other_phase == other.other_phase;
  }
};

// Who is in a watch at one version.
struct Roster {
  Members members;
  std::set<Id> kept;    // The candidates that the cap kept,
  std::set<Id> capped;  // and the rest of them.
  // For those kept, unless a watch starts from them: of the region, and of any stay region.
  std::map<Id, Objections> objections;
  std::map<Id, Objections> stay_objections;
  // What members without objections had. One that is not listed is taken to have had none.
  std::map<Id, double> concealments;
  size_t lingering = 0;   // How many candidates are so only by the margin.
  bool in_doubt = false;  // Something lay within the band, so another roster may be right too.
};

// What a watch starts from, if a client carries it over with these members.
Roster SeedOf(const Members& members);

// How far an entity is, for the cap, the bands and the budget.
Finding DistanceIn(const Stage& stage, const Watch& watch, Id id);

// Of `last`, only the members, those kept and their objections are read. Requires that the anchor
// exists.
Roster RosterOf(const Stage& stage, const Watch& watch, const Roster& last);

}  // namespace ambit::oracle
