#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "ambit/reply.h"
#include "ambit/status.h"
#include "client/cpp/src/tick/reply_data.h"
#include "client/cpp/src/tick/tick_outline.h"
#include "proto/wire/messages.h"

namespace ambit::internal {

// A part of a reply, whose pieces of answers keep their memory for the next part that is read.
struct ReplyPart : wire::TickReply {
  // A proxy, as core/schema/field.h describes them, that is never there and so is always made.
  struct Pieces {
    static wire::Answers* Get() { return nullptr; }
    wire::Answers& Make() { return used++ < all.size() ? all[used - 1] : all.emplace_back(); }
    void clear() { all.resize(std::exchange(used, 0)); }

    std::vector<wire::Answers> all;
    size_t used = 0;
  };

  Pieces answers;
};

// Joins a reply's parts. The memory of a Reply that the game has let go of serves a later one,
// because fresh pages cost more than the copy that fills them.
class ReplyAssembler {
 public:
  ReplyAssembler();

  // Starts a reply, dropping any that was unfinished. Give `first` to Add() as well.
  // `lost_replies` counts the earlier ticks whose replies the game will never see.
  void Begin(const ReplyPart& first, TickOutline outline, uint64_t lost_replies);
  // It may take the memory of the columns.
  void Add(ReplyPart& part);
  // The server's refusal, if any, or kInternal if the reply does not fit the tick.
  Result<Reply> Finish();

 private:
  class Recycler;

  std::shared_ptr<Recycler> recycler_;
  std::shared_ptr<ReplyData> reply_;
  TickOutline outline_;
  Status status_;
};

}  // namespace ambit::internal
