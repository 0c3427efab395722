// One run of a load, from starting a server to deleting the worlds.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/flags/server_flags.h"
#include "client/cli/loadtest/load.h"
#include "client/cli/loadtest/sample_file.h"
#include "client/cli/loadtest/score.h"
#include "client/cli/stop_signals.h"

namespace ambit::cli::loadtest {

// What the runs of one command share.
struct Rig {
  std::optional<std::string> address;  // If empty, each run starts a server with `server_flags`.
  ClientOptions client_options;
  const ServerFlags& server_flags;
  const StopSignals& signals;
  SampleFile& samples;
};

enum class Until : uint8_t { kTheEnd, kItCannotHold };

// Shows progress on standard error. Fails only if the run cannot start: a signal gives the score so
// far.
absl::StatusOr<Score> RunTrial(const Load& load, const Rig& rig, Until until);

// Writes a line of progress.
void Say(const std::string& line);

}  // namespace ambit::cli::loadtest
