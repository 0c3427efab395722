#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/harness/expected_events.h"
#include "tests/harness/watch_subject.h"
#include "tests/oracle/budget.h"
#include "tests/oracle/timeline.h"

namespace ambit::test {

// Runs the same ticks and requests on the oracle's watches and on subjects, and compares every
// event: the first subject's with the oracle's, and the others' with those. Writes must give no
// frame or time unless they change something.
class WatchTrial {
 public:
  WatchTrial(const WatchSubjectMaker& make_subjects, const oracle::Settings& settings);
  WatchTrial(const WatchTrial&) = delete;
  WatchTrial& operator=(const WatchTrial&) = delete;

  ::testing::AssertionResult Tick(size_t stream, const oracle::Writes& writes,
                                  const oracle::WatchChanges& changes = {});
  // A tick that must fail, and change nothing.
  ::testing::AssertionResult Refuse(size_t stream, const oracle::Writes& writes,
                                    const oracle::WatchChanges& changes);
  // Brings a subscriber up to the present, with any changes that it makes.
  ::testing::AssertionResult Read(size_t subscriber, const oracle::WatchChanges& changes = {});
  void HangUp(size_t party);
  // Takes effect when the subscriber next connects.
  void ChooseFields(size_t subscriber, const oracle::Options& fields) {
    parties_[subscriber].fields = fields;
  }
  // Stream 1 hangs up and the other parties catch up. Then their server is killed, and they return.
  ::testing::AssertionResult Kill();

  // A party's own watches, and the keys that it follows.
  const LiveWatches& WatchesOf(size_t party) const { return parties_[party].watches; }
  const std::set<oracle::Key>& FollowsOf(size_t party) const { return parties_[party].follows; }

  // The keys whose members have been in doubt. Their events are no longer compared.
  const std::set<oracle::Key>& doubted() const { return doubted_; }
  bool restores() const { return subjects_[0]->IsDirect(); }
  // Of the last tick.
  const Report& report() const { return report_; }
  const Occurrences& occurrences() const { return occurrences_; }

 private:
  enum class Cause : uint8_t { kTick, kRequest, kRestore };

  struct Party {
    LiveWatches watches;
    std::map<oracle::Key, oracle::Scores> scores;  // Of those that have a budget.
    bool has_written = false;
    oracle::Options fields;
    std::set<oracle::Key> follows;
    std::optional<ExpectedEvents> expected_events;  // Once it has connected.
  };

  ::testing::AssertionResult Request(size_t subscriber, const oracle::WatchChanges& changes);
  void Advance(Cause cause, size_t actor, const oracle::Writes& writes,
               const oracle::WatchChanges& changes);
  void Update(Party& party, bool written, const oracle::WatchChanges& changes, Frame& frame);
  void Score(Party& party, Frame& frame);
  size_t CountWatches() const;
  void Connect(size_t party);
  ::testing::AssertionResult Failure(size_t subject, size_t party) const;

  WatchSubjects subjects_;
  oracle::Timeline timeline_;
  std::array<Party, kParties> parties_;
  std::set<oracle::Key> doubted_;
  Report report_;
  Occurrences occurrences_;
};

}  // namespace ambit::test
