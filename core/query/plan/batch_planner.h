#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/float_filter/float_filter.h"
#include "core/float_filter/shortlist.h"
#include "core/query/job.h"
#include "core/region/program.h"

namespace ambit::core {

// Which way of narrowing a shortlist is quicker for a job's neighbouring questions.
Shortlist::Narrowing NarrowingFor(const Job& job);

// Divides a template's region so that neighbouring questions can share a search. Each part that
// whatever is selected must pass is one of three kinds. One that is the same for every question
// prunes the shared descent. One made of spheres, boxes and tags goes into a float filter. Any
// other is a filter, to be run on what the float filter picks, which may be all in a ball around
// it. Reusing the object reuses its memory.
class BatchPlanner {
 public:
  // Returns false if the questions cannot share. `steps` are the region's. The arguments must
  // outlive the use of this.
  bool Start(const Job& job, std::span<const Step> steps);

  // Gives the float filter a group's values.
  void Place(std::span<const Question> group);

  const FloatFilter& float_filter() const { return float_filter_; }
  // The steps that the descent must leave out, and those of them that are filters.
  std::span<const uint32_t> varying() const { return varying_; }
  std::span<const uint32_t> filters() const { return filters_; }
  // The step of a Visible, which is then the float filter's only shape. The float filter takes it
  // as the sphere or disc of the anchor's sight, and leaves phases, visible ranges and concealment
  // to the caller.
  std::optional<uint32_t> sight() const { return sight_; }

 private:
  // Shapes of which whatever passes some part must touch one, and the sum of their widths.
  struct Bounding {
    uint64_t shapes;
    double width;
  };

  // Returns false if the questions cannot share.
  bool Divide(uint32_t step);
  // Gives the float filter the ball around a required shape that it cannot hold itself. Returns
  // false if that would rule out too little.
  bool Enclose(uint32_t step);
  void PlaceBounds(std::span<const Question> group, const FloatFilter::Part& ball);
  bool FitsFloatFilter(const Step& step) const;
  void AddToFloatFilter(uint32_t step, bool negated);
  size_t AddPart(const FloatFilter::Part& part, const Region& source);
  Bounding FindBounding(size_t part, bool negated) const;
  double WidthOf(const Region& shape) const;
  void PlacePoints(std::span<const Question> group, const std::vector<double>& points,
                   Placement placement, const FloatFilter::Part& shape, int first_column);

  const Job* job_ = nullptr;
  std::span<const Step> steps_;
  FloatFilter float_filter_;
  std::vector<const Region*> sources_;  // By part of the float filter.
  std::vector<uint32_t> varying_;
  std::vector<uint32_t> filters_;
  std::optional<uint32_t> sight_;
  std::optional<uint32_t> figure_;  // The first required shape that does not fit.
  size_t enclosing_part_ = 0;       // The ball around it, if the float filter has that.
  bool is_disc_ = false;            // The shape is exactly its ball.
  Columns<double> anchors_;         // A group's centres, by axis.
};

}  // namespace ambit::core
