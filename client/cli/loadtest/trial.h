// Runs of a load, each from starting a server to deleting the worlds.
#pragma once

#include <fstream>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/flags/server_flags.h"
#include "client/cli/loadtest/load.h"
#include "client/cli/loadtest/tally.h"
#include "client/cli/stop_signals.h"

namespace ambit::cli::loadtest {

// The CSV file of --samples. Until it is opened, and after it has failed once, rows are dropped.
class SampleFile {
 public:
  absl::Status Open(const std::string& path);
  // Writes and flushes the ticks of worlds of `count` entities.
  absl::Status Write(std::span<const Sample> samples, size_t count);

 private:
  absl::Status Flush();

  std::string path_;
  std::ofstream file_;
};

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

// Finds the largest world like the load's that holds the rate. It tries 1 to `most` entities,
// starting with the load's own count.
absl::StatusOr<SearchResult> Search(const Load& first, size_t most, const Rig& rig);

}  // namespace ambit::cli::loadtest
