// Recovery as plain values. proto/ambit/v1/recovery.proto states what each member means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/instant.h"
#include "core/base/limits.h"
#include "core/schema/recovery.h"

namespace ambit::core {

class World;

// Nudges a writer whose stream is idle.
//
// Threads: safe. Only AwaitAnswer() waits.
class Doorbell {
 public:
  virtual ~Doorbell() = default;

  // Has one nudge sent at `due`, in place of any that is still to be.
  virtual void RingAt(Instant due) = 0;
  virtual void Cancel() = 0;
  // Says at once that the world has been deleted.
  virtual void RingDeleted() = 0;
  // Waits until the writer has said that it heard of the deletion, or its stream has ended.
  virtual void AwaitAnswer(Instant deadline) = 0;
};

struct Recovery {
  enum class Kind : uint8_t { kOrdinary, kCatchUp, kRestore };

  uint64_t attempt = 0;
  Kind kind = Kind::kOrdinary;
  std::vector<EntityId> new_ids;
  bool keeps = false;
  uint64_t heard = 0;
  bool aside = false;
  bool without_backlog = false;
  std::vector<Remembered> remembered;
  std::shared_ptr<Doorbell> doorbell;  // May be null.
};

struct Whereabouts {
  std::string track;
  std::vector<EntityId> ids;
  std::vector<double> alongs;
  std::vector<double> offsets;
  std::vector<double> points;
};

// What a tick tells a recovering writer of its own state.
struct Receipt {
  uint64_t moment = 0;
  std::vector<EntityId> lost;
  std::vector<EntityId> held;
  std::vector<Whereabouts> whereabouts;
  // Each makes the news of one definition, so that a slow reader holds a copy of only that one.
  std::vector<std::function<News()>> definitions;
  std::vector<News> news;
  uint64_t heard = 0;
  uint64_t secured = 0;
  bool writer_lost = false;
  std::vector<std::string> left_out;
};

// The recovering writers that a world has or awaits, ascending. Never null; a change makes another.
using WriterList = std::shared_ptr<const std::vector<uint64_t>>;

// The writers that a client knew before the server restarted.
struct Expectation {
  std::vector<uint64_t> writers;
  double patience = 0;
};

struct ResumeRequest {
  uint64_t writer = 0;
  uint64_t attempt = 0;
  std::optional<Expectation> restart;  // Unset if it is the server that the writer knew.
  uint64_t moment = 0;
  bool waiting = false;
  uint64_t heard = 0;
};

struct ResumeReply {
  bool intact = false;
  uint64_t applied = 0;
  std::vector<uint64_t> refused;
  std::vector<std::string> bodies;
  std::vector<std::string> tracks;
  uint32_t others_due = 0;
  std::vector<uint64_t> body_digests;
  std::vector<uint64_t> track_digests;
};

absl::Status CheckResume(const ResumeRequest& request);

// Resume() and AwaitWriters() apply WriterRoster::Resume() and WriterRoster::Await() to a world,
// under its coordinator's lock (core/tick/coordinator.cc). They change nothing on an error, which
// starts with the field. Otherwise ExpireOwners() must be called, to learn when the world's
// patience runs out.
//
// Threads: safe.
absl::StatusOr<ResumeReply> Resume(World& world, const ResumeRequest& request, Instant now);
absl::Status AwaitWriters(World& world, const Expectation& expectation, Instant now);

// Whether the writer is among those that the world has or awaits.
bool IsListed(World& world, uint64_t writer);
// Waits until living keepers have taken what was written up to `moment`, or until `deadline`.
// Returns about how many entities they have yet to take. A `moment` of 0 is set to the present.
size_t AwaitKeepers(World& world, uint64_t& moment, Instant deadline);
// Tells the keepers of a deleted world, and waits until they have answered or until `deadline`.
void TellOfDeletion(World& world, Instant deadline);
// Notes that all that the world has came from a file, and so gives way to any restore.
void NoteFile(World& world);

}  // namespace ambit::core
