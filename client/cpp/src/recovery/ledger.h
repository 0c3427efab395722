#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "client/cpp/src/tick/writes.h"
#include "core/schema/field_set.h"

namespace ambit::internal {

// What a writer remembers besides its copy, so that a restore can be merged with those of others:
// its loans, the world's tombstones, who owns what it only keeps, and which parts of its copy are
// later than the rest.
//
// Threads: one at a time.
class Ledger {
 public:
  explicit Ledger(uint64_t writer) : writer_(writer) {}

  // Each reply that is not a refusal calls these in order. `whole` says that it has a moment, which
  // then dates the whole copy.
  void BeginReply(uint64_t heard, bool whole);
  void NoteLost(EntityId id) { owners_.erase(id); }
  void NoteWrites(const Writes& writes);
  // Takes the loans and tombstones out of `news`.
  void NoteNews(core::News& news);
  void Secure(uint64_t moment);

  // What a new server says has no bearing on how late the last one's writes were.
  void NoteRestart();

  // The vehicles of others that it has moved.
  const absl::flat_hash_set<EntityId>& driven() const { return driven_; }

  // What goes with a restore whose backlog this is, in pieces that each fit in a part.
  std::vector<core::Remembered> Recall(const Writes& backlog) const;

 private:
  struct Written {
    absl::flat_hash_map<EntityId, core::FieldSet> entities;
    std::set<std::string> bodies;
    std::set<std::string> tracks;
  };

  static void AddMarks(const Written& written, uint64_t moment, std::vector<core::Remembered>& out);
  void DropSupersededLoans();

  const uint64_t writer_;
  uint64_t heard_ = 0;
  bool whole_ = true;

  absl::flat_hash_map<EntityId, uint64_t> owners_;
  absl::flat_hash_map<EntityId, uint64_t> tombstones_;
  absl::flat_hash_map<EntityId, uint64_t> lent_tombstones_;
  uint64_t secured_ = 0;
  std::deque<core::Records> loans_;  // Oldest first.
  size_t loan_rows_ = 0;
  size_t rows_when_dropped_ = 0;
  absl::flat_hash_set<EntityId> driven_;

  // Since the last reply with a moment: on this server, and on earlier ones.
  Written written_;
  std::vector<core::Remembered> earlier_marks_;
};

}  // namespace ambit::internal
