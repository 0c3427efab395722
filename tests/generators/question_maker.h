#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/generators/random.h"
#include "tests/generators/terrain.h"
#include "tests/oracle/oracle.h"

namespace ambit::test {

enum class Topic : uint8_t { kShapes, kNearest, kCast, kSight, kCourse, kFit, kTouch, kPairs };

inline constexpr Topic kTopics[] = {Topic::kShapes, Topic::kNearest, Topic::kCast,  Topic::kSight,
                                    Topic::kCourse, Topic::kFit,     Topic::kTouch, Topic::kPairs};

// Makes one random template, aimed so that most of its answers have rows.
//
// Every question replays `form_`, so what is drawn from it is alike in all: the structure, and the
// columns that are shared. What is drawn from `random_` differs.
class QuestionMaker {
 public:
  // `world` is not empty. `probes` name the bodies that may be cast and fitted. All must outlive
  // the maker.
  QuestionMaker(const oracle::World& world, const Terrain& terrain,
                const oracle::GroundAxes& ground, const std::vector<std::string>& probes,
                Random& random);

  // Pairs are always one question. With as many questions as entities, each entity asks.
  oracle::Query Make(Topic topic, size_t questions);

 private:
  using Member = oracle::World::value_type;

  Random& Column() { return form_.OneIn(3) ? form_ : random_; }
  double Length(double spacings) { return terrain_.Length(Column(), spacings); }
  oracle::Point Direction(const oracle::Point& offset);
  double HalfAngle();
  oracle::Point Orientation();
  oracle::Placement Placement();
  oracle::Point Place(oracle::Placement placement, double spacings);
  oracle::Point PlaceOrAnchor(oracle::Placement placement);
  oracle::Point OnGround(const oracle::Point& point) const;
  oracle::Point Height(oracle::Placement placement);
  oracle::Point Corners(oracle::Placement placement, double size);
  oracle::Id Neighbour(size_t tries);

  oracle::Region Shape(double size);
  oracle::Region Kin();
  oracle::Region Viewers();
  oracle::Region Fog(const oracle::Region& viewers) {
    return terrain_.SeenBy(viewers, form_, random_);
  }
  oracle::Region Visibility();
  bool AsksAboutVisibility() { return form_.OneIn(terrain_.sighted ? 2 : 16); }
  oracle::Region Shapes();
  oracle::Region Filter();
  oracle::Cast Cast();
  oracle::Fit Fit();
  oracle::Pairs Pairs();
  oracle::Question Question(Topic topic, const oracle::Options& options);
  oracle::Options Options(Topic topic);

  const Terrain& terrain_;
  const oracle::GroundAxes ground_;
  const std::vector<std::string>& probes_;
  Random& random_;
  Random form_{0};
  std::vector<const Member*> members_;
  const Member* focus_ = nullptr;  // What the question gathers round, and its anchor if it has one.
  bool anchored_ = false;
};

}  // namespace ambit::test
