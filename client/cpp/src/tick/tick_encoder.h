#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/cpp/src/limits.h"
#include "client/cpp/src/tick/tick_data.h"
#include "client/cpp/src/tick/tick_outline.h"
#include "client/cpp/src/watch/encode_watch.h"
#include "proto/wire/messages.h"
#include "proto/wire/writer.h"

namespace ambit::internal {

struct EncodedTick {
  std::vector<wire::Writer> parts;
  TickOutline outline;
  // Which of its World's streams it was made for. What it says of watches holds for no other.
  uint64_t stream = 0;
  // With recovery: it must not be skipped, and its reply leaves a receipt.
  bool recovers = false;
  // How far its sequence number on the wire is ahead of the game's.
  uint64_t openings = 0;
  bool begun = false;  // Parts before `parts` were sent ahead.
};

// Where a tick goes as it is written, on a stream that has shared memory.
struct SharedRoute {
  std::shared_ptr<wire::Lender> lender;
  // Takes a part that more will follow, unless it returns false. The server then reads it while the
  // next is written.
  std::function<bool(wire::Writer&)> send_ahead;
};

// Folds, numbers and serialises the ticks of one writer to one world.
class TickEncoder {
 public:
  TickEncoder(std::string world, uint64_t epoch, std::optional<double> grace = {});

  uint64_t writer() const { return writer_; }
  uint64_t last_on_wire() const { return sequence_ + openings_; }
  uint64_t next_sequence() const { return sequence_ + 1; }

  // `watches` takes the place of the tick's own edits of watches.
  EncodedTick Encode(const TickData& tick, const WatchRequest& watches = {},
                     SharedRoute route = {});

  // The tick's writes in the server's order. They last until the next call, or until `tick`
  // changes.
  const Writes& LastWrites(const TickData& tick) const {
    return tick.watermarks.empty() ? tick.writes : folded_;
  }
  // Folds and numbers a tick, which is all that one that cannot be sent needs.
  TickOutline Skip(const TickData& tick);

  // Marks later ticks as those of a recovering writer, or no longer.
  void Recover(uint64_t instance, uint64_t epoch, uint64_t attempt);
  void StopRecovering() { recovery_.reset(); }
  // Has later ticks say that the news up to this moment has been taken in.
  void NoteHeard(uint64_t moment) { recovery_->heard = moment; }
  // A catch-up or a restore, as `how` says. It takes a number on the wire, but none of the game's.
  EncodedTick EncodeOpening(wire::Recovery how, const Writes& writes,
                            const std::vector<core::Remembered>& remembered,
                            const WatchRequest& watches);
  // The answer to a nudge, which takes no number. After StopRecovering(), it says that the writer
  // has heard of the world's deletion.
  EncodedTick EncodeAside(uint64_t instance);
  // Ends the last part, and lets go of the route. Each function above does so, unless it throws.
  std::vector<wire::Writer> TakeParts();

 private:
  void AddHeading(std::optional<wire::Recovery> recovery, std::optional<uint64_t> frame = {},
                  std::optional<double> time = {});
  void AddChanges(const Writes& writes, const WatchRequest& watches);
  void AddQueries(const TickData& tick);

  // Calls `add(begin, count)` for runs of `rows` that take at most `row_bytes` each, and ends a
  // part after every run but the last.
  void AddRows(size_t rows, size_t row_bytes, auto add, size_t part_bytes = kRequestPartBytes);
  template <typename T>
  void AddList(const core::Field& field, const std::vector<T>& list);
  // Adds a message whose columns each have a row per id, or are empty.
  void AddTable(const core::Field& field, const auto& table, size_t part_bytes = kRequestPartBytes);

  // Ends a part that more will follow.
  void EndPart();

  const std::string world_;
  uint64_t epoch_;
  const std::optional<double> grace_;
  const uint64_t writer_;
  uint64_t sequence_ = 0;
  uint64_t openings_ = 0;
  std::optional<wire::Recovery> recovery_;

  Writes folded_;
  core::Query joined_;
  std::function<bool(wire::Writer&)> send_ahead_;
  bool sent_ahead_ = false;
  wire::Writer part_;
  std::vector<wire::Writer> parts_;
};

}  // namespace ambit::internal
