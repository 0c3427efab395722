#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/generators/random.h"
#include "tests/generators/terrain.h"
#include "tests/oracle/watch.h"

namespace ambit::test {

// Makes random templates of watches, without keys. Their members are seldom in doubt.
//
// Every watch of a template replays `form_`, so what is drawn from it is alike in all.
class WatchMaker {
 public:
  // `world` is not empty. Many watches gather round `favourites`. All must outlive the maker.
  WatchMaker(const oracle::World& world, const Terrain& terrain, const oracle::GroundAxes& ground,
             const std::vector<oracle::Id>& favourites, Random& random);

  // The commonest watches of a game: a sphere about each anchor, with a margin if `lenient`.
  oracle::Watches MakePlain(size_t count, bool lenient);

  // Caps in a crowd, or on a region that has no bound.
  oracle::Watches MakeCapped(size_t count);

  // Any region, with any settings.
  oracle::Watches MakeVaried(size_t count);

  // Changes one thing, and mostly keeps the form.
  void Tweak(oracle::Watch& watch);

 private:
  Random& Column() { return form_.OneIn(2) ? form_ : random_; }
  double Length(double spacings) { return terrain_.Length(Column(), spacings); }
  double Reach() { return terrain_.spacing + Length(1.5); }
  double Leeway(bool whole);
  oracle::Id Anyone();
  oracle::Id Focus();
  oracle::Point Near(oracle::Id focus);
  std::vector<oracle::Id> Party(Random& random);
  std::vector<double> Bands();
  uint32_t Budget() { return Column().Pick({0, 1, 1, 2, 2, 3, 5, 40}); }

  oracle::Region Filter();
  oracle::Region Sight();
  oracle::Region Fog(const oracle::Region& viewers) {
    return terrain_.SeenBy(viewers, form_, random_);
  }
  oracle::Region Smoke(oracle::Id focus);
  oracle::Region Anchored(oracle::Id focus);
  oracle::Region Fixed(oracle::Id focus);
  oracle::Watches Borrowed(size_t count);
  void Configure(oracle::Watch& watch, oracle::Id focus, bool whole_margin);

  const oracle::World& world_;
  const Terrain& terrain_;
  const oracle::GroundAxes ground_;
  const std::vector<oracle::Id>& favourites_;
  const std::vector<oracle::Id> ids_;
  Random& random_;
  Random form_{0};
};

}  // namespace ambit::test
