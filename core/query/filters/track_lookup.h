#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/query/filters/lookup.h"
#include "core/query/filters/shared_sets.h"

namespace ambit::core {

// The test of a track range. lookup.h states what each member does.
class TrackRangeTest {
 public:
  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question);

  bool Holds(Slot slot, double growth = 0) const;
  Verdict Children(uint32_t node, LaneMask wanted);
  LaneMask Members(uint32_t leaf, LaneMask wanted);

 private:
  // One question's range.
  struct Stretch {
    bool operator==(const Stretch&) const = default;

    TrackId track = kNoTrackId;  // If none, nothing is selected.
    bool bounded = false;        // Along the track.
    // As values of `lap_along`. On a circuit they may be outside the lap, but `to` is not below
    // `from`.
    double from = 0;
    double to = 0;
    const double* cross = nullptr;
  };

  // A run of positions in a lineup. It may go on from the end to the start.
  struct Run {
    size_t first = 0;
    size_t count = 0;
  };

  Stretch StretchOf(Question question) const;
  // Whether a point is within `reach` of the range, or that far inside it if `reach` is negative.
  bool ReachesAlong(double lap_along, double reach) const;
  bool ReachesAcross(const Track& track, double along, double offset, double reach) const;
  // Holds every vehicle that is selected.
  Run Candidates();
  void ListIfWorthwhile();

  LookupContext context_;
  const TrackRange* range_ = nullptr;
  TrackId named_ = kNoTrackId;
  Stretch stretch_;

  const Lineup* lineup_ = nullptr;  // For the stretch's track, once it is needed.
  std::optional<Run> candidates_;
  ListingBudget budget_;
  bool listed_ = false;
  SlotSet set_;
};

}  // namespace ambit::core
