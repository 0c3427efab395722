#pragma once

#include <cstdint>
#include <memory>

#include "ambit/reply.h"
#include "ambit/status.h"
#include "ambit/v1/tick.pb.h"
#include "client/cpp/src/tick/reply_data.h"
#include "client/cpp/src/tick/tick_outline.h"

namespace ambit::internal {

// Joins a reply's parts. The memory of a Reply that the game has let go of serves a later one,
// because fresh pages cost more than the copy that fills them.
class ReplyAssembler {
 public:
  ReplyAssembler();

  // Starts a reply, dropping any that was unfinished. Give `first` to Add() as well.
  // `lost_replies` counts the earlier ticks whose replies the game will never see.
  void Begin(const v1::TickReply& first, TickOutline outline, uint64_t lost_replies);
  void Add(const v1::TickReply& part);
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
