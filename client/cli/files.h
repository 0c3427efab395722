// Files and standard streams. An error names the file and the cause.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/text/entity_file.h"
#include "core/text/trace_file.h"
#include "core/text/track_file.h"

namespace ambit::cli {

// As a path to read, this means standard input, which only one file of a command can be.
inline constexpr const char* kStandardInput = "-";

// Shows a progress bar if it takes long, and notes columns that seem misnamed.
absl::StatusOr<core::EntityTable> ReadEntityFile(const std::string& path);

absl::StatusOr<std::vector<core::BodyDefinition>> ReadBodyFile(const std::string& path,
                                                               int dimensions);

absl::StatusOr<core::Trace> ReadTraceFile(const std::string& path);

// Unless the file names its tracks, it holds one that is named after it: "Monza" for Monza.csv.
// `open` holds for those whose rows do not say.
absl::StatusOr<std::vector<core::TrackDefinition>> ReadTrackFile(const std::string& path,
                                                                 bool open = false);
absl::StatusOr<std::vector<double>> ReadPointFile(const std::string& path);
absl::StatusOr<core::Places> ReadPlaceFile(const std::string& path);

// Calls `use` with each line of a text file, less those that are blank or start with "#". Stops at
// the first error, and puts the file and the line before its message.
absl::Status ForEachLine(const std::string& path,
                         const std::function<absl::Status(std::string_view)>& use);

// Whether two paths name the same file, which need not exist yet.
bool AreOneFile(const std::string& a, const std::string& b);

// Refuses `path`, the value of `flag`, if it is "-" or is by any name one of the `inputs`.
absl::Status CheckOutputPath(const std::string& flag, const std::string& path,
                             const std::vector<std::string>& inputs = {});

absl::Status WriteFile(const std::string& path, std::string_view text);

// Writes to standard output, and flushes it.
absl::Status Print(std::string_view text);

// Whether standard output is a pipe or a terminal that nobody will read again.
bool IsOutputClosed();

}  // namespace ambit::cli
