#pragma once

#include <memory>

#include "client/cpp/src/access.h"
#include "client/cpp/src/tick/callback_scope.h"
#include "client/cpp/src/tick/tick_data.h"

namespace ambit::internal {

[[gnu::noinline]] void Repeat(TickData& tick, const auto& call) {
  if (tick.holds_callbacks_part) return;
  if (!tick.from_callbacks) {
    tick.from_callbacks = std::make_unique<Tick>(static_cast<int>(tick.dimensions));
    Access::Data(*tick.from_callbacks).holds_callbacks_part = true;
  }
  static_cast<void>(call(*tick.from_callbacks));
}

// Every call that changes a tick starts with this. Within a watch's callback, it makes the call on
// `tick.from_callbacks` too, so that it outlasts Clear(). Its status is dropped, since a call that
// fails there fails on the tick as well.
void BeginChange(TickData& tick, const auto& call) {
  if (tick.loan != nullptr) [[unlikely]]
    tick.EndLoan(/*keeps_moves=*/true);
  if (CallbackScope::active()) [[unlikely]]
    Repeat(tick, call);
}

}  // namespace ambit::internal
