#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ambit/status.h"
#include "client/cpp/src/watch/callback_queue.h"
#include "client/cpp/src/watch/event_columns.h"
#include "client/cpp/src/watch/listener.h"
#include "client/cpp/src/watch/member_log.h"
#include "client/cpp/src/watch/watch_data.h"
#include "client/cpp/src/watch/watch_edits.h"
#include "client/cpp/src/watch/watches_by_member.h"

namespace ambit::internal {

struct ReplyData;
struct WatchRequest;

// The watches of one World or Subscription, kept in step with the server's.
//
// An edit changes no handle until the report that answers it, so handles go through the states that
// the server's watches did, in the same order. An edit whose request was lost takes effect here all
// the same, and a later request resends it. After a broken stream, every watch is resent.
//
// Threads: the game's. A Reconnector also reads the registry and its handles, so a World's are
// changed only under lock().
class WatchRegistry : public std::enable_shared_from_this<WatchRegistry> {
 public:
  struct Options {
    size_t dimensions = 0;
    // One report may answer several requests, and a refused request is not tried again.
    bool subscribes = false;
    // A watch that is set again tells the server its members. If not, it gets them all afresh, and
    // the difference is worked out here.
    bool sends_members = true;
  };

  // Recursive, since letting go of a watch may destroy handles that its callbacks hold.
  using Lock = std::unique_lock<std::recursive_mutex>;

  explicit WatchRegistry(const Options& options) : options_(options) {}
  ~WatchRegistry();

  Lock lock() { return Lock(mutex_); }
  std::recursive_mutex& mutex() { return mutex_; }

  // Refuses the watches of another registry.
  Status Check(const WatchEdits& edits) const;
  // Puts the pending resends and the edits in a request, which must then be sent with this sequence
  // number. If a stream has ended, its reports must all have been absorbed.
  WatchRequest Prepare(const WatchEdits& edits, uint64_t sequence);
  // Has the next request check whether the holder of this key must be resent or dropped.
  void Review(WatchKey key) { to_review_.push_back(key); }
  bool has_reviews() const { return review_all_ || !to_review_.empty(); }
  size_t unanswered() const { return requests_.size(); }

  // Makes edits that no request can carry. Every report must have been absorbed.
  void Defer(const WatchEdits& edits);
  // The watches as they will be once `reports` have been absorbed, and the requests after them
  // lost.
  std::vector<StandingWatch> Predict(const std::deque<Report>& reports);
  WatchRequest Encode(std::span<const StandingWatch> watches) const;

  // Brings the handles up to date. Reports must come in the order in which they arrived.
  void Absorb(Report report);
  // Absorb() leaves the members of a key's holder out of date, until this is called. It takes the
  // lock if it has anything to do.
  void MergeMembers(WatchKey key) {
    if (!log_.has_rows(key)) return;
    const Lock held = lock();
    log_.Merge(key);
  }
  // Does what a later Absorb() would otherwise have to.
  void MergeOverdue() { log_.MergeOverdue(); }
  // Ends every watch, when no more reports will come.
  void EndAll(const Status& cause);

  // As World::WatchesHolding(). It takes the lock.
  std::span<const WatchKey> WatchesHolding(EntityId id);

  // The events that have been absorbed since the last call.
  EventColumns TakeEvents();
  // For a subscriber: the members that handles have brought from another registry since the last
  // call, once for each handle. No event says that they entered.
  std::vector<EntityId> TakeBroughtMembers() { return std::exchange(brought_members_, {}); }
  // Gives a reply those events, and the flags that only one reply may have.
  void MoveInto(ReplyData& reply);
  // Undoes MoveInto() for a reply that the game will never see.
  void PutBack(ReplyData& reply);

  // Runs the callbacks that are due, which may destroy the registry's owner.
  void Notify();
  bool notifying() const { return callbacks_.delivering(); }
  // An error while callbacks are running.
  Status CheckNotNotifying() const;

  // Call it before a watch that has been sent begins to hear its members.
  void ExpectCallbacks() { calls_back_ = true; }
  // Replaces `out` with the callbacks that are due to C handles. Unless `may_release` is false, as
  // when the caller holds edits back, each handle that has fallen out of use gets a last row.
  void TakeCallbacks(CallbackColumns& out, bool may_release = true);

 private:
  struct Step {
    WatchEdit edit;
    bool is_resend = false;
    bool sent = false;  // If not, a later step made it needless.
    bool sent_members = false;
    size_t message = 0;  // The index of its message among the request's sets.
  };
  struct Request {
    uint64_t sequence;
    std::vector<Step> steps;
  };
  struct KeyInFlight {
    size_t steps = 0;
    const WatchData* holder = nullptr;  // Once all those steps have applied.
  };
  // What settled steps leave to do about the events that came with their report.
  struct Outcome {
    std::vector<WatchPtr> dropped;
  };

  WatchData* Holder(WatchKey key) const;

  void AddResends(std::vector<Step>& steps);
  void ChooseStepsToSend(std::vector<Step>& steps) const;
  void EncodeSets(std::span<Step* const> steps, size_t& members_left, WatchRequest& out) const;

  void SettleUpTo(const Report& report, Outcome& outcome);
  // With no `outcome`, the request was lost.
  void Settle(const Request& request, Outcome* outcome);
  void SettleSet(const Step& step, Outcome* applied);
  void Refuse(const Request& request, const Status& refusal);
  // Stops counting a request that has been answered or lost.
  void Forget(const Request& request);
  void LoseStream();
  // Takes note of the watches that a Reconnector opened a stream with.
  void Adopt(std::vector<StandingWatch> watches);

  bool InUse(const WatchData& watch) const;
  void NoteIfUnused(const WatchPtr& watch);
  // Makes a watch the holder of its key, and ends the one that was.
  void Hold(const WatchPtr& watch);
  void MarkEnded(const WatchPtr& watch);
  void EndOnServer(WatchKey key, const Status& cause);
  // Ends a watch, and frees its key.
  void Close(const WatchPtr& watch);

  EventColumns Rebase(Report& report);
  void ApplyRows(const EventColumns& events);
  // Adds events to those that the next reply or update will take.
  void Record(EventColumns events);

  const Options options_;
  MemberLog::Holders holders_;
  // It has rows only for keys that the server has, or that have been restarted since.
  MemberLog log_{holders_};
  std::deque<Request> requests_;  // Sent, and not yet answered.
  absl::flat_hash_map<WatchKey, KeyInFlight> in_flight_;
  std::vector<WatchKey> to_review_;
  bool review_all_ = false;
  // For each watch that the server began from other members than its handle has, those members. An
  // entry lasts until the watch's first events, which a world that is restoring holds back.
  absl::flat_hash_map<WatchKey, MemberSet> bases_;
  // The watches that took over a key, and whose members are announced with their first events.
  std::vector<WatchPtr> inheritors_;
  std::vector<EntityId> brought_members_;

  // The members of `holders_`, with the log's rows applied. Empty until WatchesHolding() is called.
  std::optional<WatchesByMember> by_member_;
  std::vector<WatchKey> holding_;  // What WatchesHolding() last gave.

  bool calls_back_ = false;  // Some watch has had callbacks.

  CallbackQueue callbacks_;
  std::vector<WatchPtr> unused_;  // Watches with C handles, to release unless they are used again.
  EventColumns untaken_;
  size_t rows_when_netted_ = 0;
  bool ownership_begun_ = false;
  bool recovered_ = false;
  bool writer_lost_ = false;
  std::set<std::string> left_out_;

  MemberSet scratch_;
  std::recursive_mutex mutex_;
};

}  // namespace ambit::internal
