#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "ambit/collision.h"
#include "ambit/point.h"
#include "ambit/reply.h"
#include "ambit/status.h"

namespace ambit {

struct Pair {
  EntityId first = 0;  // The lower id.
  EntityId second = 0;

  auto operator<=>(const Pair&) const = default;
};

// Follows which pairs touch, while only the changes travel:
//
//   ContactTracker tracker(Pairs().Layer(kUnit, kMine));
//   ...
//   QueryTicket ticket = tick.Ask(tracker.NextQuery()).value();
//   Reply reply = world.Run(tick).value();
//   Status applied = tracker.Apply(reply[ticket]);
//   for (Pair pair : tracker.begun()) ...
//
// After a reply is lost to a deadline or a broken stream, it catches up by itself: begun() and
// ended() are always the true difference between one touching() and the next.
//
// Use it with one World. Threads: one at a time.
class ContactTracker {
 public:
  // `pairs` takes no limit and is not a count.
  explicit ContactTracker(Pairs pairs = {});
  ContactTracker(ContactTracker&&) = default;
  ContactTracker& operator=(ContactTracker&&) = default;

  // Get one for each tick that should report. Ticks may be pipelined.
  Pairs NextQuery() const;

  // Takes the answers to every NextQuery() that got any, in order. Returns the question's error, or
  // kAborted if these follow a lost reply, in which case the next query catches up. On an error
  // touching() stays as it was, and nothing has begun or ended.
  Status Apply(const Answers& answers);

  // Each is ascending, and lasts until the next Apply().
  std::span<const Pair> touching() const { return touching_; }
  std::span<const Pair> begun() const { return begun_; }
  std::span<const Pair> ended() const { return ended_; }
  // For each of begun(), its row in the answer just applied, where its time and contact are.
  std::span<const uint32_t> begun_rows() const { return begun_rows_; }

 private:
  void Replace(const Answer& everything);
  void Update(const Answer& changes);

  Pairs pairs_;
  uint64_t key_;
  uint64_t report_ = 0;  // The last one applied, or 0 if only a first report will do.
  uint64_t lost_replies_ = 0;
  bool restart_ = false;
  std::vector<Pair> touching_;
  std::vector<Pair> begun_;
  std::vector<Pair> ended_;
  std::vector<uint32_t> begun_rows_;
  std::vector<Pair> scratch_;
};

}  // namespace ambit
