#include "tests/generators/watch_maker.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "tests/generators/query_maker.h"
#include "tests/generators/question_maker.h"

namespace ambit::test {
namespace {

using oracle::Id;
using oracle::Match;
using oracle::Point;
using oracle::Region;
using oracle::Sphere;
using oracle::Watch;
using oracle::Watches;

Sphere AroundAnchor(double radius, Match match = Match::kTouches) {
  return {{}, radius, match, oracle::Placement::kAnchored};
}

// The first in the region; null if it has none.
Sphere* SphereIn(Region& region) {
  if (std::vector<Region>* operands = OperandsOf(region)) {
    for (Region& operand : *operands) {
      if (Sphere* sphere = SphereIn(operand)) return sphere;
    }
  }
  return std::get_if<Sphere>(&region.part);
}

}  // namespace

WatchMaker::WatchMaker(const oracle::World& world, const Terrain& terrain,
                       const oracle::GroundAxes& ground, const std::vector<Id>& favourites,
                       Random& random)
    : world_(world),
      terrain_(terrain),
      ground_(ground),
      favourites_(favourites),
      ids_(IdsOf(world)),
      random_(random) {}

Watches WatchMaker::MakePlain(size_t count, bool lenient) {
  const Random form(random_.Bits());
  Watches watches(count);
  for (Watch& watch : watches) {
    form_ = form;
    watch = {.region = AroundAnchor(Reach()), .anchor = Focus(), .leave_margin = lenient ? 1.0 : 0};
    if (terrain_.replicated && form_.OneIn(2)) watch.budget = Budget();
  }
  return watches;
}

Watches WatchMaker::MakeCapped(size_t count) {
  const Random form(random_.Bits());
  Watches watches(count);
  for (Watch& watch : watches) {
    form_ = form;
    watch = {.anchor = Focus(), .leave_margin = form_.Pick({0.0, 1.0, 1.0, 20.0})};
    const size_t kind = form_.Below(5);
    if (kind == 0) watch.region = Filter();
    if (kind > 1)
      watch.region = terrain_.sighted && kind == 2 ? Sight() : AroundAnchor(2 * Reach());
    watch.cap = Column().Pick({1, 3, 6, 12});
    if (form_.OneIn(2)) watch.bands = Bands();
    if (form_.OneIn(2)) watch.budget = Budget();
  }
  return watches;
}

Watches WatchMaker::MakeVaried(size_t count) {
  const bool borrowed = random_.OneIn(4);
  const bool anchored = !random_.OneIn(4);
  Watches watches = borrowed ? Borrowed(std::min<size_t>(count, 3)) : Watches(count);
  const Random form(random_.Bits());
  for (Watch& watch : watches) {
    form_ = form;
    const Id focus = watch.anchor && world_.contains(*watch.anchor) ? *watch.anchor : Focus();
    if (!borrowed) {
      watch.region = anchored ? Anchored(focus) : Fixed(focus);
      if (anchored) watch.anchor = random_.OneIn(40) ? random_.Bits() : focus;
    }
    Configure(watch, focus, !borrowed);
  }
  return watches;
}

void WatchMaker::Tweak(Watch& watch) {
  form_ = Random(random_.Bits());
  const bool measures = watch.anchor || !watch.distance_from.empty();
  Sphere* sphere = SphereIn(watch.region);
  const size_t kind = random_.Below(terrain_.replicated ? 15 : 12);
  if (kind < 4 && sphere != nullptr) {
    sphere->radius = Reach();
  } else if (kind < 6 && watch.anchor) {
    watch.anchor = Focus();
  } else if (kind == 6) {
    watch.leave_margin = watch.leave_margin == 0 ? Leeway(false) : 0;
  } else if (kind == 7 && measures) {
    watch.cap = random_.Pick({0, 1, 4, 9});
  } else if (kind == 8 && measures) {
    watch.bands = Bands();
  } else if (kind == 9) {
    watch.always = Party(random_);
  } else if (kind == 10 && watch.anchor) {
    watch.include_anchor = !watch.include_anchor;
  } else if (kind > 11 && measures) {
    watch.budget = Budget();
  }
}

// Only spheres are exact with a margin, so on a lattice only they get a whole one.
double WatchMaker::Leeway(bool whole) { return Length(0.7) + (whole ? 0 : 0.37); }

Id WatchMaker::Anyone() { return random_.Pick(ids_); }

Id WatchMaker::Focus() {
  const Id id = random_.Pick(favourites_);
  return random_.OneIn(3) && world_.contains(id) ? id : Anyone();
}

Point WatchMaker::Near(Id focus) {
  return oracle::Plus(world_.at(focus).position, terrain_.Offset(random_, 1));
}

std::vector<Id> WatchMaker::Party(Random& random) {
  std::vector<Id> party(random.Pick({0, 1, 3, 6}));
  for (Id& id : party) id = random.Pick(random.OneIn(2) ? favourites_ : ids_);
  return party;
}

std::vector<double> WatchMaker::Bands() {
  std::vector<double> bands;
  const int count = form_.Pick({0, 1, 2, 2, 3, 3, 20, 255});
  const double step = count > 3 ? 8.0 / count : 1 + terrain_.Length(form_, 0.5);
  const double first = form_.Pick({0.0, 1.0, 2.0});
  bands.reserve(count);
  for (int i = 0; i < count; ++i) bands.push_back(first + step * i);
  return bands;
}

Region WatchMaker::Filter() {
  const uint64_t mask = Column().Pick<uint64_t>({1, 2, 6, 1ULL << 63});
  if (terrain_.replicated && form_.OneIn(3)) {
    const Region shares = oracle::SharesTag{RandomSharedMask(Column())};
    return form_.OneIn(4) ? !shares : shares;
  }
  switch (form_.Below(terrain_.sighted ? 7 : 3)) {
    case 0:
      return oracle::AnyTag{mask};
    case 1:
      return !oracle::AllTags{mask};
    case 2:
      return !oracle::Ids{Party(Column())};
    case 3:
      return !oracle::Group{};
    case 4:
      return oracle::Phase{RandomPhase(Column()), form_.OneIn(3)};
    default:
      return oracle::Phase{.exact = form_.OneIn(3)};
  }
}

Region WatchMaker::Sight() {
  if (terrain_.sighted && form_.OneIn(terrain_.replicated ? 2 : 3)) return terrain_.Visible(form_);
  if (terrain_.dimensions > 1 && terrain_.layout != Layout::kLattice && form_.OneIn(4)) {
    return oracle::Circle{{0, 0}, Reach(), {}, Match::kTouches, oracle::Placement::kAnchored};
  }
  Sphere sphere =
      AroundAnchor(Reach(), form_.Pick({Match::kTouches, Match::kTouches, Match::kTouches,
                                        Match::kCenter, Match::kInside}));
  if (form_.OneIn(6)) sphere.center = terrain_.Offset(Column(), 2);
  if (form_.OneIn(5)) return oracle::Margin{{sphere}, Leeway(true)};
  return sphere;
}

Region WatchMaker::Smoke(Id focus) {
  Region smoke = Sphere{Near(focus), Length(1.5), form_.Pick({Match::kTouches, Match::kInside})};
  if (form_.OneIn(2)) smoke = oracle::Margin{{smoke}, Leeway(true)};
  return form_.OneIn(4) ? oracle::Margin{{!smoke}, Leeway(true)} : !smoke;
}

Region WatchMaker::Anchored(Id focus) {
  Region sight = Sight();
  switch (form_.Below(terrain_.sighted ? 17 : 10)) {
    case 0:
    case 1:
      return std::move(sight) && Filter();
    case 2:
    case 3:
      return std::move(sight) && Smoke(focus);
    case 4:
      return std::move(sight) || Fixed(focus);
    case 5:
      return AroundAnchor(2 * Reach()) && !std::move(sight);
    case 6:
      return form_.OneIn(2) ? Filter() : !(!std::move(sight) || Filter());
    case 9:
      return std::move(sight) && (Filter() || AroundAnchor(Length(1)));
    case 13:
      return (std::move(sight) || oracle::Group{}) && Filter();
    case 14:
      return std::move(sight) && (oracle::AnyPhase{} || Filter());
    case 15:
      return std::move(sight) && (Filter() || oracle::Group{} || AroundAnchor(Length(1)));
    case 16:
      return std::move(sight) || (oracle::Group{} && oracle::AllTags{3});
    case 10:
      return !oracle::Group{} && Fog(oracle::Group{} && oracle::AllTags{7});
    case 11:
      return Fog(std::move(sight) && Filter());
    case 12:
      return std::move(sight) && !Fog(oracle::Ids{Party(Column())});
    default:
      return sight;
  }
}

Region WatchMaker::Fixed(Id focus) {
  Region sphere = Sphere{Near(focus), Reach()};
  switch (form_.Below(terrain_.sighted ? 9 : 7)) {
    case 0: {
      const Point half(terrain_.dimensions, Reach());
      const Point middle = Near(focus);
      return oracle::Margin{{oracle::Box{oracle::Minus(middle, half), oracle::Plus(middle, half)}},
                            form_.OneIn(2) ? 0 : Leeway(false)};
    }
    case 1:
      return std::move(sphere) && Smoke(focus);
    case 2:
      return oracle::Ids{Party(Column())};
    case 3:
      return oracle::AnyTag{1} && !std::move(sphere);
    case 7:
      return Fog(oracle::Group{RandomGroup(Column())} && oracle::AllTags{7});
    case 8:
      return Fog(std::move(sphere));
    default:
      return sphere;
  }
}

// The regions of questions. Those of inexact shapes would often be in doubt on a lattice.
Watches WatchMaker::Borrowed(size_t count) {
  const std::vector<std::string> no_bodies;
  const oracle::Query query =
      terrain_.layout == Layout::kLattice
          ? QueryMaker(world_, terrain_.dimensions, random_).MakeQuery(count)
          : QuestionMaker(world_, terrain_, ground_, no_bodies, random_)
                .Make(Topic::kShapes, count);
  Watches watches;
  for (const oracle::Question& question : query.questions) {
    watches.push_back({.region = question.region, .anchor = question.anchor});
  }
  return watches;
}

void WatchMaker::Configure(Watch& watch, Id focus, bool whole_margin) {
  watch.include_anchor = watch.anchor && form_.OneIn(4);
  if (form_.OneIn(2)) watch.leave_margin = Leeway(whole_margin);
  if (form_.OneIn(6)) {
    const double radius = Reach() + Length(1);
    watch.stay = watch.anchor ? AroundAnchor(radius) : Sphere{Near(focus), radius};
    if (watch.anchor && form_.OneIn(2)) watch.stay = *watch.stay && Filter();
  }
  const bool capped = form_.OneIn(3);
  if (capped) watch.cap = Column().Pick({0, 1, 2, 3, 3, 5, 5, 8, 20});
  if (form_.OneIn(2)) watch.bands = Bands();
  const bool budgeted = terrain_.replicated && form_.OneIn(2);
  if (budgeted) watch.budget = Budget();
  if ((capped || budgeted || !watch.bands.empty()) && (!watch.anchor || form_.OneIn(4))) {
    watch.distance_from = Near(focus);
  }
  if (form_.OneIn(4)) watch.always = Party(Column());
  if (form_.OneIn(12)) watch.always.push_back(focus);
}

}  // namespace ambit::test
