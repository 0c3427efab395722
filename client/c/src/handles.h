// What the handles that several files use point to.
#pragma once

#include <cstddef>
#include <utility>
#include <variant>
#include <vector>

#include "ambit/c/base.h"
#include "ambit/client.h"
#include "client/cpp/src/watch/listener.h"
#include "core/schema/values.h"

// NOLINTBEGIN(readability-identifier-naming)
struct ambit_region {
  const ambit::Region& region() const {
    return std::visit([](const ambit::Region& held) -> auto& { return held; }, value);
  }

  std::variant<ambit::Region, ambit::Shape> value;
};

struct ambit_tick {
  ambit::Tick tick;
  size_t dimensions;
  std::vector<ambit_watch*> added = {};  // By the last call, and owned by its caller.
  // Where a call gathers its columns, so that a write of one entity allocates nothing.
  ambit::core::Upserts upserts = {};
  ambit::core::Patch patch = {};
};

struct ambit_watch {
  // A call that changes many borrows them, to put them side by side.
  mutable ambit::Watch watch;
};

struct ambit_world {
  ambit::World world;
  ambit::internal::CallbackColumns callbacks = {};  // The last that were taken.
};

struct ambit_subscription {
  ambit::Subscription subscription;
  std::vector<ambit_watch*> added = {};
  ambit::internal::CallbackColumns callbacks = {};
};
// NOLINTEND(readability-identifier-naming)

namespace ambit::c {

ambit_reply* NewReply(Reply reply);
Answers AnswersOf(const ambit_reply* reply, uint32_t query);

}  // namespace ambit::c
