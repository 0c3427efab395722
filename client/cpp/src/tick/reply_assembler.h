#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "ambit/reply.h"
#include "ambit/status.h"
#include "client/cpp/src/tick/reply_data.h"
#include "client/cpp/src/tick/tick_outline.h"
#include "proto/wire/messages.h"

namespace ambit::internal {

// Reads a reply's parts, with each column of answers going straight to where the game will find it.
// The memory of a Reply that the game has let go of serves a later one, because fresh pages cost
// more than the copy that fills them.
class ReplyAssembler {
 public:
  ReplyAssembler();

  // A first part drops any reply that was unfinished. Returns false if the bytes are malformed.
  bool Read(std::span<const std::string_view> chunks, bool is_first);
  // That part, without its answers.
  wire::TickReply& part() { return part_; }
  // The server's refusal, if any, or kInternal if the reply does not fit the tick. `lost_replies`
  // counts the earlier ticks whose replies the game will never see.
  Result<Reply> Finish(const TickOutline& outline, uint64_t lost_replies);

 private:
  class Recycler;

  struct Part : wire::TickReply {
    // What wire::Reader merges the pieces of answers into.
    struct Pieces {
      // Null unless the queries come in order.
      AnswersData* PieceOf(size_t query);
      static void clear() {}

      std::vector<AnswersData>* all = nullptr;
      size_t used = 0;
    };

    Pieces answers;
  };

  std::shared_ptr<Recycler> recycler_;
  std::unique_ptr<ReplyData> reply_;
  Part part_;
  Status status_;
};

}  // namespace ambit::internal
