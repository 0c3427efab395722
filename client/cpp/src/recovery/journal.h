#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ambit/status.h"
#include "client/cpp/src/recovery/backlog.h"
#include "client/cpp/src/recovery/ledger.h"
#include "client/cpp/src/recovery/left_out.h"
#include "client/cpp/src/recovery/level_journal.h"
#include "client/cpp/src/recovery/recovery_copy.h"
#include "client/cpp/src/tick/tick_data.h"
#include "proto/wire/messages.h"

namespace ambit::internal {

// What a reply tells a recovering writer of its own state.
struct Receipt {
  // Takes what it needs of a part. Returns whether that was well formed.
  bool AddPart(wire::TickReply& part, size_t dimensions);

  uint64_t sequence = 0;  // As on the wire.
  Status status = {};
  uint64_t moment = 0;
  std::optional<wire::Writers> writers = {};
  std::vector<EntityId> lost = {};
  std::vector<EntityId> held = {};
  std::vector<wire::Whereabouts> whereabouts = {};
  bool aside = false;  // It answers none of the ticks that were recorded.
  uint64_t heard = 0;
  uint64_t secured = 0;
  std::vector<core::News> news = {};
};

// Everything that one World has written, in three layers: the state that the server confirmed, the
// ticks that were sent since, and the backlog of those that could not be.
//
// Threads: one at a time.
class Journal {
 public:
  // The names that a world has.
  struct Defined {
    std::vector<std::string> bodies;
    std::vector<std::string> tracks;
  };
  // The first tick of a new stream.
  struct Opening {
    Writes writes;
    std::vector<EntityId> new_ids = {};
    // The opening names a body, a track or an entity that another writer may yet bring back.
    bool needs_others = false;
    Writes backlog = {};  // What it adds to the state.
    LeftOut left_out = {};
    std::vector<core::Remembered> remembered = {};
    bool without_backlog = false;
  };

  Journal(size_t dimensions, std::array<int, 2> ground_axes,
          core::Convention convention = core::Convention::kUnnamed, uint64_t writer = 0);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  size_t unanswered() const { return sent_.size(); }

  // Sequence numbers are those on the wire. This is that of the last tick recorded.
  uint64_t last_sequence() const { return last_sequence_; }

  // `tick` is given if the writes are its own, so that its moves need not be copied.
  void Record(uint64_t sequence, const Writes& writes, const TickData* tick = nullptr);
  // Requires that no more receipts will come for the ticks that were recorded.
  void Defer(const Writes& writes);
  // Takes receipts in order. The writes of a refused opening are kept, less any that it blames.
  void Settle(Receipt receipt);

  // Settles the ticks that a broken stream left unanswered. Those not seen join the backlog.
  void Resolve(uint64_t applied, std::span<const uint64_t> refused);
  // Comes before Resolve() if the server is a new one.
  void NoteRestart() { ledger_.NoteRestart(); }
  // Requires that no tick is unanswered. `whole` adds the state to the backlog.
  Opening Open(bool whole, const Defined& defined);
  // A restore of the state alone, which leaves the backlog for a later opening.
  Opening OpenWithoutBacklog();
  void RecordOpening(uint64_t sequence, Opening opening);

 private:
  struct Sent {
    // Gives `writes` the moves that were on loan.
    Writes& Whole();

    uint64_t sequence;
    Writes writes;
    bool opens = false;
    bool without_backlog = false;
    std::vector<std::string> tracks = {};  // The tracks that an opening defined, in order.
    std::shared_ptr<MovesLoan> loan = {};
  };

  // `may_hold_back` lets it take moves and patches out of `writes`.
  void Confirm(Writes& writes, bool may_hold_back);
  void ConfirmHeldBack();
  void TakeNews(std::vector<core::News>& news);
  std::vector<core::Remembered> Recall(const Writes& backlog) const;
  // Begins an outage, unless one has begun.
  Backlog& backlog();

  const core::Space space_;
  RecoveryCopy state_;
  // Confirmed rows that the state has yet to be given. See held_writes.h.
  Writes held_back_;
  Ledger ledger_;
  LevelJournal level_;
  // Ticks that the server applied, and whose replies, with their loans, were lost. If it restarts
  // before another reply, they are sent again.
  std::vector<Sent> unheard_;
  std::deque<Sent> sent_;
  LeftOut left_out_;  // Since an opening was last accepted.
  std::optional<Backlog> backlog_;
  uint64_t last_sequence_ = 0;
  Writes spare_;  // Lends its memory to the next tick.
};

}  // namespace ambit::internal
