#pragma once

#include <cstdint>
#include <memory>

#include "ambit/watch.h"
#include "client/cpp/src/watch/member_set.h"
#include "core/schema/values.h"

struct ambit_watch;  // NOLINT(readability-identifier-naming)

namespace ambit::internal {

class WatchRegistry;

// One row of a template.
struct WatchSetting {
  bool follows() const { return shared == nullptr; }
  bool operator==(const WatchSetting&) const = default;

  std::shared_ptr<const core::Watches> shared;  // Null to follow another stream's watch.
  uint32_t row = 0;
};

// A watch as a server has it.
struct StandingWatch {
  WatchKey key = 0;
  WatchSetting setting = {};
  MemberSet members = {};
};

// What a Watch is a handle to. What every event touches comes first.
struct WatchData {
  enum class Stage : uint8_t { kPending, kActive, kEnded };
  // What the server must yet be told, because a request was lost or the stream broke.
  enum class PendingResend : uint8_t { kNone, kSet, kDrop };

  MemberSet members;
  Stage stage = Stage::kPending;
  PendingResend resend = PendingResend::kNone;
  bool on_server = false;  // The current stream has a watch with this key.
  bool abandoned = false;  // The handle is gone.
  bool inherited = false;  // The members are those of the key's last handle, and not yet its own.
  bool hears_members = false;  // Changes of its members are queued as callbacks.

  // A watch has C++ callbacks, or a C handle that names it in CallbackColumns, or neither.
  std::shared_ptr<const WatchCallbacks> callbacks;
  ambit_watch* listener = nullptr;

  uint32_t unanswered_edits = 0;
  WatchKey key = 0;
  EntityId anchor = 0;
  WatchSetting setting;
  Status status;
  std::weak_ptr<WatchRegistry> registry;  // Set once it has been sent.
};

using WatchPtr = std::shared_ptr<WatchData>;

}  // namespace ambit::internal
