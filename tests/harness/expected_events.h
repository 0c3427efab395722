// What one party should hear of its watches, however many versions each report spans.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/watch_subject.h"
#include "tests/oracle/stage.h"
#include "tests/oracle/watch.h"

namespace ambit::test {

// A watch that has not ended.
struct LiveWatch {
  oracle::Watch watch;
  oracle::Roster roster;
};

using LiveWatches = std::map<oracle::Key, std::shared_ptr<const LiveWatch>>;

// One party's watches, after one tick or request of anybody's.
struct Frame {
  uint64_t version = 0;
  oracle::Stage stage;
  std::set<oracle::Id> removed;  // Though they may have been added again.
  std::set<oracle::Id> placed;   // Upserted or moved, though perhaps to where they were.
  std::set<oracle::Id> teleported;
  bool restarted = false;  // Anyone may be told of again.
  LiveWatches watches;
  std::map<oracle::Key, std::vector<oracle::Id>> due;
  std::map<oracle::Key, oracle::Members> restored;
  std::set<oracle::Key> ended;
  std::set<oracle::Key> ended_followed;  // Need not be told of, if they were never seen to begin.
};

// How often each thing of interest has happened, by name.
using Occurrences = std::map<std::string, size_t>;

class ExpectedEvents {
 public:
  // Of the watches in `excused`, which may grow, it asks only that their events add up. That and
  // `occurrences` must outlive it.
  ExpectedEvents(bool positions, const oracle::Options& fields,
                 const std::set<oracle::Key>& excused, Occurrences& occurrences)
      : positions_(positions), fields_(fields), excused_(excused), occurrences_(occurrences) {}

  void Add(std::shared_ptr<const Frame> frame) { frames_.push_back(std::move(frame)); }

  // Each says what is wrong with a report, and is empty if nothing is. The first is for one that
  // must span every frame so far, and the second for one that may stop at any of its version.
  std::string TakeWhole(const Report& report) { return Take(report, frames_.size()); }
  std::string TakeNext(const Report& report);

 private:
  // Each of these is about a report that spans the first `span` frames.
  std::string Take(const Report& report, size_t span);
  std::string EventsFault(const Report& report, size_t span) const;
  std::string EndsFault(const Report& report, size_t span) const;
  std::string DueFault(const Report& report, size_t span) const;
  std::string PositionsFault(const Report& report, size_t span) const;
  std::string TeleportsFault(const Report& report, size_t span) const;
  std::string FieldsFault(const Report& report, size_t span) const;
  bool Fits(const Report& report, size_t span) const;
  // The entities that a report may list as altered, and whether it must. `touched` says whether the
  // frame with an index may have altered an id, and `differs` whether two states surely differ.
  std::map<oracle::Id, bool> Altered(
      const Report& report, size_t span, const std::function<bool(size_t, oracle::Id)>& touched,
      const std::function<bool(const oracle::Entity&, const oracle::Entity&)>& differs) const;
  bool HeldThroughout(oracle::Key key, oracle::Id id, size_t first, size_t span) const;
  void AppendEvents(oracle::Key key, size_t span, std::vector<Event>& events) const;
  bool AnyCameBack(size_t span) const;

  // The entity as it is after so many frames; null if there is none.
  const oracle::Entity* EntityAfter(size_t span, oracle::Id id) const;

  std::string Sum(const Report& report);
  std::string Explain(const Event& event, size_t span) const;
  std::string Story(oracle::Key key, oracle::Id id, size_t span) const;

  const bool positions_;
  const oracle::Options fields_;
  const std::set<oracle::Key>& excused_;
  Occurrences& occurrences_;
  std::deque<std::shared_ptr<const Frame>> frames_;  // Yet to be reported.
  std::shared_ptr<const Frame> last_;                // The last that was; null at first.
  std::map<oracle::Key, oracle::Members> sums_;      // Of the events so far.
  // How many of the first frames an earlier report may have spanned too.
  size_t maybe_reported_ = 0;
};

std::string Describe(const Event& event);

}  // namespace ambit::test
