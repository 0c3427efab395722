#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tests/generators/random.h"
#include "tests/oracle/oracle.h"

namespace ambit::test {

// Makes random regions and queries to suit a world of any scale: its shapes lie among the entities,
// and most are tangent to one, exactly or to within an ulp either side.
class QueryMaker {
 public:
  // `random` must outlive the maker, and `world` must not change while it is used.
  QueryMaker(const oracle::World& world, int dimensions, Random& random);

  // Fixed shapes and tag tests under at most `depth` levels of operators.
  oracle::Region MakeRegion(int depth = 3);

  // A template of compound regions, perhaps anchored, with any options. It is exact.
  oracle::Query MakeQuery(size_t questions);

  // The commonest query of a game: plain spheres about neighbours, perhaps with a tag test.
  oracle::Query MakeCrowdQuery(size_t questions);

 private:
  using Member = oracle::World::value_type;
  // For each question, the entity that its shapes gather round, and its anchor if it has one.
  using Focuses = std::span<const Member* const>;
  using Template = std::vector<oracle::Region>;

  const Member* Anyone();
  const oracle::Entity& Near(const oracle::Point& point);
  double Nudged(double value);

  oracle::Sphere MakeSphere(const oracle::Point& center, oracle::Match match);
  oracle::Box MakeBox(const oracle::Point& near, oracle::Match match);

  Template MakeSpheres(Focuses focuses, oracle::Match match, bool anchored, bool centered);
  Template MakeBoxes(Focuses focuses, oracle::Match match, bool anchored);
  Template MakeTagTests(size_t questions);
  Template MakeTemplate(Focuses focuses, bool anchors, int depth);

  oracle::Query Assemble(Focuses focuses, bool anchors, Template regions);
  oracle::Options MakeOptions();

  const int dimensions_;
  Random& random_;
  const Member stand_in_;  // Takes the place of the entities of an empty world.
  std::vector<const Member*> members_;
};

}  // namespace ambit::test
