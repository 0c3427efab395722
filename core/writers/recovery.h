// Recovery as plain values. proto/ambit/v1/recovery.proto states what each member means.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/instant.h"
#include "core/base/limits.h"

namespace ambit::core {

class World;

struct Recovery {
  enum class Kind : uint8_t { kOrdinary, kCatchUp, kRestore };

  uint64_t attempt = 0;
  Kind kind = Kind::kOrdinary;
  std::vector<EntityId> new_ids;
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
};

struct ResumeReply {
  bool intact = false;
  uint64_t applied = 0;
  std::vector<uint64_t> refused;
  std::vector<std::string> bodies;
  std::vector<std::string> tracks;
  uint32_t others_due = 0;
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

}  // namespace ambit::core
